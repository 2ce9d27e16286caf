"""Windows into the future."""

from datetime import datetime, timedelta, timezone

from support.elements import PREFIXES, reading, rows_of, stamp, totals_in

AHEAD = PREFIXES + """SELECT (SUM(?v) AS ?total)
    FROM NAMED WINDOW :now ON <in> [RANGE PT1S STEP PT1S]
    FROM NAMED WINDOW :next ON <forecast> [FROM NOW TO NOW+PT4S]
    { WINDOW :now { FILTER EXISTS { ?any :value [] } } WINDOW :next { ?o :value ?v } }"""


def test_forecasts_hold_nothing_back_and_replace_each_other(source):
    source.put("/streams/forecast", '{"forecast": true}')
    source.put("/queries/ahead?from=start", AHEAD)

    def total_at(second, *forecasts):
        for forecast in forecasts:
            source.post("/streams/forecast", forecast)
        source.post(f"/streams/in?until={stamp(second)}", reading(second, second))
        return totals_in(source.elements("ahead", second))[-1][1]

    assert total_at(1) == 0
    assert total_at(2, reading(1, 5, 1), reading(2, 7, 10), reading(3, 2, 100)) == 1
    assert total_at(3) == 11
    assert total_at(4, reading(1, 60, 1)) == 10  # the same name, and now far off
    source.restart()
    assert total_at(5, reading(2, 7, 20).replace("/e2", "/newer")) == 20  # the same matter
    assert total_at(6) == 20
    assert total_at(7) == 0


def test_a_forecast_may_lie_far_ahead_and_be_asked_about(node):
    tomorrow = datetime.now(timezone.utc) + timedelta(days=1)
    node.put("/streams/forecast", '{"forecast": true}')
    for number, seconds in [(1, 0), (2, -3600), (3, 90000)]:
        assert not node.post("/streams/forecast", reading(number, seconds, number, start=tomorrow)
                             ).json()["late"]
    asked = node.get("/sparql", params={"query": PREFIXES + """SELECT ?v FROM NAMED WINDOW :w
        ON <forecast> [FROM NOW TO NOW+P2D] { WINDOW :w { ?o :value ?v } }"""})
    assert rows_of(asked.json()) == [{"v": 1}, {"v": 2}]
