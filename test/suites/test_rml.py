"""The RML test cases for CSV and JSON, in both editions, through `wesp map`."""

import csv

import pytest

from support.program import shared, wesp
from support.results import bag, quads

FOLDER = shared("suites/rml")

# docs/conformance.md gives the reasons. Each must still fail, so that the list stays true.
EXCEPTIONS = {"core/RMLTC0027b-JSON", "legacy/RMLTC0007h-CSV", "legacy/RMLTC0007h-JSON"}


def cases():
    for edition in ("core", "legacy"):
        with (FOLDER / edition / "metadata.csv").open() as table:
            for row in csv.DictReader(table):
                name = f"{edition}/{row.get('ID') or row['RML id']}"
                marks = [pytest.mark.xfail(strict=True)] if name in EXCEPTIONS else []
                if (FOLDER / name).exists():
                    yield pytest.param(FOLDER / name, row, id=name, marks=marks)


@pytest.mark.parametrize("folder, row", cases())
def test_mapping(folder, row):
    fails = "true" in (row.get("error"), row.get("error expected?"))
    base = ["--base", row["base_iri"]] if "base_iri" in row else []
    done = wesp("map", folder / "mapping.ttl", *base, status=int(fails))
    if fails:
        assert done.stdout == "" and done.stderr
    else:
        expected = quads(data=(folder / "output.nq").read_bytes(), format="nquads")
        assert bag(quads(data=done.stdout, format="nquads")) == bag(expected)
