"""Streams of SOSA observations: five triples to a message, 1,000 sensors, 1 ms apart."""

import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

SENSORS = 1000
START = 1_700_000_000
EX = "http://example.org/"
SOSA = "http://www.w3.org/ns/sosa/"
XSD = "http://www.w3.org/2001/XMLSchema#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
PROV = "http://www.w3.org/ns/prov#"

# A style is the forms that its messages take, as % templates.
Style = Callable[[], list[str]]


def observation() -> dict[str, Any]:
    return {
        "@context": {"sosa": SOSA, "prov": PROV, "xsd": XSD},
        "@id": EX + "element/%(n)d",
        "prov:generatedAtTime": {"@value": "%(time)s", "@type": "xsd:dateTime"},
        "@graph": [{
            "@id": EX + "observation/%(n)d",
            "@type": "sosa:Observation",
            "sosa:madeBySensor": {"@id": EX + "sensor/%(sensor)d"},
            "sosa:observedProperty": {"@id": EX + "temperature"},
            "sosa:hasSimpleResult": {"@value": "%(value).2f", "@type": "xsd:double"},
            "sosa:resultTime": {"@value": "%(time)s", "@type": "xsd:dateTime"},
        }],
    }


def compact(document: Any) -> str:
    return json.dumps(document, separators=(",", ":"))


def usual() -> list[str]:
    return [compact(observation())]


def indented() -> list[str]:
    return [json.dumps(observation(), indent=2, sort_keys=True)]


def aliased() -> list[str]:
    """Terms defined in the context, @context last, a blank subject and a JSON number."""
    context = {
        "id": "@id", "@base": EX, "at": {"@id": PROV + "generatedAtTime"},
        "by": {"@id": SOSA + "madeBySensor", "@type": "@id"}, "is": SOSA + "hasSimpleResult",
        "@vocab": "https://saref.etsi.org/core/", "label": {"@language": "da"},
    }
    graph = {"is": "NUMBER", "label": "måling \"%(n)d\"", "by": "sensor/%(sensor)d",
             "@type": "Measurement", "isMeasuredIn": {"id": "celsius"}}
    text = json.dumps({"@graph": graph, "at": "%(time)s", "id": "e%(n)d", "@context": context},
                      ensure_ascii=False)
    return [text.replace('"NUMBER"', "%(value).2f")]


def shapeless() -> list[str]:
    """Every key order is shuffled, among far more forms than any cache holds."""
    chance = random.Random(2)

    def shuffled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shuffled(value[key]) for key in chance.sample(list(value), len(value))}
        return [shuffled(item) for item in value] if isinstance(value, list) else value

    return [compact(shuffled(observation())) for _ in range(50_000)]


def chained() -> list[str]:
    """Three of every four observations follow the one before."""
    linked = observation()
    del linked["@graph"][0]["sosa:observedProperty"]
    linked["@graph"][0][EX + "follows"] = {"@id": EX + "observation/%(before)d"}
    return usual() + 3 * [compact(linked)]


def trig() -> list[str]:
    stamp = '"%(time)s"^^xsd:dateTime'
    return [f"@prefix sosa: <{SOSA}> . @prefix prov: <{PROV}> . @prefix xsd: <{XSD}> .\n"
            f"<{EX}element/%(n)d> prov:generatedAtTime {stamp} .\n"
            f"<{EX}element/%(n)d> {{\n  <{EX}observation/%(n)d> a sosa:Observation ;\n"
            f"    sosa:madeBySensor <{EX}sensor/%(sensor)d> ;\n"
            f"    sosa:observedProperty <{EX}temperature> ;\n"
            f'    sosa:hasSimpleResult "%(value).2f"^^xsd:double ;\n'
            f"    sosa:resultTime {stamp} .\n}}"]


def nquads() -> list[str]:
    name, stamp = f"<{EX}element/%(n)d>", f'"%(time)s"^^<{XSD}dateTime>'
    statements = [f"<{RDF}type> <{SOSA}Observation>",
                  f"<{SOSA}madeBySensor> <{EX}sensor/%(sensor)d>",
                  f"<{SOSA}observedProperty> <{EX}temperature>",
                  f'<{SOSA}hasSimpleResult> "%(value).2f"^^<{XSD}double>',
                  f"<{SOSA}resultTime> {stamp}"]
    return [f"{name} <{PROV}generatedAtTime> {stamp} ."
            + "".join(f"\n<{EX}observation/%(n)d> {rest} {name} ." for rest in statements)]


@lru_cache(4)
def utc(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


def messages(style: Style, count: int) -> Iterator[str]:
    forms, chance = style(), random.Random(1)
    for n in range(count):
        yield forms[n % len(forms)] % {
            "n": n, "before": n - 1, "time": f"{utc(START + n // 1000)}.{n % 1000:03}Z",
            "millis": START * 1000 + n, "slow_time": f"{utc(START + n // 5)}.{n % 5 * 2}00Z",
            "sensor": chance.randrange(SENSORS), "value": chance.uniform(0, 100)} + "\n"


@dataclass
class Streams:
    """Files in a scratch folder, each written when it is first wanted."""

    folder: Path
    elements: int

    def file(self, style: Style = usual, count: int = 0) -> Path:
        ending = {trig: "trig", nquads: "nq"}.get(style, "jsonl")
        path = self.folder / f"{style.__name__}-{count or self.elements}.{ending}"
        if not path.exists():
            with path.open("w") as out:
                out.writelines(messages(style, count or self.elements))
        return path

    def rooms(self) -> Path:
        path = self.folder / "rooms.ttl"
        path.write_text("".join(f"<{EX}sensor/{n}> <{EX}room> <{EX}room/{n // 10}> .\n"
                                for n in range(SENSORS)))
        return path
