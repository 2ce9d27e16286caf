"""Streams long enough that terms are freed, tables grow and sorted rows run out."""

import random
import statistics
from collections import defaultdict

import pytest

from support.elements import EX, by_time, in_any_order, reading, stamp, windowed
from support.program import json_lines

COUNT, EACH_SECOND, RANGE = 24000, 400, 7
EXTENT = f"RANGE PT{RANGE}S STEP PT1S"


@pytest.fixture(scope="module")
def readings():
    """Number, seconds, value and sensor. Values drift, so extremes keep leaving the window."""
    chance = random.Random(1)
    return [(n, (n + 1) / EACH_SECOND, chance.randrange(10 ** 5) / 8 + abs(n - COUNT // 2) * 20,
             f"s{chance.randrange(20) + n // 3000}") for n in range(COUNT)]


def expect(readings, rows_for):
    return [(stamp(close), in_any_order(rows_for(
        readings[max(close - RANGE, 0) * EACH_SECOND:close * EACH_SECOND])))
        for close in range(1, COUNT // EACH_SECOND + 1)]


def reports(run, readings, projection, rest):
    done = run(windowed(projection, EXTENT, rest=rest), [reading(*r) for r in readings])
    return by_time(json_lines(done.stdout))


@pytest.mark.parametrize("aggregate, function", [
    ("AVG(?v)", statistics.mean), ("MIN(?v)", min), ("MAX(?v)", max),
    ("MEDIAN(?v)", statistics.median), ("STDEV_POP(?v)", statistics.pstdev),
    ("FIRST(?v)", lambda values: values[0]), ("LAST(?v)", lambda values: values[-1]),
    ("COUNT(DISTINCT FLOOR(?v / 1e2))", lambda values: len({v // 100 for v in values})),
])
def test_aggregates(aggregate, function, readings, run):
    def rows_for(window):
        groups = defaultdict(list)
        for _, _, value, sensor in window:
            groups[EX + sensor].append(value)
        return [{"sensor": sensor, "x": pytest.approx(function(values))}
                for sensor, values in groups.items()]

    assert reports(run, readings, f"?sensor ({aggregate} AS ?x)", "GROUP BY ?sensor") == expect(
        readings, rows_for)


@pytest.mark.parametrize("order", ["ASC", "DESC"])
def test_top_k(order, readings, run):
    def rows_for(window):
        values = sorted((value for _, _, value, _ in window), reverse=order == "DESC")
        return [{"v": float(value)} for value in values[2:7]]

    assert reports(run, readings, "?v", f"ORDER BY {order}(?v) OFFSET 2 LIMIT 5") == expect(
        readings, rows_for)


def test_a_huge_value_leaves_no_trace(run):
    values = [{"@value": text, "@type": "xsd:double"} for text in ("1e18", "0.1", "0.25", "NaN")]
    lines = [reading(n, seconds, values[i])
             for n, (seconds, i) in enumerate([(1, 0), (1, 3), (2, 1), (3, 2)])]
    done = run(windowed("(SUM(?v) AS ?n)", "RANGE PT2S STEP PT1S"), lines)
    assert json_lines(done.stdout)[-1]["results"]["bindings"][0]["n"]["value"] == "3.5E-1"
