"""When windows close, what they hold, and the dialects that say so."""

import json
import subprocess

import pytest

from support.elements import (CONTEXT, EX, PREFIXES, by_time, reading, rows_of, stamp, windowed)
from support.program import json_lines, wait_for

SUM = "(SUM(?v) AS ?n)"
POWERS = [reading(n, seconds, 10 ** n) for n, seconds in enumerate([1, 2, 2.5, 4, 6])]


def sums(done):
    return [(time, rows[0]["n"]) for time, rows in by_time(json_lines(done.stdout))]


def at(*pairs):
    return [(stamp(seconds), value) for seconds, value in pairs]


@pytest.mark.parametrize("extent, expected", [
    ("RANGE PT2S STEP PT2S", [(2, 11), (4, 1100), (6, 10000)]),
    ("RANGE PT4S STEP PT2S", [(2, 11), (4, 1111), (6, 11100)]),
    ("RANGE PT1S STEP PT3S", [(3, 100), (6, 10000)]),
    ("FROM NOW-PT4S TO NOW-PT2S STEP PT2S", [(2, 0), (4, 11), (6, 1100)]),
    ("ELEMENTS 3 STEP 2", [(2, 11), (4, 1110)]),
    ("RANGE PT2S", [(1, 1), (2, 11), (2.5, 111), (4, 1100), (6, 10000)]),
])
def test_extents(extent, expected, run):
    assert sums(run(windowed(SUM, extent), POWERS)) == at(*expected)


@pytest.mark.parametrize("text", [
    "REGISTER RSTREAM :out AS SELECT {0} FROM NAMED WINDOW :w ON :s [RANGE PT4S STEP PT2S] "
    "WHERE {{ WINDOW ?w {{ {1} }} }}",
    "REGISTER STREAM :q AS SELECT RSTREAM {0} FROM NAMED WINDOW :w ON STREAM :s "
    "[range pt4s slide PT2s] WHERE {{ WINDOW :w {{ {1} }} }}",
    "SELECT {0} FROM NAMED WINDOW :w ON STREAM :s [RANGE 4000 STEP 2000] {{ WINDOW :w {{ {1} }} }}",
    "REGISTER QUERY my-query AS SELECT {0} FROM STREAM :s [RANGE 4000ms STEP 2s] WHERE {{ {1} }}",
    "SELECT {0} WHERE {{ STREAM :s [RANGE 4s SLIDE 2s] {{ {1} }} }}",
])
def test_dialects_agree(text, run):
    assert sums(run(text.format(SUM, "?o :value ?v"), POWERS)) == at((2, 11), (4, 1111), (6, 11100))


@pytest.mark.parametrize("text, expected", [
    ("FROM STREAM :s [RANGE 3s TUMBLING] { ?o :value ?v }", [(3, 111), (6, 11000)]),
    ("FROM STREAM :s [RANGE TRIPLES 4] { ?o :value ?v }", [(2, 11), (4, 1100)]),
    ("{ STREAM :s [NOW] { ?o :value ?v } }", [(1, 1), (2, 10), (2.5, 100), (4, 1000), (6, 10000)]),
    ("{ STREAM :s [TRIPLES 4] { ?o :value ?v } }",
     [(1, 1), (2, 11), (2.5, 110), (4, 1100), (6, 11000)]),
])
def test_windows_of_other_dialects(text, expected, run):
    assert sums(run(f"SELECT {SUM} {text}", POWERS)) == at(*expected)


def test_a_gap_of_years_gives_one_empty_report(run):
    later = 86400 * 365 * 3
    done = run(windowed(SUM, "RANGE PT1S STEP PT1S"), [reading(1, 1, 5), reading(2, later, 7)])
    assert sums(done) == at((1, 5), (2, 0), (later, 7))


def test_now_is_the_close_and_timestamps_match_by_name(run):
    done = run(windowed("(NOW() - ?t AS ?age)", "RANGE PT5S STEP PT5S",
                        "?e prov:generatedAtTime ?t"), [reading(1, 1.5)])
    assert rows_of(json.loads(done.stdout)) == [{"age": "PT3.5S"}]


def test_annotations_match_only_patterns_that_name_them(run):
    line = json.dumps({**json.loads(reading(1, 1)), "author": "me"})
    for pattern, count in [("?s ?p ?o", 2), ("?e :author ?who", 1)]:
        done = run(windowed("(COUNT(*) AS ?n)", "RANGE PT1S STEP PT1S", pattern), line)
        assert sums(done) == at((1, count))


def test_keywords_are_ordinary_in_names(run):
    line = json.dumps({"@context": CONTEXT, "@id": EX + "e", "prov:generatedAtTime": stamp(1),
                       "@graph": {"windowStep": "STREAM", "value": 3}})
    done = run(windowed("?range", "RANGE PT1S STEP PT1S",
                        '?step :windowStep "STREAM" ; :value ?range'), line)
    assert rows_of(json.loads(done.stdout)) == [{"range": 3}]


def test_construct_reports_are_elements_and_istream_comes_first(run):
    lines = [reading(1, 1, 5), reading(2, 2, 6), reading(3, 3, 6, "b")]
    done = run("REGISTER ISTREAM :out AS CONSTRUCT { ?sensor a :Seen } FROM NAMED WINDOW :w ON :s "
               "[RANGE PT9S STEP PT1S] { WINDOW :w { ?o :sensor ?sensor } }", lines)
    assert [(e["@id"], e["prov:generatedAtTime"], e["@graph"][0]["@id"])
            for e in json_lines(done.stdout)] == [
        (f"{EX}out/elements/{n}", stamp(n + 1), EX + sensor) for n, sensor in enumerate("aab")]


def test_ask_and_describe_over_windows(run):
    window = "FROM NAMED WINDOW :w ON :s [RANGE PT2S STEP PT2S] { WINDOW :w { ?o :value 100 } }"
    assert [r["boolean"] for r in json_lines(run("ASK " + window, POWERS).stdout)] == [
        False, True, False]
    assert json.loads(run("DESCRIBE ?o " + window, POWERS).stdout)["@graph"] == [
        {"@id": EX + "o2", EX + "sensor": {"@id": EX + "a"}, EX + "value": 100}]


def test_random_values_are_retracted_as_they_were_given(run):
    lines = [reading(n, n) for n in range(1, 5)]
    done = run("REGISTER DSTREAM :out AS " + windowed("?o (RAND() AS ?r)", "RANGE PT1S STEP PT1S"),
               lines)
    assert [[row["o"] for row in rows] for _, rows in by_time(json_lines(done.stdout))] == [
        [f"{EX}o{n}"] for n in range(1, 4)]


def test_a_pipe_reports_while_it_is_open(background, write):
    query = write("q.rq", PREFIXES + windowed(SUM, "RANGE PT2S STEP PT2S"))
    command = background("query", query, "--stream", f"{EX}s=-", stdin=subprocess.PIPE)
    command.process.stdin.write("".join(POWERS).encode())
    command.process.stdin.flush()
    assert rows_of(json.loads(wait_for(command.output))) == [{"n": 11}]
    command.process.stdin.close()
    assert len(json_lines(command.finish())) == 3
