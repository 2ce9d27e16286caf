"""The build under test, installed into a folder."""

import os
import re
import subprocess

from support.program import BINARY, PATIENCE, ROOT

BUILD = BINARY.parent


def output(*command, **options):
    """What a command prints. It must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          timeout=PATIENCE, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)
    return [text for named, text in fenced if named == language]


class Installation:
    def __init__(self, root):
        self.root = root
        self.install()

    def install(self):
        output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.root)

    def file(self, pattern):
        [path] = self.root.rglob(pattern)
        return path

    def shell(self, script, folder, **variables):
        """Runs a script that finds the command and the library as if they were in their places."""
        # A library with sanitizers loads only into a program that has them.
        needed = output("readelf", "-d", self.file("libwesp.so"))
        flags = "-Wall -Wextra -Werror" + (" -fsanitize=address" if "libasan" in needed else "")
        return output("sh", "-ec", f'cc() {{ command cc {flags} "$@"; }}\n{script}', cwd=folder,
                      env={**os.environ, **variables,
                           "PATH": f"{self.file('bin/wesp').parent}:{os.environ['PATH']}",
                           "PKG_CONFIG_LIBDIR": self.file("wesp.pc").parent,
                           "PKG_CONFIG_SYSROOT_DIR": self.root,
                           "LD_LIBRARY_PATH": self.file("libwesp.so").parent})
