"""A query over a partitioned stream reports what it would on one node, whatever its plan."""

import json
import random
from datetime import datetime, timedelta, timezone

import pytest

from support.cluster import reports_of
from support.elements import CONTEXT, EX, PREFIXES, START, reading, stamp, total, totals_in
from support.program import wait_for, wesp

PARTITIONED = json.dumps({"lateness": "2s", "partition": {"by": EX + "sensor", "count": 5}})
READING = "?o :sensor ?s ; :value ?v ."
SLIDING = "RANGE PT6S STEP PT2S"
APART, PARTIAL, WHOLE = "per partition", "partial aggregates", "whole"


def select(projection, pattern=READING, rest="", extent=SLIDING, outside="", head="SELECT"):
    return (f"{PREFIXES}{head} {projection} FROM NAMED WINDOW :w ON <in> [{extent}] "
            f"WHERE {{ WINDOW :w {{ {pattern} }} {outside} }} {rest}")


QUERIES = {
    "mean": (APART,
             select("?s (AVG(?v) AS ?a) (MEDIAN(?v) AS ?m) (LAST(?v) AS ?l)",
                    rest="GROUP BY ?s HAVING (COUNT(*) > 1)")),
    "changes": (APART, select("?s (MAX(?v) AS ?m)", rest="GROUP BY ?s", head="SELECT ISTREAM")),
    "filter": (APART,
               select("?o ?room", READING + "FILTER (?v > 50)", extent="RANGE PT2S STEP PT2S",
                      outside="?s :room ?room")),
    "top": (APART, select("?o", rest="ORDER BY DESC(?v) LIMIT 3 OFFSET 1")),
    "distinct": (APART, select("DISTINCT ?kind", "?o :kind ?kind", "ORDER BY ?kind LIMIT 2")),
    "optional": (APART, select("?o ?n", READING + "OPTIONAL { ?o :note [ :text ?n ] }")),
    "peak": (APART,
             select("?o", READING + "FILTER NOT EXISTS { ?p :sensor ?s ; :value ?w "
                    "FILTER (?w > ?v) }")),
    "union": (APART, select("?o ?x", "?o :sensor ?s { ?o :kind ?x } UNION { ?o :value ?x }")),
    "construct": (APART, select("{ ?s :had ?v }", head="CONSTRUCT")),
    "ask": (APART, select("", READING + "FILTER (?v > 95)", head="ASK")),
    "graphs": (APART, select("?g ?t", "GRAPH ?g { ?o :kind 1 } ?g prov:generatedAtTime ?t")),
    "nested": (PARTIAL,
               select("(MAX(?n) AS ?most)", f"SELECT (COUNT(*) AS ?n) {{ {READING} }} "
                      "GROUP BY ?s")),
    "count": (PARTIAL, select("(COUNT(*) AS ?n) (SUM(?v) AS ?t) (MIN(?v) AS ?l)")),
    "shifted": (PARTIAL, select("(COUNT(*) AS ?n)", extent="FROM NOW-PT9S TO NOW-PT5S STEP PT2S")),
    "gaps": (PARTIAL, select("(COUNT(*) AS ?n)", extent="RANGE PT1S STEP PT4S")),
    "rooms": (PARTIAL,
              select("?room (AVG(?v) AS ?a) (STDEV(?v) AS ?d) (SAMPLE(?s) AS ?one)",
                     rest="GROUP BY ?room", outside="?s :room ?room", head="SELECT DSTREAM")),
    "errors": (PARTIAL,
               select("?kind (SUM(?v / (?kind - 1)) AS ?t)", READING + "?o :kind ?kind",
                      "GROUP BY ?kind")),
    "median": (WHOLE, select("(MEDIAN(?v) AS ?m)")),
    "pairs": (WHOLE, select("(COUNT(*) AS ?n)", "?o :kind ?k . ?p :kind ?k")),
    "absent": (WHOLE,
               select("?s", "?o :sensor ?s",
                      outside="").replace("WINDOW :w { ?o :sensor ?s }",
                                          "?s :room ?r MINUS { WINDOW :w { ?o :sensor ?s } }")),
    "counted": (WHOLE, select("(SUM(?v) AS ?t)", extent="ELEMENTS 10 STEP 5")), }


