"""The manual's commands and examples, as they stand, on the files that they name."""

import os
import re
import subprocess

import pytest

from support.installation import blocks
from support.program import BINARY, ROOT, wesp


def block(page, language):
    return blocks(page, language)[0]


def shell(script, folder):
    return subprocess.run(["sh", "-ec", script], cwd=folder, check=True, timeout=60, text=True,
                          env={**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"},
                          stdout=subprocess.PIPE).stdout


def test_mappings(write, tmp_path):
    write("readings.csv", "time,sensor,celsius\n2027-01-01 10:00,hall,21.5\n")
    assert '"21.5"' in shell(block("mappings.md", "sh"), tmp_path)


def test_rules(write, tmp_path):
    write("noise.rules", block("rules.md", ""))
    write("noise.log", "2027-01-31T10:00:00 noise(rome,91.5);\n2027-01-31T10:44:00\n")
    assert shell(block("rules.md", "sh"), tmp_path).splitlines()[-2:] == [
        "2027-01-31T10:43:00", "2027-01-31T10:44:00 alarm(rome);"]


def test_users(write, monkeypatch):
    for user in ("OPS", "GATEWAY", "NORTH"):
        monkeypatch.setenv(f"{user}_TOKEN", user.lower())
    assert "is valid" in wesp("check", write("wesp.yaml", block("access.md", "yaml"))).stderr


@pytest.mark.parametrize("page", ["configuration.md", "cluster.md", "network.md"])
def test_configurations(page, write, monkeypatch):
    monkeypatch.setenv("PASSWORD", "secret")
    write("sites.ttl", "<a:s> <a:p> 1 .")
    for name in "hourly.rq", "means.rq":
        write(name, block("windows.md", "sparql"))
    write("boards.yaml", block("dashboard.md", "yaml"))
    config = write("wesp.yaml", block(page, "yaml") + "boards: boards.yaml")
    assert "is valid" in wesp("check", config).stderr


def test_the_architecture_names_real_files():
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs/architecture.md").read_text())
    assert paths and [path for path in paths if not any(
        (folder / path).exists() for folder in (ROOT, ROOT / "src"))] == []
