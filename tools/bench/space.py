"""The red-light query, with every vehicle reporting every 50 ms."""

import subprocess
from pathlib import Path

from bench.measure import BINARY, cost_of, header, rate, row
from bench.messages import Streams

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/ldm"
SECONDS = 12


def simulate(streams: Streams, stream: str, *options: str) -> Path:
    file = streams.folder / f"{stream}.json"
    cost_of([BINARY, "simulate", stream, "--period", f"{SECONDS}s", "--until",
             "2020-01-01T10:00:15Z", *options], file)
    return file


def lift(raw: Path, mapping: str, syntax: str = "jsonld") -> tuple[Path, float]:
    file = raw.with_suffix("." + syntax)
    command = [BINARY, "map", str(EXAMPLE / f"{mapping}.rml.ttl"), str(raw), "--format", syntax]
    return file, cost_of(command, file).cpu


def vehicles(streams: Streams) -> None:
    header("vehicles", "messages a second", "query: ms a report, beyond reading",
           "reading and query: messages per CPU-second", "CAM mapping: messages per CPU-second")
    lanes, _ = lift(simulate(streams, "maps"), "map", "turtle")
    forecasts, _ = lift(simulate(streams, "forecasts"), "forecast")
    results, idle = streams.folder / "results.jsonl", streams.folder / "idle.rq"
    idle.write_text((EXAMPLE / "red-light.rq").read_text().replace("urn:wesp:ldm:", "urn:none:"))
    for count in (10, 100, 500, 1000, 5000):
        cam, lifting = lift(simulate(streams, "cam", "--sources", str(count), "--every", "50ms"),
                            "cam")
        options = [
            "--base", "urn:/", "--data",
            str(lanes), "--ontology",
            str(ROOT / "vocab/ldm.ttl"), f"--stream=cam={cam}", f"--stream=forecasts={forecasts}"]
        reading, total = (min(cost_of([BINARY, "query", str(query), *options], results).cpu
                              for _ in range(3)) for query in (idle, EXAMPLE / "red-light.rq"))
        assert results.read_text()
        messages = int(subprocess.check_output(["wc", "-l", cam]).split()[0])
        row(count, messages // SECONDS, f"{(total - reading) / SECONDS * 1e3:.0f}",
            rate(messages, total), rate(messages, lifting))


SUITES = {"vehicles": vehicles}
