"""The grammar of Turtle, TriG and N-Quads: what rdflib makes of it, and what is refused."""

import random

import pytest
import requests

from support.program import wesp
from support.results import bag, quads

HEAD = "@prefix : <http://e/> . @base <http://e/a/b> .\n"
GOOD = [
    ":s a :C ; :p :o , :q ;; :r <c>, <../d>, <#e>, <> ; .",
    "prefix x: <c/> BaSe <d/> x:s <p> x: . @prefix x: <http://f/> . x:s :p :a.b, :1, :c:d, :%41 .",
    r":s :p :a\,b, :é·x, <http://e/\u00e9\U0001F600> .",
    ":s :p 1, -2, 1.5, -0.5, true, false .",
    r""":s :p "", 'a"b', "\t\n\\\"\u00e9", "x"@en-GB, "1"^^:t, "#" . # the end""",
    ":s :p '''a\n'b''c''', \"\"\"\"a\" \"\"\" .",
    "[] :p [], [ :q [ :r _:x ] ; :s _:x.y ] . [ :p 1 ] . [ :p 2 ] :q 3 .",
    ":s :p (), (1 (2) [ :q :r ]) . (:a) :p :o . () :p :o .",
    ":g { :s :p :o } GRAPH :h { :s :p 1 . [ :p 2 ] . } :empty {} _:g { :s :p 3 } :s :p 4 .",
    "graph [] { :s :p 1 } [] { :s :p 2 }",
]
BAD = [
    ("ttl", ":s :p :o :q .", "column 10: expected '.', not ':q'"),
    ("ttl", ":s :p .", "column 7: expected an object, not '.'"),
    ("ttl", ":s .", "expected a predicate"),
    ("ttl", "[] .", "expected a predicate"),
    ("ttl", ":s _:p :o .", "expected a predicate"),
    ("ttl", '"s" :p :o .', "expected a subject"),
    ("ttl", ":s :p - 1 .", "expected a number after the sign"),
    ("ttl", ":s :p TRUE .", "expected an object"),
    ("ttl", ":s :p ?o .", "expected an object"),
    ("ttl", ":s :p <a b> .", "column 7: this IRI is not closed"),
    ("ttl", r":s :p <\u0020> .", "a character that no IRI may have"),
    ("ttl", r':s :p "\ud800" .', "column 8: this is not a valid escape"),
    ("ttl", ':s :p "a\nb" .', "this string is not closed"),
    ("ttl", ':s :p "a"^^"b" .', "expected an IRI"),
    ("ttl", ':s :p "a"@e1 .', "this is not a language tag"),
    ("ttl", ":s :p [ :q :r .", "expected ',', ';' or ']'"),
    ("ttl", ":s :p (1", "the input ends in the middle"),
    ("ttl", "@prefix a:b <c> .", "expected a prefix and a colon"),
    ("ttl", "@prefix a: :c .", "expected an IRI in angle brackets"),
    ("trig", ":g { :h { :s :p :o } }", "expected ',', ';', '.' or '}'"),
    ("trig", "GRAPH { :s :p :o }", "expected a graph's name"),
    ("nq", "<a:s> a <a:o> .", "expected a predicate"),
    ("nq", "<a:s> <a:p> 1 .", "expected an object"),
    ("nq", "<a:s> <a:p> <o> .", "'o' is not a valid absolute IRI"),
    ("nq", "<a:s> <a:p> <a:o>, <a:q> .", "expected '.'"),
    ("nq", "<a:s> <a:p> <a:o> <a:g> <a:h> .", "expected '.'"),
]


@pytest.mark.parametrize("text", GOOD)
def test_it_means_what_rdflib_takes_it_to(text, write):
    ours = wesp("convert", write("t.trig", HEAD + text)).stdout
    assert bag(quads(data=ours, format="nquads")) == bag(quads(data=HEAD + text, format="trig"))


def test_a_number_keeps_its_spelling(write):
    numbers = {"+01": "integer", "-.50": "decimal", "1.e0": "double", "+.1E-2": "double"}
    ours = wesp("convert", write("t.ttl", f"{HEAD}:s :p {','.join(numbers)}.")).stdout
    assert [line.split()[2] for line in ours.splitlines()] == [
        f'"{text}"^^<http://www.w3.org/2001/XMLSchema#{kind}>' for text, kind in numbers.items()]


@pytest.mark.parametrize("ending, text, message", BAD)
def test_a_fault_is_named(ending, text, message, write):
    head = "\n" if ending == "nq" else HEAD
    refusal = wesp("convert", write(f"t.{ending}", head + text), status=1).stderr
    assert "line 2" in refusal and message in refusal


