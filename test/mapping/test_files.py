"""CSV and JSON as people save them, expressions, and suggested mappings."""

import gzip
import json
from pathlib import Path

import pytest

from support.elements import EX, by_time, stamp
from support.mappings import VALUE, mapping, records_in
from support.program import json_lines, shared, wesp

CLEAN = "time,sensor,value\n2020-01-01T00:00:01Z,ø 1,1.5\n2020-01-01T00:00:02Z,b/2,1234.25\n"
EXPECTED = [(stamp(1), "ø%201", "1.5"), (stamp(2), "b%2F2", "1234.25")]
ROWS = [dict(zip(["time", "sensor", "value"], line.split(","))) for line in CLEAN.splitlines()[1:]]


def timed(form):
    return CLEAN.replace("2020-01-01T00:00:0", form[0]).replace("Z", form[1])


@pytest.fixture
def lift(write):
    def run(content, *options, text=mapping(), status=0):
        done = wesp("map", write("m.ttl", text), write("in", content), "--format", "jsonld",
                    *options, status=status)
        assert not (status and done.stdout)
        return done.stderr if status else records_in(json_lines(done.stdout))
    return run


FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted": CLEAN.replace("1234.25", '"1,234.25"').replace("1.5",
                                                             '"1,5"').replace("ø 1", '"ø 1"'),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mac": CLEAN.replace("\n", "\r").strip(),
    "notes": CLEAN.replace("value\n", "value,note\n").replace("1.5\n", "1.5\r").replace(
        ".25", '.25,"one\ntwo,2\n\nthree"'),
    "header": CLEAN.replace("time,sensor,value", " TIME , Sen sor,Value,"),
    "title": "[export] of sensor values, by time\n\nsep=,\n" + CLEAN,
    "gaps": CLEAN.replace("\n", "\n,,\n\n"),
    "joined": "".join(CLEAN.splitlines(True)[n] for n in (0, 1, 0, 2)),
    "space": timed(["2020-01-01 00:00:0", ""]),
    "zone": timed(["2020-01-01T01:00:0", "+01:00"]),
    "seconds": timed(["157783680", ""]),
    "milliseconds": timed(["157783680", "000"]),
    "german": timed(["01.01.2020 00:00:0", ""]),
    "american": timed(["1/1/2020 12:00:0", " AM"]),
    "array": json.dumps(ROWS, indent=1),
    "lines": "\n".join(json.dumps({**row, "value": float(row["value"])}) for row in ROWS),
    "gzip": gzip.compress(CLEAN.encode()), }


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_elements(name, lift):
    assert lift(FORMS[name]) == EXPECTED


@pytest.mark.parametrize("content, option, value, first", [
    (timed(["03/04/2020 00:00:0", ""]), "--date-order", "dmy", "2020-04-03T00:00:01.000Z"),
    (timed(["03/04/2020 00:00:0", ""]), "--date-order", "mdy", "2020-03-04T00:00:01.000Z"),
    (CLEAN.replace("1.5", '"1,500"'), "--decimal-mark", ".", "1500"),
    (CLEAN.replace("1.5", '"1,500"').replace(".", ""), "--decimal-mark", ",", "1.500"),
    (FORMS["semicolons"].replace("1,5", "1.500"), "--decimal-mark", ",", "1500"),
    (CLEAN.encode("cp1252"), "--encoding", "windows-1252", "ø%201"),
    (CLEAN.encode("utf-16"), "--encoding", "UTF-16", "ø%201"),
], ids=range(7))
def test_what_is_ambiguous_names_the_option_that_settles_it(content, option, value, first, lift):
    assert option in lift(content, status=1)
    assert first in lift(content, option, value)[0]


@pytest.mark.parametrize("content, message", [
    (CLEAN.replace("value", "level"), "no column 'value'; the columns are: time, sensor, level"),
    (CLEAN.replace("1.5", "1,5"), "line 2: the row has 4 cells"),
    (CLEAN.replace("1.5", "n/a"), "line 2: value: 'n/a' is not a valid xsd:decimal"),
    (CLEAN.replace("b/2", '"b'), "line 3: a quote in this row is not closed"),
    (CLEAN + "Total,,1235.75\n", "line 4: 'Total' is not a possible time"),
    ('{"sensor": "a", "value": 1}', "no 'time'; its fields are: sensor, value"),
    (FORMS["array"][:-1], "ends before"),
], ids=range(7))
def test_bad_records(content, message, lift):
    assert message in lift(content, status=1)


def test_expressions_compute_and_filter(lift):
    more = 'node:timestamp [ rml:reference "time" ] ; node:filter "?Value < 100" ;'
    text = mapping('rml:reference "value" ; node:expression "?value * 1.8 + 32"', more)
    assert lift(FORMS["semicolons"], text=text) == [(stamp(1), "ø%201", "34.7")]
    assert "nearest known is 'ROUND'" in lift(CLEAN, text=mapping('node:expression "RUND(1)"'),
                                              status=1)


@pytest.mark.parametrize("falsehood", ["0.0", "0e0", "'NaN'^^xsd:double", "''", "?value * 0"])
def test_a_filter_has_the_truth_that_sparql_gives_it(falsehood, lift):
    more = f"""node:timestamp [ rml:reference "time" ] ;
        node:filter "IF(?value < 2, 0.5, {falsehood})" ;"""
    assert lift(CLEAN, text=mapping(more=more)) == EXPECTED[:1]


