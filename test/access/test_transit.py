"""The transit example finds what its simulator planted."""

import json
from collections import Counter
from datetime import datetime

from support.program import ROOT, json_lines, wait_for, wesp

EXAMPLE, T = ROOT / "examples/transit", "http://example.org/transit/"
STOPS = ["Harbour", "Market", "Museum", "Park", "Station", "University"]
END = "2020-01-01T10:04:00Z"


def test_trips_counts_and_alerts(start_node, web):
    config = (EXAMPLE / "wesp.yaml").read_text().replace(
        "# webhook: https://safety.example.org", "webhook: " + web.url)
    web.routes["/alerts"] = 204
    node = start_node(config + "  ops: {token: ops, admin: true}\n", {
        path.name: path.read_text() for path in EXAMPLE.iterdir() if path.name != "wesp.yaml"})
    node.http.headers["Authorization"] = "Bearer ops"
    raw = {name: wesp("simulate", name, "--period", "4min", "--until", END).stdout
           for name in ("taps", "doors", "driving")}
    for name, text in raw.items():
        node.post(f"/streams/{name}?until={END}", text)
    node.post("/streams/taps", '{"time": "%s", "bus": 1, "way": "on", "card": "?"}' % END,
              status=422)

    def rows(name, **options):
        wait_for(lambda: node.get(f"/streams/{name}").json().get("node:watermark", "") >= END[:19])
        return [{"at": element["prov:generatedAtTime"], **{
            key.replace("#", "/").rpartition("/")[2]: value for key, value in row.items()}}
            for element in json_lines(node.get(f"/streams/{name}/elements", **options).text)
            for row in element["@graph"]]

    taps = json_lines(raw["taps"])
    boarded = {tap["card"] for tap in taps if tap["way"] == "on"}
    planted = Counter(
        (f"{T}bus{tap['bus']}", STOPS[STOPS.index(tap["stop"]) - int(tap["card"][-1])], tap["stop"])
        for tap in taps if tap["way"] == "off" and tap["card"] in boarded)
    for name in ("card-trips", "camera-trips"):
        assert Counter(
            (r["bus"]["@id"], r["origin"], r["destination"]) for r in rows(name)) == planted
    assert sum(r["trips"]
               for r in rows("matrix") if r["at"][:19] == END[:19]) == planted.total() > 300
    assert sum(r["on"] for r in rows("passengers") if r["at"][:19] == END[:19]) == sum(
        tap["way"] == "on" and tap["time"] > "2020-01-01T10:03:00.000Z" for tap in taps)

    # A bus's manner at each crossing is (crossing + bus - 1) % 4, of which 2 and 3 offend.
    start = int(datetime.fromisoformat(END).timestamp()) // 20 - 12
    offences = {2: "did not give way", 3: "sped at a crossing"}
    assert sorted(
        (int(datetime.fromisoformat(r["at"]).timestamp()) // 20, r["bus"]["@id"], r["offence"])
        for r in rows("alerts")) == [(crossing, f"{T}bus{bus}", offences[manner])
                                     for crossing in range(start, start + 12)
                                     for bus in range(1, 7)
                                     if (manner := (crossing + bus - 1) % 4) in offences]
    wait_for(lambda: len(web.requests) == len(node.elements("alerts")))

    for depot, buses in [("north", "135"), ("south", "246")]:
        seen = rows("taps", headers={"Authorization": f"Bearer {depot}-demo"})
        assert {row["bus"]["@id"][-1] for row in seen} == set(buses), json.dumps(seen[0])
