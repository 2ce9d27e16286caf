"""Elements in each syntax, as people save them and as they go wrong."""

import gzip
import json

import pytest
from pyld import jsonld

from support.elements import CONTEXT, EX, PREFIXES, XSD, by_time, reading, stamp, windowed
from support.program import json_lines, wesp
from support.results import bag, quads

LINES = [reading(n, n, n * 10) for n in (1, 2, 3)]
DOCUMENTS = [json.loads(line) for line in LINES]
SUMS = [(stamp(2), [{"n": 30}]), (stamp(4), [{"n": 30}])]
TIME = "<http://www.w3.org/ns/prov#generatedAtTime>"


def graph(n):
    return f"<{EX}e{n}> {{ <{EX}o{n}> <{EX}sensor> <{EX}a> ; <{EX}value> {n * 10} }}\n"


def time(n):
    return f'<{EX}e{n}> {TIME} "{stamp(n)}" .\n'


def nquads(n):
    return [f"<{EX}o{n}> <{EX}sensor> <{EX}a> <{EX}e{n}> .\n", time(n),
            f'<{EX}o{n}> <{EX}value> "{n * 10}"^^<{XSD}integer> <{EX}e{n}> .\n']


@pytest.fixture
def sums(run, write):
    def of(name, content, *options, status=0):
        done = run(windowed("(SUM(?v) AS ?n)", "RANGE PT2S STEP PT2S"), "", "--stream",
                   f"{EX}s={write(name, content)}", *options, status=status)
        assert not (status and done.stdout)
        return done.stderr if status else by_time(json_lines(done.stdout))
    return of


