"""EnviroStream's ten queries, against their English worked out directly at every time point."""

import json
import math
import re
from collections import defaultdict
from datetime import datetime, timedelta
from fractions import Fraction
from urllib.parse import unquote

import pytest

from support.atoms import points
from support.elements import by_time
from support.program import ROOT, json_lines, shared, wait_for, wesp

EXAMPLE = ROOT / "examples/enviro"
EPOCH, MINUTE = datetime(1970, 1, 1), timedelta(minutes=1)
ALERTS = {"too_dusty", "noise_pollution", "discomfort", "heat_wave", "wind_alert"}


def minute_of(text):
    return math.ceil((datetime.fromisoformat(text.removesuffix("Z")) - EPOCH) / MINUTE)


def heat_level(record):
    celsius = float(record["Temperature"])
    dew = 273.15 + celsius - (100 - float(record["Humidity"])) / 5
    index = celsius + 0.5555 * (6.11 * math.exp(5417.753 * (1 / 273.15 - 1 / dew)) - 10)
    return sum(index >= bound for bound in (20, 30, 40, 45))


def last(records, now, minutes):
    return [(t, records[t]) for t in range(now - minutes + 1, now + 1) if t in records]


def mean(records, now, measure):
    values = [record[measure] for _, record in last(records, now, 10)]
    return sum(values) / len(values) if values else None


def beaufort(records, now):
    speed = mean(records, now, "Wind speed")
    return None if speed is None else min(12, math.floor((speed / 0.836) ** (2 / 3) + 0.5))


def throughout(records, now, minutes, test):
    """Whether the reading in force passed the test at every moment."""
    start = max((t for t in records if t <= now - minutes), default=None)
    return start is not None and all(test(r) for t, r in records.items() if start <= t <= now)


