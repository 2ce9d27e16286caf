"""The man page, the completion and the examples for newcomers."""

import re

import pytest

from support.installation import blocks, output
from support.program import ROOT, wesp


def test_the_man_page_has_all_the_help(installed):
    roff = ["groff", "-man", "-Tascii", "-rLL=500n", installed.file("wesp.1")]
    assert output("sh", "-c", '"$@" -ww -z 2>&1', "sh", *roff) == ""
    page = " ".join(output(*roff, "-P-cbou").split())
    commands = re.findall(r"^  (\w+) ", wesp("--help").stdout, re.M)
    assert "serve" in commands
    for command in commands:
        for line in wesp(command, "--help").stdout.removeprefix("Usage:").splitlines():
            assert line.startswith(("Options:", "  --help")) or " ".join(line.split()) in page


@pytest.mark.parametrize("typed, offered", [
    ("se", "serve"),
    ("help val", "validate"),
    ("demo en", "enviro"),
    ("serve --li", "--listen"),
    ("sub URL --via ", "ws sse mqtt http"),
    ("explain q.rq --format = d", "dot"),
    ("map --date-order =", "dmy mdy"),
    ("query --data ", ""),
    ("convert ", ""),
])
def test_completion(installed, typed, offered):
    script = """source "$0"; COMP_WORDS=(wesp "$@"); COMP_CWORD=$#
                $(complete -p wesp | grep -o '_wesp\\w*'); echo "${COMPREPLY[@]}" """
    assert output("bash", "-c", script, installed.file("completions/wesp"),
                  *typed.split(" ")).strip() == offered


def test_three_dialects_give_the_same_totals(installed, tmp_path):
    [script] = blocks("migrating.md", "sh")
    assert installed.shell(script, tmp_path).split() == 3 * [
        "time,total", "2027-01-01T10:00:10.000Z,5", "2027-01-01T10:00:20.000Z,7"]


def test_the_listed_files_are_installed(installed):
    listed = re.findall(r"^\| `(\S+/\S+)` \|", (ROOT / "docs/installing.md").read_text(), re.M)
    assert listed and all(installed.file(path).exists() for path in listed)
