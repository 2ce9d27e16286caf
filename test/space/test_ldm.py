"""The Local Dynamic Map finds what its simulator planted, and nothing else."""

import json
from datetime import datetime

import pytest

from support.elements import rows_of
from support.program import ROOT, Node, json_lines, shared, wait_for, wesp

EXAMPLE = ROOT / "examples/ldm"
ONTOLOGY = ["--ontology", ROOT / "vocab/ldm.ttl"]
MAPPINGS = {"cam": "cam", "phases": "spat", "forecasts": "forecast", "maps": "map"}
# The last digit of a station's id says how it drives.
PLANTED = {"red-light": "7", "emergency": "8", "wrong-way": "9", "straight": "1578"}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Two minutes of the junction, as RDF."""
    folder = tmp_path_factory.mktemp("ldm")
    for stream, mapping in MAPPINGS.items():
        raw = wesp("simulate", stream, "--period", "2min", "--until", "2020-01-01T10:01:00Z").stdout
        syntax = "turtle" if stream == "maps" else "jsonld"
        (folder / f"{stream}.{syntax}").write_text(wesp(
            "map", EXAMPLE / f"{mapping}.rml.ttl", "-", "--format", syntax, stdin=raw).stdout)
    return folder


def replay(name, folder):
    text = (EXAMPLE / f"{name}.rq").read_text()
    streams = [f"--stream={s}={folder}/{s}.jsonld" for s in MAPPINGS if f"<{s}>" in text]
    return json_lines(wesp("query", EXAMPLE / f"{name}.rq", *streams, *ONTOLOGY, "--data",
                           folder / "maps.turtle").stdout)


@pytest.mark.parametrize("name", PLANTED)
def test_every_planted_event_is_found_and_no_other(name, recording):
    found = {row["vehicle"] for report in replay(name, recording) for row in rows_of(report)}
    seen = {}
    for element in json_lines((recording / "cam.jsonld").read_text()):
        seen.setdefault(element["@graph"][1]["@id"], []).append(element["prov:generatedAtTime"])
    whole_trips = {vehicle for vehicle, times in seen.items() if len(times) >= 100}
    assert {vehicle[-1] for vehicle in found} == set(PLANTED[name])
    assert found >= {vehicle for vehicle in whole_trips if vehicle[-1] in PLANTED[name]
                     and "09:59:01" < seen[vehicle][0][11:] < "10:00:30"}


def test_each_lane_has_its_signals_last_phase(recording):
    for report in replay("signals", recording):
        second = datetime.fromisoformat(report["time"]).timestamp() % 30
        rows = rows_of(report)
        assert len(rows) == 7 and {
            int(row["lane"].rpartition("/")[2]) for row in rows if row["state"].endswith("Go")
        } == [{1, 2, 3}, {6, 7}, {10, 11}][int(second // 10)]


def test_the_demo_finds_them_pushed_and_pulled(running, tmp_path):
    running.append(demo := Node(tmp_path, "demo", "ldm"))
    for name, digits in PLANTED.items():
        def pulled():
            return rows_of(demo.get("/sparql", params={
                "query": (EXAMPLE / f"{name}.rq").read_text()}).json())
        assert {row["vehicle"][-1] for row in wait_for(pulled, 40)} <= set(digits)
        assert {row[f"{demo.url}/streams/{name}#vehicle"]["@id"][-1]
                for report in demo.elements(name, 1) for row in report["@graph"]} <= set(digits)
    links = json.dumps(demo.elements("topology", 1)[-1])
    assert "openstreetmap.org/node/1" in links and "node/2" not in links and "fault" not in links
    assert links.count("/lane/") == 13 + 2 * 10


def test_real_messages(start_node):
    samples = {name: json.loads(shared(f"data/v2x/{name}.json").read_text())
               for name in ("cam", "spatem", "mapem", "denm")}
    node = start_node((EXAMPLE / "wesp.yaml").read_text().replace("../../vocab/", ""), {
        path.name: path.read_text() for path in [*EXAMPLE.iterdir(), ROOT / "vocab/ldm.ttl"]
        if path.name != "wesp.yaml"})
    for stream, name, count in [("cam", "cam", 1), ("phases", "spatem", 5), ("hazards", "denm", 1)]:
        relayed = {**samples[name], "timestamp": samples[name]["timestamp"] + 0.02, "rssi": 1}
        receipt = node.post(f"/streams/{stream}", json.dumps([samples[name], relayed])).json()
        assert (receipt["accepted"], receipt["duplicates"]) == (count, count)
    assert not any(word in str(node.elements("cam")) for word in ("position", "speed", "heading"))

    lanes = samples["mapem"]["fields"]["map"]["intersections"][0]["laneSet"]
    for _ in range(2):
        node.post("/streams/maps", json.dumps(samples["mapem"]))
        assert node.get("/graphs/maps.25").text.count("ldm:isPartOf") == len(lanes)
        lanes.pop()


def test_an_inconsistent_map_is_found(recording, write):
    broken = write("map.ttl", (recording / "maps.turtle").read_text() + """
        <urn:lane> a <urn:wesp:ldm:LaneIn> ; <urn:wesp:ldm:connectsTo> <urn:lane> .""")
    last = wesp("rules", EXAMPLE / "topology.rules", "--data", broken, *ONTOLOGY, "--stream",
                f"phases={recording}/phases.jsonld").stdout.splitlines()[-1]
    assert [atom for atom in last.split("; ") if atom.startswith("fault")] == [
        'fault(<urn:lane>,"allows no manoeuvre")', 'fault(<urn:lane>,"leads to no outgoing lane");']
