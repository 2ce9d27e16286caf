"""GeoSPARQL's functions and the aggregates of positions."""

import json
import random

import pytest
from shapely import wkt
from shapely.geometry import LineString, MultiPoint, Point, box, mapping

from support.elements import EX, PREFIXES, by_time, rows_of, stamp, windowed
from support.program import json_lines, wesp

GEO = """PREFIX geo: <http://www.opengis.net/ont/geosparql#>
    PREFIX geof: <http://www.opengis.net/def/function/geosparql/>
    PREFIX uom: <http://www.opengis.net/def/uom/OGC/1.0/> """
RELATIONS = "equals disjoint intersects touches crosses within contains overlaps".split()


def literal(text):
    return f"'{text}'^^geo:wktLiteral"


def random_shapes(seed):
    rng = random.Random(seed)
    while True:
        a, b, c = ((rng.randrange(5), rng.randrange(5)) for _ in range(3))
        shape = rng.choice([Point(a), LineString([a, b, c]), MultiPoint([a, b, c]).convex_hull,
                            box(*a, a[0] + 1 + b[0], a[1] + 1), MultiPoint([a, b])])
        if shape.is_valid:
            yield shape


@pytest.mark.parametrize("seed", range(3))
def test_relations_agree_with_shapely(seed, run, write):
    shapes = [shape for shape, _ in zip(random_shapes(seed), range(40))]
    data = write("d.ttl", PREFIXES + GEO + "".join(
        f":s{n} :n {n} ; :at " + (literal(shape.wkt) if n % 2 else
                                  f"'{json.dumps(mapping(shape))}'^^geo:geoJSONLiteral") + " ."
        for n, shape in enumerate(shapes)))
    tests = {f"geof:sf{name.title()}(?a, ?b)": lambda a, b, name=name: getattr(a, name)(b)
             for name in RELATIONS}
    tests["geof:relate(?a, ?b, 'T*T******')"] = lambda a, b: a.relate_pattern(b, "T*T******")
    tests["geof:sfEquals(geof:convexHull(?a), ?b)"] = lambda a, b: a.convex_hull.equals(b)
    for condition, expected in tests.items():
        text = GEO + f"SELECT ?i ?j {{ [] :n ?i ; :at ?a . [] :n ?j ; :at ?b FILTER({condition}) }}"
        rows = rows_of(json.loads(run(text, "", "--data", data).stdout))
        assert sorted((row["i"], row["j"]) for row in rows) == [
            (i, j) for i, a in enumerate(shapes) for j, b in enumerate(shapes) if expected(a, b)]


def value_of(run, expression):
    [row] = rows_of(json.loads(run(GEO + f"SELECT ({expression} AS ?v) {{}}").stdout))
    return row.get("v")


@pytest.mark.parametrize("a, b, metres", [
    ("POINT(0 0)", "POINT(1 0)", 111319.49), ("POINT(0 0)", "POINT (0 1)", 110574.39),
    ("POINT(179.5 0)", "POINT(-179.5 0)", 111319.49), ("POINT(0 0)", "POINT(0 90)", 10001965.7),
    ("<http://www.opengis.net/def/crs/EPSG/0/4326> POINT(60 10)", "POINT(10.001 60)", 55.80),
    ("POINT(10.001 60)", "LINESTRING(10 59, 10 61)", 55.80),
])
def test_distances_are_those_of_the_ellipsoid(a, b, metres, run):
    found = value_of(run, f"geof:distance({literal(a)}, {literal(b)}, uom:metre)")
    assert found == pytest.approx(metres, rel=1e-4)


def test_a_buffer_and_next_to_are_in_metres(run):
    centre, near = literal("POINT(10 60)"), literal("POINT(10.001 60)")
    assert [value_of(run, f"geof:sfContains(geof:buffer({centre}, {radius}, uom:metre), {near})")
            for radius in (55, 56.5)] == ["false", "true"]
    assert [value_of(run, f"<urn:wesp:node:nextTo>({centre}, {other}, {gap})")
            for other, gap in [(near, 55), (near, 56), (centre, 56)]] == ["false", "true", "false"]


