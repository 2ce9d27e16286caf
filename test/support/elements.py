"""Elements and reports, as tests write and compare them."""

import json
from datetime import datetime, timedelta, timezone

EX = "http://example.org/"
XSD = "http://www.w3.org/2001/XMLSchema#"
CONTEXT = {"@vocab": EX, "prov": "http://www.w3.org/ns/prov#", "xsd": XSD}
PREFIXES = f"PREFIX : <{EX}> PREFIX xsd: <{XSD}> PREFIX prov: <{CONTEXT['prov']}> "
START = datetime(2020, 1, 1, tzinfo=timezone.utc)
NUMBERS = {XSD + name for name in ("integer", "decimal", "double", "float")}


def stamp(seconds, start=START):
    """A timestamp as wesp prints it, some seconds after `start`."""
    moment = start + timedelta(seconds=seconds)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def reading(number, seconds, value=1, sensor="a", start=START):
    """One element as a line of JSON-LD: ex:oN has an ex:sensor and an ex:value."""
    graph = [{"@id": f"{EX}o{number}", "sensor": {"@id": EX + sensor}, "value": value}]
    return json.dumps({"@context": CONTEXT, "@id": f"{EX}e{number}",
                       "prov:generatedAtTime": stamp(seconds, start), "@graph": graph}) + "\n"


def plain(term):
    """A Results JSON term as a Python number or string."""
    return round(float(term["value"]), 9) if term.get("datatype") in NUMBERS else term["value"]


def in_any_order(rows):
    return sorted(rows, key=lambda row: repr(sorted(row.items())))


def rows_of(report):
    """The rows of a Results JSON document as dictionaries of plain values, in a fixed order."""
    return in_any_order({name: plain(term) for name, term in row.items()}
                        for row in report["results"]["bindings"])


def by_time(reports):
    return [(report["time"], rows_of(report)) for report in reports]


def windowed(projection, extent, pattern="?o :sensor ?sensor ; :value ?v", rest="", on=":s"):
    """A SELECT query over one window."""
    return (f"SELECT {projection} FROM NAMED WINDOW :w ON {on} [{extent}] "
            f"WHERE {{ WINDOW :w {{ {pattern} }} }} {rest}")


def total(extent="RANGE PT10S STEP PT10S", on="<in>"):
    """A query for a node, that sums the values in each window that has any."""
    return PREFIXES + windowed("(SUM(?v) AS ?total)", extent, rest="HAVING (COUNT(*) > 0)", on=on)


def totals_in(elements):
    """The time and total of each of that query's reports."""
    return [(element["prov:generatedAtTime"], value) for element in elements
            for key, value in element["@graph"][0].items() if key.endswith("#total")]


def numbers_in(elements):
    """The number of each reading."""
    return [int(element["@id"].removeprefix(EX + "e")) for element in elements]
