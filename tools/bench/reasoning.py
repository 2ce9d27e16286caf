"""Rule programs and ontologies."""

import json
import math
import os
import re
import resource
import subprocess
from datetime import datetime
from pathlib import Path

from bench.measure import BINARY, RUNS, header, query_text, rate, row, run_query
from bench.messages import EX, SOSA, Streams, usual

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/enviro"
REAL = Path(os.environ.get("WESP_TEST_DATA", ROOT.parent / "shared")) / "data/envirostream/day.json"
MEASURES = {"PM10": "pm10", "PM2.5": "pm2_5", "Wind speed": "wind", "Noise": "noise",
            "Optical rainfall": "rain"}
CLINGO_POINTS = 20


def timed(command: list[str], given: str = "") -> tuple[float, str]:
    """The CPU-seconds that a command takes, and what it prints."""
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    before = used()
    printed = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True).stdout
    return used() - before, printed


def readings_of(file: Path) -> list[tuple[str, str, int, int]]:
    text = file.read_text()
    readings = []
    for message in json.loads(text) if text[0] == "[" else map(json.loads, text.splitlines()):
        values = {item["description"]: float(item["value"]) for item in message["data"]}
        time = datetime.fromisoformat(message["timestamp"].removesuffix("Z") + "Z")
        minute, celsius = math.ceil(time.timestamp() / 60), values["Temperature"]
        dew = 273.15 + celsius - (100 - values["Humidity"]) / 5
        index = celsius + 0.5555 * (6.11 * math.exp(5417.753 * (1 / 273.15 - 1 / dew)) - 10)
        readings.append(
            ("heat", message["name"], sum(index >= b for b in (20, 30, 40, 45)), minute))
        readings += [(short, message["name"], round(values[name] * 1000), minute)
                     for name, short in MEASURES.items()]
    return readings


def clingo_seconds(file: Path) -> float:
    """For each of the last time points, apart from starting the process and making its input."""
    readings = readings_of(file)
    end, total, lasted = max(reading[3] for reading in readings), 0.0, ""
    command = ["clingo", "-V0", "-Wnone", "-"]
    start_up = min(timed(command)[0] for _ in range(5))
    for now in range(end - CLINGO_POINTS + 1, end + 1):
        facts = [f'reading({kind},"{city}",{value},{now - minute}).'
                 for kind, city, value, minute in readings if 0 <= now - minute < 70]
        facts += [f"limit({ago},{65000 if 6 <= (now - ago) // 60 % 24 < 22 else 55000})."
                  for ago in range(60)]
        facts += [f"bound({round(836 * (level - 0.5) ** 1.5)})." for level in range(1, 13)]
        seconds, printed = timed([*command, str(Path(__file__).parent / "enviro.lp")],
                                 "\n".join(facts) + lasted)
        lasted = "".join(f"lasted{atom}."
                         for atom in re.findall(r"wind_duration(\(.*?\))", printed))
        assert lasted, printed
        total += seconds - start_up
    return total / CLINGO_POINTS


def rules(streams: Streams) -> None:
    header("all ten queries", "time points", "CPU-seconds", "ms a time point", "clingo, ms",
           "ratio")
    program = streams.folder / "all.rules"
    program.write_text("".join(path.read_text() for path in EXAMPLE.glob("*.rules")))
    files = {"the real `day`": REAL} if REAL.exists() else {}
    for sources, period in [("2", "90d"), ("1000", "3h")]:
        file = files[f"{sources} stations, {period}"] = streams.folder / f"weather{sources}.jsonl"
        file.write_text(
            timed([
                BINARY, "simulate", "weather", "--sources", sources, "--every", "5min", "--period",
                period, "--until", "2023-04-01T00:00:00Z"])[1])
    for label, file in files.items():
        command = [BINARY, "rules", str(program), "--stream", f"weather={file}", "--mapping",
                   str(EXAMPLE / "weather.rml.ttl")]
        seconds, printed = sorted(timed(command) for _ in range(RUNS))[RUNS // 2]
        points, peer = printed.count("\n"), clingo_seconds(file)
        row(label, points, f"{seconds:.3f}", f"{seconds / points * 1e3:.3f}", f"{peer * 1e3:.1f}",
            f"{peer / (seconds / points):.0f}")


def ontology(streams: Streams) -> None:
    header("workload A", "elements per CPU-second")
    under = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
    schema = streams.folder / "ontology.ttl"
    schema.write_text(f"<{SOSA}Observation> {under} <{EX}C99> .\n" + "".join(
        f"<{EX}C{n}> {under} <{EX}C{n // 2}> .\n" for n in range(1, 100)))
    query, file = query_text("average"), streams.file(usual)
    cases: list[tuple[str, str, list[str]]] = [
        ("as it is", query, []),
        ("with 100 classes", query, ["--ontology", str(schema)]),
        ("asking for a stated class", query.replace("?o ", "?o a sosa:Observation ; "), []),
        ("asking for the top class", query.replace("?o ",
                                                   "?o a :C0 ; "), ["--ontology",
                                                                    str(schema)]), ]
    for label, text, options in cases:
        row(label, rate(streams.elements, run_query(streams, text, file, *options).cpu))


SUITES = {suite.__name__: suite for suite in (rules, ontology)}