@pytest.mark.parametrize("text", [
    "POINT(1)", "POLYGON((0 0, 1 1, 1 0, 0 1, 0 0))", "POINT(1 2) x", "POINT(NaN 1)",
    "POINT(1e300 0)", "LINESTRING(0 0, 1e300 0)",
    "<urn:other> POINT(1 2)", "GEOMETRYCOLLECTION(" * 5000,
], ids=lambda text: text[:20])
def test_an_invalid_geometry_is_an_error_and_is_counted(text, run):
    done = run(GEO +
               f"SELECT (geof:sfIntersects({literal(text)}, {literal('POINT(1 2)')}) AS ?v) {{}}")
    assert rows_of(json.loads(done.stdout)) == [{}] and "errors: 1" in done.stderr


def stream_of(write, elements):
    text = PREFIXES + GEO + "".join(
        f':e{n} {{ {triples} }} :e{n} prov:generatedAtTime "{stamp(seconds)}" .\n'
        for n, (seconds, triples) in enumerate(elements))
    return "--stream", f"{EX}s={write('s.trig', text)}"


def test_a_spatial_join_of_two_sliding_sides_equals_the_cross_product(run, write):
    rng = random.Random(1)
    stream = stream_of(write, [(n / 10, f":o{n} :{'ab'[n % 2]} " + literal(
        f"POINT({rng.random() / 100} {60 + rng.random() / 100})")) for n in range(200)])
    queries = [
        GEO + windowed("?x ?y", "RANGE PT3S STEP PT1S",
                       f"?x :a ?a . ?y :b ?b FILTER({plus}geof:metricDistance(?a, ?b) < 150)")
        for plus in ("", "0 + ")]
    indexed, crossed = (by_time(json_lines(run(text, "", *stream).stdout)) for text in queries)
    assert indexed == crossed and len(indexed) > 15
    assert ["spatial index" in wesp("explain", write("q.rq", PREFIXES + text)).stdout
            for text in queries] == [True, False]


@pytest.mark.parametrize("by", ["", "; BY ?t"])
def test_aggregates_of_positions(by, run, write):
    route = [(4, "0.002 0.001"), (1, "0 0"), (3, "0.002 0"), (2, "0.001 0.000001"),
             (2.5, "0.002 0")]
    stream = stream_of(write,
                       [(t, f'[] :at {literal(f"POINT({xy})")} ; :t "{stamp(t)}"^^xsd:dateTime')
                        for t, xy in route])
    text = windowed(
        f"""(POINT(?p {by}) AS ?point) (LINE(?p {by}) AS ?line) (POLYGON(?p {by}) AS ?hull)
        (LINE_ANGLE(?p {by}) AS ?turn) (TRAJECTORY(?p {by} ; AHEAD PT2S) AS ?ahead)""",
        "RANGE PT5S STEP PT5S", "[] :at ?p ; :t ?t")
    [(_, [row])] = by_time(json_lines(run(text, "", *stream).stdout))
    line = "LINESTRING(0 0, 0.001 0.000001, 0.002 0, 0.002 0.001"
    assert (row["point"], row["line"], row["turn"]) == ("POINT(0.002 0.001)", line + ")", -90)
    assert row["ahead"] == line + ", 0.002 0.003)"
    assert wkt.loads(row["hull"]).equals(wkt.loads("POLYGON((0 0, 0.002 0, 0.002 0.001, 0 0))"))


def test_a_huge_result_is_an_error_and_an_altitude_is_ignored(run):
    assert value_of(run, f"geof:buffer({literal('POINT(0 0)')}, 1e150, uom:metre)") is None
    assert value_of(run, f"geof:buffer({literal('POINT(0 90)')}, 1e8, uom:metre)") is None
    line = '{"type": "LineString", "coordinates": [[1, 2, 3], [3,2,-5.5]]}'
    assert value_of(run, f"geof:centroid('{line}'^^geo:geoJSONLiteral)") == "POINT (2 2)"
