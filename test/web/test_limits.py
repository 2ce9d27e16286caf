"""What the dashboard leaves out of a stream that has too much to show."""

import json

from support.elements import CONTEXT, EX, stamp
from support.program import wait_for

BOARD = """
b:
  panels:
    - {kind: table, title: Rows, stream: wide, columns: [subject, n]}
    - {kind: table, title: History, stream: long, columns: [n]}
    - {kind: matrix, title: Trips, stream: wide, from: origin, to: n}
"""


def element(*nodes):
    return json.dumps({"@context": CONTEXT, "prov:generatedAtTime": stamp(0),
                       "@graph": nodes}) + "\n"


def test_rows_places_and_history(browser, start_node):
    node = start_node("{boards: b.yaml, streams: {wide: , long: }}", {"b.yaml": BOARD})
    rows = [{"@id": f"{EX}r{n}", "n": n, "origin": n % 40} for n in range(5100)]
    node.post("/streams/wide", element(*rows))
    node.post("/streams/long", "".join(map(element, rows[:4100])))
    browser.open(node, "board/b")
    browser.expect("[aria-label=Rows] caption", "and 4,900 more rows")
    assert len(browser.texts("[aria-label=Rows] tbody tr")) == 100
    browser.expect("[aria-label=History] caption", "and 3,900 more rows")
    assert browser.texts("[aria-label=History] td")[0] == "100"
    browser.expect(".matrix caption", "the busiest 30 a side")
    assert len(browser.texts(".matrix td")) == 30 * 30


def test_charts_and_columns(browser, source):
    source.post("/streams/in", element({"@id": EX + "r", **{f"n{n}": n for n in range(15)}}))
    browser.open(source, "stream/in")
    wait_for(lambda: len(browser.texts(".plot")) == 12)
    browser.expect("caption", "more columns")
    assert len(browser.texts("thead th")) == 12