def rooms(count):
    return "".join(f"<{EX}s{n}> <{EX}room> <{EX}r{n % count}> . " for n in range(12))


def requests_of(seed):
    """Disordered readings with late ones, repeats, long silences and sums that rounding spoils."""
    chance = random.Random(seed)
    now, lines = 0, []
    for number in range(600):
        now += chance.choice([0.1] * 60 + [7, 40])
        value = chance.choice([chance.randrange(100), chance.random() * 100, 1e18, -1e18])
        node = {"@id": f"{EX}o{number}", "sensor": {"@id": f"{EX}s{chance.randrange(12)}"},
                "value": value, "kind": chance.randrange(4)}
        if chance.random() < 0.3:
            node["note"] = {"text": {"@value": f"n{number}", "@language": "da"}}
        lines.append(json.dumps({
            "@context": CONTEXT, "@id": f"{EX}e{number}", "@graph": [node],
            "prov:generatedAtTime": stamp(now - chance.choice([0, 0, 0, 1, 5]))}) + "\n")
        if chance.random() < 0.05:
            lines.append(chance.choice(lines))
    return ["".join(lines[i:i + 20]) for i in range(0, len(lines), 20)], int(now) + 20


def test_every_plan_gives_what_one_node_gives(start_cluster, node):
    cluster = start_cluster(3)
    bodies, end = requests_of(1)
    for target in node, cluster.workers[0]:
        target.put("/streams/in", PARTITIONED)
        target.put("/graphs/rooms", rooms(3), headers={"Content-Type": "text/turtle"})
        for name, (_, text) in QUERIES.items():
            target.put(f"/queries/{name}", text)

    def send(bodies):
        for turn, body in enumerate(bodies):
            receipt = cluster.workers[turn % len(cluster.workers)].post("/streams/in", body).json()
            expected = node.post("/streams/in", body).json()
            assert {**receipt, "missed": 0} == {**expected, "missed": 0}

    def settle():
        passed = datetime.fromtimestamp(node.metric("watermark_seconds", "in"), timezone.utc)
        return {name: [reports_of(target, name, passed - timedelta(milliseconds=1))
                       for target in (cluster.workers[0], node)] for name in QUERIES}

    send(bodies[:10])
    settle()
    for target in node, cluster.workers[1]:
        target.put("/graphs/rooms", rooms(2), headers={"Content-Type": "text/turtle"})
        for name, (_, text) in list(QUERIES.items())[12:15]:  # these begin in mid-stream
            target.put(f"/queries/{name}", text + " ")
    send(bodies[10:20])
    settle()
    assert sum(worker.metric("query_partitions", "mean") > 0 for worker in cluster.workers) == 3
    cluster.lose(cluster.follower("in"))
    send(bodies[20:])
    for target in node, cluster.workers[0]:
        target.post("/streams/in?until=" + stamp(end))
    for name, (ours, expected) in settle().items():
        assert len(expected) > 10 and ours == expected, name
        status = cluster.workers[0].status(name)
        assert (status["cluster"]["plan"], status["warnings"]) == (QUERIES[name][0], []), name


@pytest.mark.parametrize("name", QUERIES)
def test_explain_says_which_plan_and_why(write, name):
    plan, text = QUERIES[name]
    query = write("q.rq", text)
    prospects = json.loads(wesp("explain", query, "--format", "json").stdout)["partitions"]
    chosen = next(each for each in prospects if each["by"] in (EX + "sensor", None))
    assert chosen["plan"] == plan
    assert f": {plan}, because {chosen['why']}\n" in wesp("explain", query).stdout


def one_subject(number):
    return reading(0, 3, 5, f"s{number}")


def two_keys(number):
    graph = [{"@id": f"{EX}p{number}", "sensor": {"@id": f"{EX}s{number}"}, "value": 1},
             {"@id": f"{EX}q{number}", "sensor": {"@id": EX + "s0"}, "value": 2}]
    return json.dumps({"@context": CONTEXT, "@id": f"{EX}x{number}", "@graph": graph,
                       "prov:generatedAtTime": stamp(3)}) + "\n"