FILES = {
    "lines.jsonl": "".join(LINES),
    "windows.jsonl": "\ufeff" + "\r\n\r\n".join(line.strip() for line in LINES),
    "indented.jsonl": "".join(json.dumps(document, indent=2) for document in DOCUMENTS),
    "array.json": json.dumps(DOCUMENTS),
    "one.jsonld": json.dumps({"@context": CONTEXT, "@graph": DOCUMENTS}),
    "expanded.jsonld": json.dumps(jsonld.expand(DOCUMENTS)),
    "repeats.jsonl": "".join(LINES[::-1] + LINES),
    "lines.jsonl.gz": gzip.compress("".join(LINES).encode()),
    "time-first.trig": "".join(time(n) + graph(n) for n in (1, 2, 3)),
    "time-last.trig": "".join(map(graph, (1, 2, 3))) + "".join(map(time, (1, 2, 3))),
    "quads.nq": "".join(line for n in (1, 2, 3) for line in nquads(n)),
    "scattered.nq": "".join(sorted(line for n in (1, 2, 3) for line in nquads(n))),
    "no-extension": "".join(line for n in (1, 2, 3) for line in nquads(n)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_is_the_same_stream(name, sums):
    assert sums(name, FILES[name]) == SUMS


@pytest.mark.parametrize("text, options", [
    ("2020-01-01 00:00:0{}", []), ("2020-01-01T02:00:0{}+02", []),
    ("2020-01-01T01:00:0{}", ["--timezone", "Europe/Rome"]),
])
def test_timestamps_as_devices_write_them(text, options, sums):
    lines = [line.replace(stamp(n), text.format(n)) for n, line in enumerate(LINES, 1)]
    assert sums("s.jsonl", "".join(lines), *options) == SUMS


def test_another_predicate_can_hold_the_time(sums):
    text = "".join(LINES).replace("prov:generatedAtTime", "at")
    assert "--timestamp" in sums("s.jsonl", text, status=1)
    assert sums("s.jsonl", text, "--timestamp", EX + "at") == SUMS


BAD = {
    "malformed.jsonl": (LINES[0] + LINES[1].replace('",', '"', 1), "line 2, column 47: expected"),
    "truncated.jsonl": (LINES[0] + LINES[1][:90], "line 2, column 91: the input ends"),
    "nested.jsonl": (LINES[0] + '{"a":' * 100000, "line 2, column 641: the JSON is nested"),
    "date.jsonl": (LINES[0] + LINES[1].replace("01-01", "02-30"), "line 2: '2020-02-30T"),
    "plain.jsonl": (LINES[0] + '{"value": 3}', "no @context defines the key 'value'"),
    "iri.jsonl": (LINES[0].replace("o1", "o 1"), f"'{EX}o 1' is not a valid absolute IRI"),
    "latin.jsonl": (LINES[0].replace("o1", "ø").encode("latin-1"), "not UTF-8"),
    "wide.jsonl": (LINES[0].encode("utf-16"), "not UTF-8"),
    "large.jsonl": (reading(1, 1, "x" * 2 ** 24), "limit of 16 MiB"),
    "cut.jsonl.gz": (FILES["lines.jsonl.gz"][:-12], "cut.jsonl.gz"),
    "truncated.trig": (time(1) + graph(1)[:-4], "line 2"),
    "nested.trig": ("<a:s> <a:p> " + "[ <a:p> " * 30000, "limit of 128 levels"),
    "nul.trig": (time(1) + '<a:s> <a:p> "a\0b" .', "line 2, column 15: a NUL"),
    "prefix.trig": (time(1) + "<a:g> { ex:s <a:p> 1 }", "line 2, column 9: 'ex:s' has a prefix"),
    "garbage.nq": (time(1) + "what is this\n" + time(2), "line 2"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_names_its_cause_and_prints_nothing(name, sums):
    content, message = BAD[name]
    assert message in sums(name, content, status=1)


def test_a_disordered_file_leaves_no_trace_of_its_first_run(write, background):
    lines = [reading(n, n) for n in range(9000)]
    query = write("q.rq", PREFIXES + windowed("*", "RANGE PT1S STEP PT1S"))
    outputs = [background("query", query, f"--stream={EX}s={write(name, ''.join(order))}").finish()
               for name, order in [("a.jsonl", lines), ("b.jsonl", lines[1:] + lines[:1])]]
    assert outputs[0].count("\n") == 9000 and outputs[1] == outputs[0]


def test_traps_in_turtle(write):
    text = "@base <http://e/g/> . _:b1 <../p> 1.\n_:B1 <x/../p> 2.0, [] ."
    assert bag(quads(data=wesp("convert", write("t.ttl", text)).stdout, format="nquads")) == bag(
        quads(format="nquads", data=f'_:a <http://e/p> "1"^^<{XSD}integer> .\n_:b <http://e/g/p> '
                                    f'"2.0"^^<{XSD}decimal> .\n_:b <http://e/g/p> _:c .\n'))


def test_a_carriage_return_ends_a_comment():
    text = "# it's one\r<a:s> <a:p> <a:1> . # two\r<a:s> <a:p> <a:2> .\r"
    assert wesp("convert", "-", stdin=text).stdout == "<a:s> <a:p> <a:1> .\n<a:s> <a:p> <a:2> .\n"


@pytest.mark.parametrize("syntax", ["jsonld", "trig", "nquads"])
def test_terms_survive_each_syntax(syntax, write):
    objects = [f'"01"^^<{XSD}integer>', f'"1.50e0"^^<{XSD}double>', f'"1"^^<{XSD}boolean>', "_:b",
               f'"12345678901234567890123"^^<{XSD}integer>', '"é\\"\\\\\\n\\u0001😀"@fr-CA', '""']
    text = "".join(f"_:a <{EX}p> {term} <{EX}g> .\n" for term in objects)
    text += f"_:a <{EX}p#two#fragments> _:a <{EX}g> .\n"
    there = wesp("convert", write("in.nq", text), "--format", syntax).stdout
    back = wesp("convert", "-", stdin=there).stdout
    assert bag(quads(data=back, format="nquads")) == bag(quads(data=text, format="nquads"))


def test_rdfxml_reads_no_other_file(write):
    secret = write("secret", "hidden")
    text = f"""<!DOCTYPE r [<!ENTITY x SYSTEM "file://{secret}">]>
        <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}">
        <r:Description r:about="{EX}a"><p>a&x;</p></r:Description></r:RDF>"""
    assert "hidden" not in wesp("convert", write("x.rdf", text), status=(0, 1)).stdout
