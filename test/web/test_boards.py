"""Saved boards, in a browser."""

import json

from support.elements import CONTEXT, EX, stamp
from support.program import Node, wait_for

GEO = "http://www.opengis.net/ont/geosparql#"

LANES = f"""@prefix : <{EX}> . @prefix geo: <{GEO}> .
:lane geo:asWKT "LINESTRING(4.000 52.000, 4.002 52.001)"^^geo:wktLiteral .
:signal geo:asWKT "POINT(4.001 52.0005)"^^geo:wktLiteral ."""

BOARDS = f"""
town:
  panels:
    - kind: map
      wide: true
      layers:
        - query: "SELECT ?subject ?shape {{ ?subject <{GEO}asWKT> ?shape }}"
          stream: in
          colour: phase
          colours: {{stop: "#f00", go: "#0f0"}}
        - {{stream: in, colour: speed, label: subject, expire: 1min}}
    - {{kind: table, title: Cars, stream: in, where: {{type: Car}}, columns: [subject, speed]}}
    - {{kind: matrix, title: Trips, stream: trips, from: origin, to: destination, value: trips,
       keep: report}}
"""


def element(seconds, *nodes):
    return json.dumps({"@context": CONTEXT, "prov:generatedAtTime": stamp(seconds),
                       "@graph": nodes}) + "\n"


def car(name, speed, longitude):
    point = json.dumps({"type": "Point", "coordinates": [longitude, 52.0002]})
    return {"@id": EX + name, "@type": "Car", "speed": speed, GEO + "hasGeometry": {
        GEO + "asGeoJSON": {"@value": point, "@type": GEO + "geoJSONLiteral"}}}


def trips(origin, destination, count):
    return {"origin": {"@id": EX + origin}, "destination": {"@id": EX + destination},
            "trips": count}


def has_colour(browser, colour):
    """Whether the map has a pixel that is nearly this colour."""
    return browser.run("""
        const canvas = document.querySelector('.map canvas');
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
        copy.drawImage(canvas, 0, 0);
        const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
        for (let i = 0; i < data.length; i += 4)
          if (data[i + 3] && arguments[0].every((part, j) => Math.abs(data[i + j] - part) < 8))
            return true;""", colour)


def test_a_map_a_table_and_a_matrix_follow_their_streams(browser, start_node):
    node = start_node("{boards: b.yaml, graphs: {lanes: {file: l.ttl}}, streams: {in: , trips: }}",
                      {"b.yaml": BOARDS, "l.ttl": LANES})
    node.post("/streams/in", element(0, car("car1", 10, 4.0001), car("car2", 30, 4.0015),
                                     {"@id": EX + "signal", "phase": "stop"}))
    node.post("/streams/trips", element(0, trips("A", "B", 3), trips("B", "A", 5)))
    browser.open(node, "board/town")
    browser.expect(".map + .legend", "phasestopspeed10304 on the map")
    wait_for(lambda: has_colour(browser, [255, 0, 0]))
    wait_for(lambda: browser.texts(".matrix td") == ["", "3", "5", ""])
    wait_for(lambda: browser.texts("[aria-label=Cars] td") == ["car1", "10", "car2", "30"])

    node.post("/streams/in", element(120, car("car1", 20, 4.0005),
                                     {"@id": EX + "signal", "phase": "go"}))
    node.post("/streams/trips", element(60, trips("A", "C", 7)))
    browser.expect(".map + .legend", "3 on the map")
    wait_for(lambda: has_colour(browser, [0, 255, 0]) and not has_colour(browser, [255, 0, 0]))
    assert browser.texts(".leaflet-tooltip") == ["car1"]
    wait_for(lambda: browser.texts(".matrix :is(th[scope], td)") == ["C", "A", "7"])
    wait_for(lambda: browser.texts("[aria-label=Cars] td") == ["car1", "20", "car2", "30"])

    browser.open(node, "stream/in")
    browser.expect(".map + .legend", "2 on the map")
    browser.expect(".plot + .legend", "car1 20car2 30")


