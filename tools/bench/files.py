"""`wesp query` on files: from JSON-LD bytes to printed results, in elements per CPU-second."""

import json
import math
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import messages
from bench.measure import cost_of, header, query_text, rate, row, run_query
from bench.messages import Streams

WORKLOADS = {"A": ("average", 10), "B": ("average", 60), "C": ("filter-join", 1)}
OPERATORS = ["average", "optional", "not-exists", "min-max", "count-distinct", "top-k",
             "two-streams", "path"]


def oxigraph_python() -> str:
    """A Python that has pyoxigraph: $OXIGRAPH_PYTHON, or one that micromamba installs."""
    prefix = Path(__file__).parents[2] / "build/oxigraph"
    python = os.environ.get("OXIGRAPH_PYTHON", str(prefix / "bin/python"))
    if not Path(python).exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge",
                        "pyoxigraph"], check=True, stdout=subprocess.DEVNULL)
    return python


def answers(path: Path) -> Iterator[tuple[list[str], float]]:
    """Each row's IRIs and its one number, in a fixed order within each report."""
    for line in path.read_text().splitlines():
        yield from sorted(
            (sorted(term["value"] for term in solution.values() if term["type"] == "uri"),
             sum(float(term["value"]) for term in solution.values() if term["type"] == "literal"))
            for solution in json.loads(line)["results"]["bindings"])


def agree(one: Path, other: Path) -> bool:
    pairs = zip(answers(one), answers(other), strict=True)
    return all(a[0] == b[0] and math.isclose(a[1], b[1]) for a, b in pairs)


def oxigraph_seconds(streams: Streams, name: str, seconds: int, count: int) -> float:
    """CPU time for the same job, whose answers must be wesp's."""
    file, text = streams.file(count=count), query_text(name, seconds)
    run_query(streams, text, file)
    plain = re.sub(r"FROM NAMED WINDOW.*|WINDOW :w", "", text)
    output = streams.folder / "oxigraph.jsonl"
    cost = cost_of([oxigraph_python(), str(Path(__file__).parent / "oxigraph.py"), plain,
                    str(seconds), str(file), str(streams.rooms())], output)
    if not agree(output, streams.folder / "results.jsonl"):
        raise SystemExit(f"wesp and Oxigraph disagree on {name}")
    return cost.cpu


def workloads(streams: Streams) -> None:
    header("workload", "wesp", "peak memory", "Oxigraph", "ratio")
    count = max(streams.elements // 8, 1)
    for label, (name, seconds) in WORKLOADS.items():
        cost = run_query(streams, query_text(name, seconds), streams.file())
        peer = oxigraph_seconds(streams, name, seconds, count)
        row(label, rate(streams.elements, cost.cpu), f"{cost.memory:.0f} MiB", rate(count, peer),
            f"{streams.elements / cost.cpu / (count / peer):.0f}")


def memory(streams: Streams) -> None:
    header("elements", "peak memory on A")
    for count in (streams.elements // 2, 5 * streams.elements):
        file = streams.file(count=count)
        row(f"{count:,}", f"{run_query(streams, query_text('average'), file).memory:.1f} MiB")
        file.unlink()


def styles(streams: Streams) -> None:
    header("messages", "bytes each", "A")
    for style in (messages.usual, messages.indented, messages.aliased, messages.shapeless):
        file = streams.file(style)
        cost = run_query(streams, query_text("average"), file)
        row(style.__name__, file.stat().st_size // streams.elements,
            rate(streams.elements, cost.cpu))
        file.unlink()


def operators(streams: Streams) -> None:
    header("query", "RANGE 10 s", "RANGE 100 s")
    for name in OPERATORS:
        file = streams.file(messages.chained if name == "path" else messages.usual)
        count = streams.elements * query_text(name).count(" ON <")
        row(name, *(rate(count, run_query(streams, query_text(name, seconds), file).cpu)
                    for seconds in (10, 100)))


SUITES = {suite.__name__: suite for suite in (workloads, memory, styles, operators)}
