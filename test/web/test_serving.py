"""What the node serves for the dashboard, and the file of boards."""

import re

import pytest

from support.program import ROOT, wesp

HTML = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


def test_only_a_browser_gets_the_page(node):
    page = node.get("/", headers=HTML)
    assert page.headers["Content-Type"].startswith("text/html")
    assert page.headers["Vary"] == "Accept"
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
    for accept in ("*/*", "application/ld+json", "text/html;q=0.5, application/json"):
        assert node.get("/", headers={"Accept": accept}).json()["@type"] == "dcat:Catalog"
    assert node.get("/streams", headers=HTML).json()["@type"] == "dcat:Catalog"


def test_every_file_is_embedded_and_no_other_is_served(node):
    for path in (ROOT / "src/web").iterdir():
        if path.name not in ("index.html", "meson.build"):
            assert node.get(f"/dashboard/{path.name}").content == path.read_bytes()
    for name in ("index.html", "meson.build", "missing.js", "..%2Fstore%2Fschema.sql"):
        node.get(f"/dashboard/{name}", status=404)


def test_no_script_turns_text_into_markup():
    for path in (ROOT / "src/web").glob("*.js"):
        assert not re.search(r"(inner|outer|Adjacent)HTML|document\.write", path.read_text()), path


def test_boards_are_served_as_json(start_node, node):
    boards = "b: {panels: [{kind: series, stream: s, value: v, by: x, span: 2min, limit: 1.5}]}"
    panel = {"kind": "series", "stream": "s", "value": "v", "by": ["x"], "span": 120000,
             "limit": 1.5}
    configured = start_node("boards: b.yaml", {"b.yaml": boards})
    assert configured.get("/boards").json() == {"b": {"panels": [panel]}}
    assert node.get("/boards").json() == {}


@pytest.mark.parametrize("panel, complaint", [
    ("{kind: pie}", "series, table, map or matrix"),
    ("{kind: series, stream: s, valeu: v}", "the nearest known is 'value'"),
    ("{kind: series, stream: s}", "needs 'value'"),
    ("{kind: series, stream: s, value: v, value: w}", "given twice"),
    ("{kind: series, stream: s, value: v, limit: high}", "expected a number"),
    ("{kind: series, stream: s, value: v, span: soon}", "soon"),
    ("{kind: table, columns: [a]}", "a 'stream', a 'query' or both"),
    ("{kind: table, stream: s, columns: &a [*a]}", "expected a single value"),
    ("{kind: map, layers: [{stream: s, keep: all}]}", "latest or report"),
    ("{kind: map, layers: ]}", "did not find expected"),
])
def test_a_mistake_in_a_board_is_placed(write, panel, complaint):
    write("boards.yaml", f"b:\n  panels:\n    - {panel}\n")
    said = wesp("check", write("wesp.yaml", "boards: boards.yaml"), status=1).stderr
    assert "boards.yaml, line 3" in said and complaint in said
