"""How long a request waits for NATS, and for another worker. A false clock saves the long waits."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from support.elements import numbers_in, reading
from support.program import wait_for


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def refusal_after(seconds, worker, shift, name="in"):
    """Of a write that is still waiting a few seconds before then."""
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(worker.post, f"/streams/{name}", reading(1, 1), status=503)
        for ahead in (seconds - 5, seconds + 1):
            assert not wait([reply], 0.3).done
            shift(ahead)
        return reply.result(10).text


def test_a_write_waits_for_nats(start_with_clock, start_cluster):
    nats = start_cluster(0).nats
    worker, shift = start_with_clock(f"cluster: {nats.url}\nstreams: {{in: }}", steady_too=True)
    worker.post("/streams/in", reading(0, 0))
    with frozen(nats.servers[0].process):
        assert "JetStream does not answer" in refusal_after(15, worker, shift)


def test_a_write_waits_for_the_holder(start_with_clock, start_cluster):
    cluster = start_cluster(1)
    worker, shift = start_with_clock(f"cluster: {cluster.nats.url}", steady_too=True)
    [holder] = cluster.workers
    names = [f"s{n}" for n in range(20)]
    for name in names:
        holder.put(f"/streams/{name}")
    wait_for(lambda: any(worker.metric("held", name) for name in names))
    cluster.workers.append(worker)
    name = next(name for name in names
                if not worker.metric("held", name) and cluster.holder(name) is holder)
    worker.post(f"/streams/{name}", reading(0, 0))
    with frozen(holder.process):
        assert "in 20 s" in refusal_after(20, worker, shift, name)


def test_a_read_waits_for_nats(start_cluster):
    cluster = start_cluster(1, "streams: {in: }")
    cluster.workers[0].post("/streams/in", "".join(reading(n, n) for n in range(100)))
    worker = cluster.add_worker()  # which does not have them in memory
    with frozen(cluster.nats.servers[0].process):
        started = time.monotonic()
        assert "does not answer" in worker.get("/streams/in/elements", status=503).text
        assert time.monotonic() - started > 2.5
    assert numbers_in(worker.elements("in")) == list(range(100))
