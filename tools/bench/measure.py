"""Running queries and taking their measure."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from bench.messages import EX, Streams

BINARY = os.environ.get("WESP_BINARY", str(Path(__file__).parents[2] / "build/release/wesp"))
RUNS = 3


@dataclass
class Cost:
    cpu: float  # seconds, user and system
    wall: float
    memory: float = 0  # peak resident MiB


def query_text(name: str, seconds: int = 10) -> str:
    """A query from queries/, with the range of its windows changed."""
    text = (Path(__file__).parent / "queries" / f"{name}.rq").read_text()
    return text.replace("RANGE PT10S", f"RANGE PT{seconds}S")


def cost_of(command: list[str], output: Path) -> Cost:
    # GNU time is a small parent; a child of Python would count Python's memory as its own.
    with output.open("w") as out:
        start = time.monotonic()
        done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], stdout=out,
                              stderr=subprocess.PIPE, text=True)
        wall = time.monotonic() - start
    if done.returncode:
        raise SystemExit(done.stderr)
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return Cost(max(user + system, 0.01), wall, kibibytes / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.cpu for cost in costs),
                statistics.median(cost.wall for cost in costs), max(cost.memory for cost in costs))


def run_query(streams: Streams, text: str, file: Path, *options: str, runs: int = RUNS) -> Cost:
    """The median of a few runs of `wesp query`, which leave their results in `results.jsonl`."""
    query = streams.folder / "query.rq"
    query.write_text(text)
    command = [BINARY, "query", str(query), "--base", EX, "--data", str(streams.rooms()), *options]
    for name in ("readings", "results"):
        command += ["--stream", f"{EX}{name}={file}"] if f"<{name}>" in text else []
    return median([cost_of(command, streams.folder / "results.jsonl") for _ in range(runs)])


def rate(count: float, seconds: float) -> str:
    speed = count / seconds
    if speed < 1e3:
        return f"{speed:.{int(speed < 10)}f}"
    return f"{speed / 1e6:.2f}M" if speed >= 1e6 else f"{speed / 1e3:.{int(speed < 1e5)}f}k"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))