def test_geometries(browser, node):
    ring = [[0, 0], [1, 0], [1, 1], [0, 0]]
    point = {"type": "Point", "coordinates": [4, 52]}
    cases = {
        "point z (4 52 7)": {"type": "Point", "coordinates": [4, 52, 7]},
        "<http://www.opengis.net/def/crs/EPSG/0/4326> POINT(52 4)": point,
        "MULTIPOINT((4 52), (5 53))": {"type": "MultiPoint", "coordinates": [[4, 52], [5, 53]]},
        "MULTIPOLYGON(((0 0,1 0,1 1,0 0)))": {"type": "MultiPolygon", "coordinates": [[ring]]},
        "GEOMETRYCOLLECTION(POINT(4 52))": {"type": "GeometryCollection", "geometries": [point]},
        "<http://www.opengis.net/def/crs/EPSG/0/28992> POINT(4 52)": None,
        **dict.fromkeys(["", "POINT EMPTY", "POINT(4", "POINT(4 520)", "POLYGON(0 0)", "{}"]),
    }
    browser.open(node)
    assert browser.run("return import('./dashboard/geometry.js')"
                       ".then(module => arguments[0].map(module.readGeometry))",
                       list(cases)) == list(cases.values())


def test_the_weather_demo_has_six_plots_in_either_theme_and_on_a_phone(browser, tmp_path, running):
    running.append(Node(tmp_path / "demo", "demo"))
    browser.open(running[-1])
    wait_for(lambda: ["WS0" in each for each in browser.texts(".legend")] == [True] * 6, 60)
    assert browser.texts("h3") == ["PM10 µg/m³", "PM2.5 µg/m³", "Noise", "Humidex", "Rain mm",
                                   "Wind"]
    wait_for(lambda: len(browser.texts(".box")) == 6 and len(browser.texts(".edges path")) == 5)
    assert not any("sampled" in each for each in browser.texts(".sources"))

    background = "return getComputedStyle(document.body).backgroundColor"
    before = browser.run(background)
    browser.find("#theme").click()
    assert browser.run(background) != before
    browser.resize(360, 740)
    wait_for(lambda: browser.run("return document.documentElement.scrollWidth") <= 360)


def test_the_air_demo_colours_its_districts(browser, tmp_path, running):
    running.append(Node(tmp_path / "demo", "demo", "air"))
    browser.open(running[-1], "board/air")
    browser.expect(".map + .legend", "meanPM1015453 on the map")
    browser.expect(".plot + .legend", "harbour")
    browser.expect("td", "High PM10 in the harbour")


def test_the_junction_demo_shows_its_map_and_offenders(browser, tmp_path, running):
    running.append(Node(tmp_path / "demo", "demo", "ldm"))
    browser.open(running[-1], "board/junction")
    browser.expect(".map + .legend", "on the map")
    browser.expect("td", "00009")  # the end of a wrong-way driver's id


def test_a_mark_follows_what_it_marks(browser, start_node):
    node = start_node("{boards: b.yaml, streams: {in: , alerts: }}", {"b.yaml": """
        b: {panels: [{kind: map, layers: [{stream: in}, {stream: alerts, key: car, mark: fast}]}]}
        """})
    node.post("/streams/in", element(0, car("car1", 10, 4.0001), car("car2", 30, 4.0015)))
    node.post("/streams/alerts", element(0, *({"car": {"@id": EX + n}} for n in ("car2", "gone"))))
    browser.open(node, "board/b")
    wait_for(lambda: browser.texts(".leaflet-tooltip") == ["fast"])
    browser.expect(".map + .legend", "2 on the map")
    before = browser.find(".leaflet-tooltip").rect["x"]
    node.post("/streams/in", element(1, car("car2", 30, 4.0005)))
    wait_for(lambda: browser.find(".leaflet-tooltip").rect["x"] < before - 20)


def test_the_transit_demo_shows_its_matrix_to_anyone(browser, tmp_path, running):
    running.append(Node(tmp_path / "demo", "demo", "transit"))
    browser.open(running[-1], "board/transit")
    browser.expect("th", "University")
    browser.expect("td", "did not give way")
    browser.open(running[-1])
    browser.expect(".box[data-state=idle] .remark", "not yours to read")
