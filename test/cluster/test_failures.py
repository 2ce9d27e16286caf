"""Three NATS servers and three workers, of which some fail while elements keep coming."""

import signal
import time
from datetime import timedelta

from support.cluster import reports_of
from support.elements import EX, PREFIXES, START, reading, stamp, total, windowed
from support.program import wait_for

CONFIG = f"""streams:
  in: {{lateness: 0s, partition: {{by: '{EX}sensor', count: 6}}}}
  means: {{query: means.rq}}
  sums: {{query: sums.rq}}
  recent: {{query: recent.rq}}
"""
FILES = {
    "means.rq": PREFIXES + windowed("ISTREAM ?sensor (AVG(?v) AS ?mean)", "RANGE PT5S STEP PT1S",
                                    rest="GROUP BY ?sensor", on="<in>"),
    "sums.rq": total("RANGE PT3S STEP PT1S"),
    "recent.rq": total("ELEMENTS 50 STEP 20"),
}
QUERIES = ["means", "sums", "recent"]


def test_the_output_equals_one_nodes(start_cluster, start_node, record_property):
    cluster = start_cluster(3, CONFIG, FILES, servers=3)
    alone = start_node(CONFIG, FILES)
    second = 0

    def send(worker):
        nonlocal second
        second += 1
        body = "".join(reading(second * 20 + n, second - n / 20, second * 0.1 + n, f"s{n}")
                       for n in range(20))
        alone.post("/streams/in?until=" + stamp(second), body)
        wait_for(lambda: worker.http.post(f"{worker.url}/streams/in?until={stamp(second)}", body,
                                          headers={"Idempotency-Key": str(second)}).ok, 60)

    def suffer(name, failure, witness):
        """Fails with reports under way, and notes how long it is until they flow again."""
        for worker in cluster.workers * 3:
            send(worker)
        failure()
        started = time.monotonic()
        send(witness)
        for query in QUERIES:
            wait_for(
                lambda: witness.metric("watermark_seconds", query) > START.timestamp() + second, 60)
        record_property(name, round(time.monotonic() - started, 1))

    merger, witness = cluster.holder("means"), cluster.follower("means")
    suffer("kill a worker", lambda: cluster.lose(merger), witness)
    cluster.add_worker()

    holder, witness = cluster.holder("in"), cluster.follower("in")
    try:
        suffer("pause a worker", lambda: holder.process.send_signal(signal.SIGSTOP), witness)
    finally:
        holder.process.send_signal(signal.SIGCONT)

    suffer("kill the NATS leader", cluster.nats.leader_of("wesp-records").kill, witness)
    for worker in cluster.workers:
        send(worker)

    end = START + timedelta(seconds=second)
    for query in QUERIES:
        expected = reports_of(alone, query, end)
        assert len(expected) >= second - 1
        for worker in cluster.workers:
            assert reports_of(worker, query, end) == expected
    assert cluster.workers[0].elements("in") == alone.elements("in")