def station_answers(city, records, now):
    for kind, limit in [("PM10", 50), ("PM2.5", 25)]:
        if (value := mean(records, now, kind)) is not None:
            yield "mean_dust", city, kind, value
            yield from [("too_dusty", city, kind)] * (value >= limit)
    hour = last(records, now, 60)
    if noisy := sum(r["Noise"] > (65 if 6 <= t // 60 % 24 < 22 else 55) for t, r in hour):
        yield "noisy_readings", city, noisy
    if throughout(records, now, 60, lambda r: r["Noise"] > 85):
        yield "noise_pollution", city
    if now in records and (level := heat_level(records[now])):
        yield "heat_level", city, level
        if level > 2 and sum(heat_level(r) > 2 for _, r in last(records, now, 30)) >= 3:
            yield "discomfort", city, level
    if throughout(records, now, 30, lambda r: heat_level(r) > 2):
        yield "heat_wave", city
    if hour:
        yield "rainfall", city, (rain := sum(r["Optical rainfall"] for _, r in hour))
        if rain:
            yield "raining", city, "heavy" if rain > 76 else "moderate" if rain > 25 else "light"
    if (level := beaufort(records, now)) is not None:
        yield from [("wind_alert", city)] * (level > 6)
        minutes = next(n for n in range(1, 10**6) if beaufort(records, now - n) != level)
        yield "wind_duration", city, level, minutes


def answers(stations, now):
    found = [a for city, records in stations.items() for a in station_answers(city, records, now)]
    means, rains = ([a[1:] for a in found if a[0] == name] for name in ("mean_dust", "rainfall"))
    found += [("most_polluted", city, kind) for city, kind, value in means
              if value == max(v for _, k, v in means if k == kind)]
    found += [("least_rainy", city) for city, rain in rains if rain == min(r for _, r in rains)]
    return {tuple(map(comparable, atom)) for atom in found}


def comparable(term):
    if not isinstance(term, str) or re.fullmatch(r"[\d.]+", term):
        return round(float(term), 6)
    return unquote(term.strip('"<>').rpartition("/")[2])


@pytest.fixture(scope="module", params=["day", "night", "generated"])
def data(request, tmp_path_factory):
    """The options that give the stream, and the answers at each minute."""
    if request.param == "generated":
        path = tmp_path_factory.mktemp("enviro") / "weather.jsonl"
        path.write_text(wesp("simulate", "weather", "--sources", 3, "--every", "4min", "--period",
                             "10h", "--until", "2023-03-12T03:00:00Z").stdout)
        messages = json_lines(path.read_text())
    else:
        path = shared(f"data/envirostream/{request.param}.csv")
        messages = json.loads(path.with_suffix(".json").read_text())
    stations = defaultdict(dict)
    for message in messages:
        stations[message["name"]][minute_of(message["timestamp"])] = {
            item["description"]: Fraction(item["value"]) for item in message["data"]}
    minutes = [minute for records in stations.values() for minute in records]
    expected = {now: answers(stations, now) for now in range(min(minutes), max(minutes) + 1)}
    if request.param == "generated":
        seen = {term for atoms in expected.values() for atom in atoms for term in atom}
        assert seen >= ALERTS | {"light", "moderate", "heavy"}
    return ["--stream", f"weather={path}", "--mapping", EXAMPLE / "weather.rml.ttl"], expected


def test_all_ten_as_one_program(data, write):
    options, expected = data
    program = write("all.rules", "".join(path.read_text() for path in EXAMPLE.glob("*.rules")))
    done = wesp("rules", program, *options)
    assert not done.stderr
    assert {minute_of(time): {tuple(map(comparable, re.split("[(,]", atom[:-1]))) for atom in atoms}
            for time, atoms in points(done.stdout).items()} == expected


@pytest.mark.parametrize("number, names, atoms_of", [
    (1, {"mean_dust", "too_dusty"}, lambda r: [("mean_dust", r["station"], r["kind"], r["mean"])]
     + [("too_dusty", r["station"], r["kind"])] * (r["alert"] == "true")),
    (2, {"most_polluted"}, lambda r: [("most_polluted", r["station"], r["kind"])]),
    (3, {"noisy_readings"}, lambda r: [("noisy_readings", r["station"], r["readings"])]),
    (5, {"discomfort"}, lambda r: [("discomfort", r["station"])]),
    (7, {"rainfall", "raining"}, lambda r: [("rainfall", r["station"], r["rainfall"])]
     + [("raining", r["station"], r["intensity"])] * (r["intensity"] != "none")),
    (8, {"least_rainy"}, lambda r: [("least_rainy", r["station"])]),
    (9, {"wind_alert"}, lambda r: [("wind_alert", r["station"])]),
])
def test_those_that_a_window_can_say(number, names, atoms_of, data):
    options, expected = data
    reports = by_time(json_lines(wesp("query", EXAMPLE / f"q{number}.rq", *options).stdout))
    assert {(minute_of(time), *map(comparable, atom))
            for time, rows in reports for row in rows for atom in atoms_of(row)} == {
        (now, *atom[:2 if number == 5 else None])
        for now, atoms in expected.items() for atom in atoms if atom[0] in names}


def test_a_node_remembers_through_crashes_and_new_static_graphs(start_node):
    files = {name: (EXAMPLE / name).read_text() for name in ("weather.rml.ttl", "wind.rules")}
    files["wind.rules"] += "\nage(0) :- not age(_) in {1}. age(N+1) :- age(N) in {1}. #show age/1."
    config = """streams: {weather: {mapping: weather.rml.ttl, lateness: 0s},
                          wind: {rules: wind.rules, start: start}}"""
    lines = wesp("simulate", "weather", "--every", "4min", "--period", "4h", "--until",
                 "2023-03-12T03:00:00Z").stdout.splitlines(keepends=True)
    calm, stormy = start_node(config, files), start_node(config, files)
    calm.post("/streams/weather", "".join(lines))
    for at in range(0, len(lines), 40):
        stormy.post("/streams/weather", "".join(lines[at:at + 20]))
        stormy.put("/graphs/other", f"<urn:a> <urn:b> {at} .")
        stormy.post("/streams/weather", "".join(lines[at + 20:at + 40]))
        stormy.elements("wind", at + 20)
        stormy.restart()

    def reports(node):
        wait_for(lambda: node.status("wind")["status"] == "running")
        return [sorted(json.dumps({**part, "@id": re.sub("^_:.*", "", part.get("@id", ""))},
                                  sort_keys=True).replace(node.url, "") for part in e["@graph"])
                for e in node.elements("wind", 239)]
    assert reports(stormy) == reports(calm) and ": 238" in str(reports(calm)[-1])
