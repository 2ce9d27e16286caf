"""A file's elements are read only as far as the query can use them, which must never show."""

import json
import os

import pytest

from support.elements import CONTEXT, EX, by_time, reading, stamp, windowed
from support.program import json_lines

WHOLE = "RANGE PT100S STEP PT100S"


def noted(number, seconds, note="n", subject=None, **changes):
    """A reading with a further triple, which no query here asks for."""
    element = json.loads(reading(number, seconds, number))
    element["@graph"][0] |= {"note": note, "about": {"@id": f"{EX}t{number}"}, **changes}
    element["@graph"][0]["@id"] = subject or f"{EX}o{number}"
    return json.dumps(element) + "\n"


# Enough alike for their shape to be learnt, and for every scalar to be seen to vary.
LEAD = "".join(noted(n, n / 10, f"note {n}") for n in range(1, 21))


def reports(run, query, lines):
    return by_time(json_lines(run(query, [LEAD, *lines]).stdout))


def count(run, lines, extent=WHOLE, pattern="?o :value ?v"):
    return reports(run, windowed("(COUNT(*) AS ?n)", extent, pattern), lines)[-1][1][0]["n"]


@pytest.mark.parametrize("second, more", [("same", 1), ("other", 2)])
def test_blank_nodes_are_merged_only_in_a_true_repeat(run, second, more):
    lines = [noted(50, 5, "same", "_:b"), noted(51, 5), noted(50, 5, second, "_:b")]
    assert count(run, lines) == 21 + more


@pytest.mark.parametrize("second, left", [("same", 3), ("other", 2)])
def test_a_count_window_counts_elements_that_differ_only_in_what_is_not_asked(run, second, left):
    lines = [noted(50, 5, "same"), noted(50, 5, second)]
    assert count(run, lines, "ELEMENTS 3 STEP 1") == left


@pytest.mark.parametrize("pattern", ["GRAPH ?g { ?o :value ?v }", "?g prov:generatedAtTime ?t"])
def test_elements_that_differ_only_in_name_are_told_apart(run, pattern):
    lines = [noted(50, 5), noted(50, 5).replace("e50", "e51"), noted(50, 5)]
    assert count(run, lines, pattern=pattern) == 22


def test_names_and_timestamps_are_each_element_s_own(run):
    query = windowed("?g ?v ?t", WHOLE, "GRAPH ?g { ?o :value ?v } ?g prov:generatedAtTime ?t")
    (_, rows), = reports(run, query, [])
    assert {(row["g"], row["v"], row["t"][:19]) for row in rows} == {
        (f"{EX}e{n}", n, stamp(n / 10)[:19]) for n in range(1, 21)}


@pytest.mark.parametrize("spoilt, message", [
    (noted(50, 5, "a\tb").replace("\\t", "\t"), "control character"),
    (noted(50, 5, about={"@id": EX + "t 50"}), "t 50"),
    (noted(50, 5).replace("-01T", "-41T"), "is not a possible time"),
])
def test_a_fault_in_what_is_not_asked_is_still_reported(run, spoilt, message):
    errors = run(windowed("?v", WHOLE), LEAD + spoilt, status=1).stderr
    assert "line 21" in errors and message in errors


def test_a_file_that_shrinks_while_it_is_read_is_reported(run, web, tmp_path):
    def shrink(_):
        os.truncate(tmp_path / "s.jsonl", 4096)
        return json.dumps({"@context": CONTEXT})
    web.routes["/context"] = shrink
    first = json.dumps(json.loads(reading(0, 0)) | {"@context": web.url + "/context"}) + "\n"
    done = run(windowed("?v", WHOLE), [first, *(reading(n, n) for n in range(1, 4000))], status=1)
    assert "file shrank" in done.stderr and not done.stdout