@pytest.mark.parametrize("second, culprit", [(one_subject, EX + "o0"), (two_keys, EX + "s0")])
def test_data_that_breaks_the_plan_is_reported_and_counted_right(start_cluster, node, second,
                                                                 culprit):
    cluster = start_cluster()
    for target in node, cluster.workers[0]:
        target.put("/streams/in", PARTITIONED)
        target.put("/queries/q", select("?s (SUM(?v) AS ?t)", rest="GROUP BY ?s"))
        target.post("/streams/in?until=" + stamp(2), reading(0, 1, 7, "s0"))
        target.elements("q", 1)
        target.post("/streams/in?until=" + stamp(20), "".join(map(second, range(1, 9))))
    end = START + timedelta(seconds=20)
    assert reports_of(cluster.workers[1], "q", end) == reports_of(node, "q", end)
    for worker in cluster.workers:
        [warning] = wait_for(lambda: worker.status("q")["warnings"])
        assert f"'{culprit}' stands under two keys of 'in'" in warning
        assert worker.status("q")["cluster"]["plan"] == WHOLE
        assert worker.metric("query_partitions_broken", "q") == 1

    holder, successor = cluster.holder("q"), cluster.follower("q")
    holder.stop()
    wait_for(lambda: successor.metric("held", "q"))
    assert successor.status("q")["warnings"] == [warning]
    assert successor.post("/queries/q", "action=restart").ok
    wait_for(lambda: successor.status("q")["cluster"]["plan"] == APART)


def test_a_subject_may_change_its_key_between_windows(start_cluster):
    worker = start_cluster(1).workers[0]
    worker.put("/streams/in", PARTITIONED)
    worker.put("/queries/q", total())
    worker.post("/streams/in?until=" + stamp(300),
                "".join(reading(0, 30 * n + 1, n, f"s{n}") for n in range(8)))
    assert totals_in(worker.elements("q", 8)) == [(stamp(30 * n + 10), n) for n in range(8)]
    assert worker.status("q")["cluster"]["plan"] == PARTIAL


def test_empty_partitions_stall_nothing_and_silence_is_heard(start_cluster):
    cluster = start_cluster()
    worker = cluster.workers[0]
    worker.put("/streams/in", PARTITIONED.replace("2s", "200ms"))
    worker.put("/queries/q", select("(COUNT(*) AS ?total)", extent="RANGE PT0.5S STEP PT0.5S"))
    cluster.holder("q")
    worker.post("/streams/in", reading(1, 0, start=datetime.now(timezone.utc)))
    assert [count for _, count in totals_in(worker.elements("q", 4))][:4] == [1, 0, 0, 0]


def test_two_streams_with_one_key_join_within_partitions(start_cluster):
    worker = start_cluster(1).workers[0]
    for name in "in", "other":
        worker.put(f"/streams/{name}", PARTITIONED)
    worker.put("/queries/q", f"""{PREFIXES} SELECT (SUM(?v * ?w) AS ?total)
        FROM NAMED WINDOW :a ON <in> [RANGE PT10S STEP PT10S]
        FROM NAMED WINDOW :b ON <other> [RANGE PT20S STEP PT10S]
        {{ WINDOW :a {{ {READING} }} WINDOW :b {{ ?p :sensor ?s ; :value ?w }} }}""")
    for first, name in (0, "in"), (100, "other"):
        worker.post(f"/streams/{name}?until=" + stamp(10),
                    "".join(reading(first + n, 1, n, f"s{n}") for n in range(10)))
    assert totals_in(worker.elements("q", 1)) == [(stamp(10), sum(n * n for n in range(10)))]
    assert worker.status("q")["cluster"]["plan"] == PARTIAL


@pytest.mark.parametrize("setting, complaint", [
    ("partition: 4", "expected {by: PREDICATE-IRI, count: N}"),
    ("partition: {count: 4}", "expected {by: PREDICATE-IRI, count: N}"),
    ("partition: {by: 'sosa:madeBySensor', count: 4}", "is not a full IRI"),
    (f"partition: {{by: '{EX}k', count: 65}}", "from 1 to 64"),
    (f"partition: {{by: '{EX}k', cuont: 4}}", "partition.count"),
])
def test_bad_settings(write, setting, complaint):
    config = write("wesp.yaml", f"cluster: nats://127.0.0.1\nstreams: {{s: {{{setting}}}}}")
    assert complaint in wesp("check", config, status=1).stderr
