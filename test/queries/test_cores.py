"""Files are read on every core. What is printed must not depend on how many there are."""

import gzip
import json
import os
import random
import subprocess

import pytest

from support.elements import EX, PREFIXES, reading, windowed
from support.program import BINARY, PATIENCE

CORES = sorted(os.sched_getaffinity(0))
COUNT = 8000  # enough for a dozen chunks and more
QUERY = windowed("?sensor (SUM(?v) AS ?n) (MAX(?v) AS ?most)", "RANGE PT3S STEP PT1S",
                 rest="GROUP BY ?sensor")


@pytest.fixture(scope="module")
def lines():
    chance = random.Random(1)
    return [reading(n, n // 3 / 30, chance.randrange(1000), f"s{chance.randrange(200)}")
            for n in range(COUNT)]


@pytest.fixture
def outcome(write, tmp_path):
    """The status, output and messages of the query, which are the same on one core and on all."""
    def on_cores(cores, path):
        command = ["taskset", "-c", ",".join(map(str, cores)), BINARY, "query",
                   write("q.rq", PREFIXES + QUERY), "--stream", f"{EX}s={path}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        return done.returncode, done.stdout, done.stderr

    def of(text, name="s.jsonl"):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data, 1) if name.endswith(".gz") else data)
        alone = on_cores(CORES[:1], tmp_path / name)
        assert on_cores(CORES, tmp_path / name) == alone
        return alone
    return of


def joined(lines):
    return "".join(line.strip() + "\n" for line in lines)


def with_long_element(lines):
    long = json.loads(lines[4000])
    long["@graph"].append({"@id": EX + "note", EX + "text": "x" * 700_000})
    return joined([*lines[:4000], json.dumps(long), *lines[4001:]])


def test_layouts(lines, outcome):
    expected = outcome(joined(lines))
    assert expected[0] == 0 and expected[1].count("\n") == 90
    # Without indentation, lines inside a document start with a brace too.
    assert outcome(joined(json.dumps(json.loads(x), indent=0) for x in lines)) == expected
    assert outcome("[\n" + ",\n".join(x.strip() for x in lines) + "\n]\n") == expected
    assert outcome("".join(x.strip() for x in lines)) == expected
    assert outcome(with_long_element(lines)) == expected
    assert outcome(joined(lines), "s.jsonl.gz") == expected
    assert outcome(joined(x for x in lines for _ in range(2))) == expected
    assert outcome(joined(lines[:3000] + lines[6000:] + lines[3000:6000])) == expected


@pytest.mark.parametrize("spoil, message", [
    (lambda line: line[:40], "the line ends inside a string"),
    (lambda line: line.replace("generatedAtTime", "endedAtTime"), "has no timestamp"),
    (lambda line: line.replace("-01T", "-41T"), "is not a possible time"),
    (lambda line: line.strip() + ",", "expected a value"),
])
def test_the_first_fault_is_reported_with_its_line(spoil, message, lines, outcome):
    spoilt = [spoil(line) if n in (5000, 6000) else line for n, line in enumerate(lines)]
    status, output, errors = outcome(joined(spoilt))
    assert (status, output) == (1, "")
    assert "line 5001" in errors and message in errors


def test_long_terms_outlive_sweeps_while_reports_are_printed(outcome):
    names = [f"{'long-' * 20}{n % 700}" for n in range(3 * COUNT)]
    status, output, _ = outcome(joined(
        reading(n, n / 600, n, name) for n, name in enumerate(names)))
    last = {row["sensor"]["value"]: int(row["most"]["value"])
            for row in json.loads(output.splitlines()[-1])["results"]["bindings"]}
    assert (status, last) == (0, {EX + name: n for n, name in enumerate(names)})


@pytest.mark.parametrize("reach", [20, 700])
def test_disorder_in_a_file_too_large_to_hold(reach, outcome):
    """The smaller reach is put right in memory, and the larger by merging runs on disk."""
    chance, padding = random.Random(reach), '"note": "' + "x" * 64_000 + '", "value"'
    lines = [reading(n, n // 2, n, f"s{n % 5}") for n in range(700)]
    places = sorted(range(700), key=lambda n: n + chance.random() * reach)
    in_order = sorted(places, key=lambda n: n // 2)
    places.append(places[-10])  # a repeat
    assert (outcome("".join(lines[n].replace('"value"', padding) for n in places))
            == outcome("".join(lines[n] for n in in_order)))


def test_long_results_in_a_file_are_whole_and_take_no_spare_room(lines, write, tmp_path):
    query = write("q.rq", PREFIXES + windowed("?o ?v", "RANGE PT20S STEP PT1S"))
    command = [BINARY, "query", query, "--stream", f"{EX}s={write('s.jsonl', joined(lines))}"]
    with open(tmp_path / "out", "wb") as out:
        subprocess.run(command, stdout=out, check=True, timeout=PATIENCE)
    piped = subprocess.run(command, capture_output=True, timeout=PATIENCE).stdout
    assert len(piped) > 20 << 20 and (tmp_path / "out").read_bytes() == piped
    assert (tmp_path / "out").stat().st_blocks * 512 < len(piped) + (1 << 20)
