"""Ten minutes of traffic on a grid of nine junctions, and each vehicle's lane in each second."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

BINARY = os.environ.get("WESP_BINARY", Path(__file__).parents[1] / "build/release/wesp")
PREFIXES = """PREFIX : <urn:sumo:> PREFIX geo: <http://www.opengis.net/ont/geosparql#>
    PREFIX geof: <http://www.opengis.net/def/function/geosparql/>\n"""
QUERY = """SELECT ?seen ?lane FROM NAMED WINDOW :w ON :s [RANGE PT1S STEP PT1S] {
    { SELECT ?lane (geof:metricBuffer(?line, 0.05) AS ?area) { ?lane :line ?line } }
    WINDOW :w { ?seen :at ?point } FILTER geof:sfWithin(?point, ?area) }"""


def place(x: str, y: str) -> str:
    return f"{16.35 + float(x) / 74336:.8f} {48.2 + float(y) / 111194:.8f}"


def simulate(folder: Path) -> None:
    def run(command: str) -> None:
        subprocess.run([*command.split(), "--xml-validation", "never"], cwd=folder, check=True,
                       stdout=subprocess.DEVNULL)
    run("netgenerate --grid --grid.number 3 --grid.length 200 --grid.attach-length 100 -L 2 "
        "--default-junction-type traffic_light -o net.xml")
    edges = [edge.attrib["id"] for edge in ElementTree.parse(folder / "net.xml").iter("edge")
             if "function" not in edge.attrib]
    rng = random.Random(1)
    (folder / "trips.xml").write_text("<routes>" + "".join(
        f'<trip id="v{n}" depart="{n}" from="{rng.choice(edges)}" to="{rng.choice(edges)}"/>'
        for n in range(600)) + "</routes>")
    run("sumo -n net.xml -r trips.xml --end 600 --fcd-output fcd.xml --no-warnings")


def compare(folder: Path) -> None:
    (folder / "lanes.ttl").write_text(PREFIXES + "".join(
        f"<urn:sumo:{lane.attrib['id']}> :line 'LINESTRING("
        + ", ".join(place(*xy.split(",")) for xy in lane.attrib["shape"].split())
        + ")'^^geo:wktLiteral .\n" for lane in ElementTree.parse(folder / "net.xml").iter("lane")))
    expected, elements = {}, []
    for second, step in enumerate(ElementTree.parse(folder / "fcd.xml").iter("timestep")):
        for vehicle in (element.attrib for element in step):
            seen = f"urn:sumo:{vehicle['id']}/{second}"
            expected[seen] = "urn:sumo:" + vehicle["lane"]
            elements.append(
                f"<{seen}> {{ <{seen}> :at 'POINT({place(vehicle['x'], vehicle['y'])})'"
                f"^^geo:wktLiteral }} <{seen}> <http://www.w3.org/ns/prov#generatedAtTime> "
                f"'2020-01-01T00:{second // 60:02}:{second % 60:02}Z' .\n")
    (folder / "s.trig").write_text(PREFIXES + "".join(elements))
    (folder / "q.rq").write_text(PREFIXES + QUERY)
    found: dict[str, set[str]] = {seen: set() for seen in expected}
    for line in subprocess.check_output([BINARY, "query", "q.rq", "--data", "lanes.ttl", "--stream",
                                         "urn:sumo:s=s.trig"], cwd=folder).splitlines():
        for row in json.loads(line)["results"]["bindings"]:
            found[row["seen"]["value"]].add(row["lane"]["value"])
    # The ways across a junction, whose names start with a colon, cross each other and meet roads.
    roads = {seen: {lane for lane in lanes if "::" not in lane} for seen, lanes in found.items()}
    wrong = [seen for seen, lane in expected.items()
             if lane not in found[seen] or ("::" not in lane and roads[seen] != {lane})]
    print(f"{len(expected) - len(wrong)} of {len(expected)} positions are on SUMO's lane")
    raise SystemExit(bool(wrong))


with tempfile.TemporaryDirectory() as scratch:
    simulate(Path(scratch))
    compare(Path(scratch))