MANY = 'rml:template "{n[*]}.{n[*]}"'
KEY = 'rml:joinCondition [ rml:child "n[*]" ; rml:parent "n[*]" ] ;'


@pytest.mark.parametrize("value, more", [
    ('rml:reference "$..*..*..*..*..*..*..*..*..none"', ""),
    ('rml:template "{n[*]}{n[*]}{n[*]}{n[*]}{n[*]}{none}"', ""),
    ("rml:parentTriplesMap :readings ;" + KEY * 5, ""),
    (VALUE, f"rml:predicateObjectMap [ rml:predicateMap [ {MANY} ] ; rml:objectMap [ {MANY} ] ] ;"),
], ids=["path", "template", "join", "triples"])
def test_a_small_record_cannot_be_multiplied_without_end(value, more, lift):
    record = f'{{"n": {list(range(100))}, "deep": {"[" * 100}{"]" * 100}}}'
    assert "too much of one record" in lift(record, text=mapping(value, more), status=1)


def test_nulls_zones_and_nested_readings(lift):
    source = 'rml:source [ rml:null "n/a" ] ; rml:iterator "$.all[?(@.value != 0)]"'
    text = mapping(more='node:timestamp [ rml:reference "^.time" ] ; node:timezone "+01:00" ;',
                   source=source)
    readings = [{"sensor": "a", "value": value} for value in (1, 0, "n/a")]
    assert lift(json.dumps({"time": "2020-01-01 01:00", "all": readings}), text=text) == [
        (stamp(0), "a", "1"), (stamp(0), "a", None)]


def test_a_mistyped_property_is_refused(lift):
    text = mapping(VALUE.replace("datatype", "dataType"))
    assert "the nearest known is 'datatype'" in lift(CLEAN, text=text, status=1)


@pytest.mark.parametrize("more, message", [
    ("rml:predicateObjectMap [ rml:predicate [] ; rml:object 1 ] ;", "not a blank node"),
    ("rml:predicateObjectMap [ rml:predicateMap [ rml:termType rml:BlankNode ] ; rml:object 1 ] ;",
     "cannot have the term type"),
    ("rml:predicateObjectMap [ rml:predicate :p ; rml:objectMap [ node:expression '<a>' ] ] ;",
     "expected a valid IRI"),
    ('rml:baseIRI "here/" ;', "not an absolute IRI"),
    ('rml:predicateObjectMap [ rml:predicate :p ; rml:objectMap [ rml:template "t" ; '
     'rml:reference "value" ] ] ;', "needs one of a constant"),
], ids=range(5))
def test_a_mapping_that_would_not_give_rdf_is_refused(more, message, lift):
    assert message in lift(CLEAN, text=mapping(more=more), status=1)


def test_standard_rml_can_name_the_timestamp(write):
    text = mapping(more="""rml:predicateObjectMap [ rml:objectMap [ rml:reference "time" ] ;
        rml:predicate <http://www.w3.org/ns/prov#generatedAtTime> ] ;""")
    done = wesp("map", write("m.ttl", text), "-", "--format", "jsonld", stdin=FORMS["seconds"])
    assert records_in(json_lines(done.stdout)) == EXPECTED


@pytest.mark.parametrize("query", ["jams", "mean-speed"])
def test_the_raw_aarhus_files_give_the_expected_reports(query, write):
    folder = shared("data/aarhus")
    raw = write("all.csv", b"".join(path.read_bytes() for path in folder.glob("traffic-*.csv")))
    done = wesp("query", folder / f"{query}.rq", "--data", folder / "roads.ttl", "--mapping",
                Path(__file__).with_name("aarhus.rml.ttl"), "--stream", f"{EX}traffic={raw}")
    expected = gzip.decompress((folder / f"{query}.expected.jsonl.gz").read_bytes()).decode()
    assert by_time(json_lines(done.stdout)) == by_time(json_lines(expected))


@pytest.mark.parametrize("name", ["day", "night"])
def test_envirostream_csv_and_json_are_one_stream(name, write):
    table, array = (shared(f"data/envirostream/{name}.{ending}") for ending in ("csv", "json"))
    suggested = write("m.ttl", wesp("map", "--suggest", table).stdout)
    streams = [wesp("map", suggested, path, "--format", "jsonld").stdout for path in (table, array)]
    assert streams[0] == streams[1]
    assert streams[0].count("\n") == sum(len(r["data"]) for r in json.loads(array.read_text()))
    assert f"{EX}sensor/Weather%20Station%20WS01" in streams[0] and "property/PM10" in streams[0]


def test_a_suggested_mapping_keeps_equal_values_apart(write, run):
    sample = write("s.csv", "Report\n\nStation ID;Date;Temp (°C);Note\n"
                   + "".join(f"7;01.01.2020 00:00:0{n};2,5;x\n" for n in (1, 2, 3)))
    suggested = write("m.ttl", wesp("map", "--suggest", sample).stdout)
    done = run("""PREFIX sosa: <http://www.w3.org/ns/sosa/> SELECT ?s (SUM(?v) AS ?n)
        FROM NAMED WINDOW :w ON :s [RANGE PT5S STEP PT5S]
        { WINDOW :w { ?o sosa:madeBySensor ?s ; sosa:hasSimpleResult ?v } } GROUP BY ?s""", "",
               "--stream", f"{EX}s={sample}", "--mapping", suggested)
    assert by_time(json_lines(done.stdout)) == [(stamp(5), [{"s": EX + "sensor/7", "n": 7.5}])]
