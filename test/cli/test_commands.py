"""Help, exit statuses, `check` and the demo."""

import re

import pytest

from support.elements import total
from support.program import ROOT, Node, wait_for, wesp

COMMANDS = re.findall(r"^  (\w+) ", wesp("--help").stdout, re.M)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_the_manual_has_each_option(command):
    text = wesp(command, "--help").stdout
    assert text.startswith(f"Usage: wesp {command} ") and f"\n  wesp {command}" in text
    sections = (ROOT / "docs/commands.md").read_text().split("\n## ")
    [manual] = [sections[0] + own for own in sections if own.startswith(f"wesp {command}")]
    assert set(re.findall(r"^  (--[\w-]+)", text, re.M)) - {"--help"} <= set(
        re.findall(r"--[\w-]+", manual))


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "Usage"),
    (["qurey"], 2, "the nearest known is 'query'"),
    (["query"], 2, "expected FILE"),
    (["query", "q.rq", "--fromat", "csv"], 2, "the nearest known is 'format'"),
    (["convert", "a.ttl", "--format", "xls"], 2, "expected one of"),
    (["sub", "http://127.0.0.1:1/", "--count", "many"], 2, "not a whole number"),
    (["serve", "--listen", "9377"], 2, "is not HOST:PORT"),
    (["query", "missing.rq"], 1, "missing.rq"),
])
def test_mistakes(arguments, status, message):
    done = wesp(*arguments, status=status)
    assert message in done.stderr and done.stdout == ""


def test_check_finds_every_error_and_writes_nothing(write, tmp_path):
    write("q.rq", total(on="<readngs>"))
    write("bad.ttl", "<a:s> <a:p> .")
    config = write("wesp.yaml", """lisen: 127.0.0.1:1
streams:
  readings: {latness: 2s, retain: 7}
  sums: {query: q.rq}
graphs:
  bad: {file: bad.ttl}
title: ${WESP_NOT_SET}
""")
    errors = wesp("check", config, status=1, cwd=tmp_path).stderr
    for message in ["line 1: unknown key 'lisen'; the nearest known is 'listen'",
                    "line 3: a stream has no setting 'latness'; the nearest known is 'lateness'",
                    "line 3: retain: '7' is not a duration", "bad.ttl, line 1", "WESP_NOT_SET",
                    "no stream 'readngs'; the nearest known is 'readings'"]:
        assert message in errors
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("config", sorted(ROOT.glob("examples/*/wesp.yaml")), ids=str)
def test_each_demo_is_live_and_cleans_up(config, running, tmp_path, monkeypatch):
    assert "is valid" in wesp("check", config).stderr
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    running.append(demo := Node(tmp_path, "demo", config.parent.name))
    wait_for(lambda: sum(s["node:next"] > 0 for s in demo.get("/").json()["dcat:dataset"]) >= 3)
    demo.stop()
    assert demo.url in demo.output() and not list((tmp_path / "scratch").iterdir())
