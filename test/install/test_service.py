"""The systemd unit and its configuration."""

import re

from support.installation import Installation, output
from support.program import Node


def staged_unit(installed):
    """The unit, with its paths pointing into the installation."""
    return re.sub(r"(?<=[= ])/\S*/wesp\b", lambda path: f"{installed.root}{path[0]}",
                  installed.file("wesp.service").read_text())


def test_systemd_accepts_the_unit_and_finds_it_confined(installed, write):
    unit = write("wesp.service", staged_unit(installed))
    assert "wesp" not in output("sh", "-c", 'systemd-analyze verify --man=no "$0" 2>&1', unit)
    output("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)


def test_its_commands_work_on_the_default_configuration(installed, tmp_path, running):
    unit = staged_unit(installed)
    output(*re.search("ExecReload=(.*)", unit)[1].split())
    _, *arguments = re.search("ExecStart=(.*)", unit)[1].split()
    running.append(Node(tmp_path, *arguments, "--data", tmp_path / "store"))
    running[-1].put("/streams/readings", status=201)
    state = re.search("StateDirectory=(.*)", unit)[1]
    assert f"\ndata: /var/lib/{state}\n" in installed.file("etc/wesp/wesp.yaml").read_text()


def test_installing_again_keeps_the_configuration(tmp_path):
    installation = Installation(tmp_path)
    installation.file("etc/wesp/wesp.yaml").write_text("title: Mine\n")
    installation.install()
    assert installation.file("etc/wesp/wesp.yaml").read_text() == "title: Mine\n"
