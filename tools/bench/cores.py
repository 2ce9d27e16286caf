"""`wesp query` on one core and on all that it may use, by the wall clock."""

import filecmp
import os
import statistics
import time
from pathlib import Path

from bench.files import WORKLOADS
from bench.measure import BINARY, RUNS, cost_of, header, query_text, rate, row
from bench.messages import EX, Streams


def seconds_on(count: int, command: list[str], output: Path) -> tuple[float, float]:
    """The median wall and CPU times on so many cores."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))
    walls, cpus = [], []
    for _ in range(RUNS):
        output.unlink(missing_ok=True)
        start = time.monotonic()
        cpus.append(cost_of(["taskset", "-c", allowed, *command], output).cpu)
        walls.append(time.monotonic() - start)
    return statistics.median(walls), statistics.median(cpus)


def cores(streams: Streams) -> None:
    count = len(os.sched_getaffinity(0))
    header("workload", "one core, a second", f"{count} cores, a second", "ratio",
           "one core, a CPU-second", f"{count} cores, a CPU-second")
    query, alone, together = (streams.folder / name for name in ("query.rq", "one", "all"))
    command = [BINARY, "query", str(query), "--base", EX, "--data", str(streams.rooms()),
               "--stream", f"{EX}readings={streams.file()}"]
    for label, (name, seconds) in WORKLOADS.items():
        query.write_text(query_text(name, seconds))
        one, every = seconds_on(1, command, alone), seconds_on(count, command, together)
        if not filecmp.cmp(alone, together, shallow=False):
            raise SystemExit(f"one core and {count} disagree on {label}")
        row(label, rate(streams.elements, one[0]), rate(streams.elements, every[0]),
            f"{one[0] / every[0]:.2f}", rate(streams.elements, one[1]),
            rate(streams.elements, every[1]))


SUITES = {"cores": cores}
