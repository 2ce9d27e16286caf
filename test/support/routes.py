"""The node's routes, read from the table in its source."""

import re

from support.program import ROOT


def route_table():
    """(method, path, parameters) for each route."""
    source = (ROOT / "src/node/http/routes.c").read_text()
    table = re.search(r"routes\[\] = \{(.*?)\n\};", source, re.S)[1]
    rows = re.findall(r'\{"(\w+)",\s*"([^"]*)",\s*"([^"]*)"', table)
    assert len(rows) == table.count("{")
    return rows
