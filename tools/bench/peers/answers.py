"""Results in a form that can be compared between engines."""

import json
import math
from itertools import zip_longest
from pathlib import Path

# A row is its IRIs, sorted, and its one number.
Row = tuple[list[str], float]
Reports = list[list[Row]]


def read_results(path: Path) -> Reports:
    """From a document of SPARQL results on each line."""
    return [[(sorted(term["value"] for term in solution.values() if term["type"] == "uri"),
              sum(float(term["value"]) for term in solution.values() if term["type"] == "literal"))
             for solution in json.loads(line)["results"]["bindings"]]
            for line in path.read_text().splitlines()]


def check(peer: str, theirs: Reports, ours: Reports) -> None:
    for number, (one, other) in enumerate(zip_longest(theirs, ours)):
        if not one or not other or len(one) != len(other) or not all(
                a[0] == b[0] and math.isclose(a[1], b[1])
                for a, b in zip(sorted(one), sorted(other))):
            raise SystemExit(f"wesp and {peer} disagree on report {number + 1}")