@pytest.mark.parametrize("syntax", ["jsonld", "trig", "nquads"])
def test_a_file_of_many_chunks_is_converted_whole_or_not_at_all(syntax, write):
    lines = [f'<a:s{n}> <a:p> "{"é" * (n % 90 if n != 2000 else 99_000)}" <a:g{n % 3}> .\n'
             for n in range(4000)]
    text = wesp("convert", write("in.nq", "".join(lines)), "--format", syntax).stdout
    assert sorted(wesp("convert", "-", stdin=text).stdout.splitlines(True)) == sorted(lines)
    refused = wesp("convert", "-", stdin=text + "oops\n", status=1)
    assert f"line {text.count(chr(10)) + 1}," in refused.stderr and not refused.stdout


# Tokens that are alike enough to take each other's place in a form that has been learnt.
RESOURCES = [
    ["<http://e/1>", "<http://e/22>", "<http://e/é>", r"<http://e/\u00e9>", "<h:>", "<1>", "<>"],
    ["<r1>", "<r2>", "<../r>", "<http://f/r>"],
    [":a1", ":a2", ":a.b", ":", r":a\,b", ":é", ":a:b", "x:a1"],
    ["_:b1", "_:b2", "_:b.c", "[]"]]
OBJECTS = RESOURCES + [
    ['"a1"', '"a2"', '""', '"é"', r'"a\"b"', "'a'", '"""a"b"""', '"""a\nb"""', '"a\tb"'],
    ['"a"@en', '"b"@en', '"b"@en-GB', '"1"^^:t', '"2"^^:t', '"2"^^x:t'],
    ["1", "22", "-3", "+4", "1.5", ".5", "-1e3", "true"]]
FORMS = ["{s} :p {o}.", "{s} :p {o},{p} ; x:q ({o} {p}) .", "{s} {{ {s} :p [ :q {o} ], {p} }}"]


@pytest.mark.parametrize("seed", range(3))
def test_a_statement_means_the_same_whatever_came_before(seed, write):
    chance, lines = random.Random(seed), [HEAD, "@prefix x: <http://x/> ."]
    for _ in range(150):
        form = chance.choice(FORMS)
        kinds = {"s": chance.choice(RESOURCES), "o": chance.choice(OBJECTS),
                 "p": chance.choice(OBJECTS)}
        for count in range(12):
            lines.append(form.format(**{place: chance.choice(tokens[:2 if count < 5 else None])
                                        for place, tokens in kinds.items()}))
            if chance.random() < 0.05:
                lines.append(chance.choice(["@prefix x: <http://x/> .", "@prefix x: <http://y/> .",
                                            "@base <http://e/a/b> .", "@base <c/> ."]))
    # A comment of its own makes each statement the only one of its form.
    alike, unlike = ("".join(f"#{n * step}\n{line}\n" for n, line in enumerate(lines))
                     for step in (0, 1))
    assert (wesp("convert", write("t.trig", alike)).stdout.splitlines()
            == wesp("convert", write("t.trig", unlike)).stdout.splitlines())


@pytest.mark.parametrize("last, message", [
    (b'<a:9> :p "9", :9.:b', "ends in the middle"),
    (b'<a:9 9> :p "9", :9.', "this IRI is not closed"),
    (b'<a:9> :p "\xff", :9.', "not UTF-8"), (b'<a:\xff> :p "9", :9.', "not UTF-8"),
    (b'<a:9> :p "\0", :9.', "a NUL byte"), (b'<a:9> :p "\n", :9.', "string is not closed"),
    (b'<a:9> :p "9", :-9.', "expected '.'")])
def test_a_fault_is_found_in_a_familiar_form(last, message, tmp_path):
    usual = "".join(f'<a:{n}> :p "{n}", :{n}.\n' for n in range(8))
    (tmp_path / "t.ttl").write_bytes((HEAD + usual).encode() + last + b"\n")
    refusal = wesp("convert", tmp_path / "t.ttl", status=1).stderr
    assert "line 10" in refusal and message in refusal


def test_a_request_keeps_no_prefix_of_another(start_node):
    node = start_node("streams: {s: }")

    def post(head, number):
        return requests.post(f"{node.url}/streams/s", f"{head} <a:g> {{ x:s x:p {number} }}",
                             headers={"Content-Type": "application/trig"}, timeout=20)

    spaces = 4 * ["http://e/"] + 4 * ["http://f/"]
    for number, space in enumerate(spaces):
        assert post(f"@prefix y: <a:> . @prefix x: <{space}> .", number).ok
    assert "not declared" in post("@prefix y: <a:> .", 9).json()["detail"]
    assert [e["@graph"][0]["@id"] for e in node.elements("s")] == [s + "s" for s in spaces]
