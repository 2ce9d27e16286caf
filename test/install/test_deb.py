"""tools/deb, on the build under test."""

from support.installation import BUILD, output
from support.program import ROOT


def test_the_package(installed, tmp_path):
    package = output(ROOT / "tools/deb", BUILD, tmp_path).strip()
    root = tmp_path / "unpacked"
    output("dpkg-deb", "--raw-extract", package, root)

    def files(folder):
        return {str(path.relative_to(folder)).removesuffix(".gz") for path in folder.rglob("*")}

    assert {name for name in files(root) if "DEBIAN" not in name} == files(installed.root)
    output("md5sum", "--check", "DEBIAN/md5sums", cwd=root)
    config = installed.file("etc/wesp/wesp.yaml").relative_to(installed.root)
    assert (root / "DEBIAN/conffiles").read_text() == f"/{config}\n"

    depends = output("dpkg-deb", "--field", package, "Depends")
    assert "libraptor2-0" in depends and "libuv1" in depends and "-dev" not in depends
    [binary] = root.rglob("bin/wesp")
    assert output(binary, "--version") == "wesp " + output("dpkg-deb", "-f", package, "Version")
