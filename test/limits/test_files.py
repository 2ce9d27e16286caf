"""The limits on files. Each case is an input by size, two sizes, and what the larger is told."""

import gzip
import json
import os

import pytest

from support.elements import EX, PREFIXES, reading, windowed

MIB = 2 ** 20
HEAD = PREFIXES + """PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX rml: <http://w3id.org/rml/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX node: <urn:wesp:node:>
PREFIX geo: <http://www.opengis.net/ont/geosparql#>
PREFIX geof: <http://www.opengis.net/def/function/geosparql/>
"""
XML = f'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}">%s</r:RDF>'


def each(count, text, separator=" "):
    """The text once for each number, with `<n>` as that number and `<next>` as the next."""
    return separator.join(text.replace("<n>", str(n)).replace("<next>", str(n + 1))
                          for n in range(count))


def nested(count, before, inside, after):
    return before * count + inside + after * count


def padding(mebibytes, byte=b" "):
    """As a series of gzip members, which is small and quick to make."""
    return gzip.compress(byte * MIB) * mebibytes


def convert(ending, text):
    return f"convert a.{ending}", {f"a.{ending}": text}


def jsonld(context, **members):
    return convert("jsonld", json.dumps({"@context": context, **members}))


def query(text, data=":a :p :a .", options=""):
    return f"query q.rq --data d.ttl {options}", {"q.rq": HEAD + text, "d.ttl": HEAD + data}


def ontology(text):
    command, files = query("ASK { ?a a :c0 }", options="--ontology o.ttl")
    return command, {**files, "o.ttl": HEAD + text}


def rules(text, options=""):
    return f"rules r.rules --log l.log {options}", {"r.rules": text, "l.log": "0 a(1);\n"}


def mapping(term, data, ending="json", rest=""):
    return f"map m.ttl d.{ending}", {f"d.{ending}": data, "m.ttl": HEAD + f"""
        :m rml:logicalSource [ rml:source "d" ; rml:referenceFormulation rml:JSONPath ] ;
           rml:subject :s ;
           rml:predicateObjectMap [ rml:predicate :p ; rml:objectMap [ {term} ] ] . {rest}"""}


def shapes(text, data):
    return "validate d.ttl --shapes s.ttl", {"s.ttl": HEAD + ":s sh:targetNode :n0 ; " + text,
                                             "d.ttl": HEAD + data}


def config(text, **files):
    return "check c.yaml", {"c.yaml": text, **files}


def entities(count):
    tenfold = each(count, '<!ENTITY e<next> "' + "&e<n>;" * 10 + '">')
    return convert("rdf", f'<!DOCTYPE r [<!ENTITY e0 "a">{tenfold}]>'
                   + XML % f"<A><p>&e{count};</p></A>")


def windows(count):
    declared = each(count, "FROM NAMED WINDOW :w<n> ON :s [RANGE PT<next>S STEP PT1S]")
    return "explain q.rq", {"q.rq": f"{HEAD} ASK {declared} {{ WINDOW :w0 {{ ?s ?p ?o }} }}"}


def stream(text):
    return f"query q.rq --stream {EX}s=s.jsonl", {
        "s.jsonl": text,
        "q.rq": HEAD + windowed("(COUNT(*) AS ?n)", "RANGE PT1S STEP PT1S")}


CASES = {
    "element": (lambda n: stream(reading(1, 1, "x" * n)), 8 * MIB, 16 * MIB, "limit of 16 MiB"),
    "document": (lambda n: stream(gzip.compress(reading(1, 1).encode()[:-4] + b', "a": "')
                                  + padding(n, b"x") + gzip.compress(b'"}]}')),
                 1, 2000, "limit of 256 MiB"),
    "JSON nesting": (lambda n: convert("jsonld", nested(n, '{"a:p":', "1", "}")),
                     100, 10 ** 5, "limit of 128 levels"),
    "Turtle nesting": (lambda n: convert("ttl", "<a:s> " + nested(n, "<a:p> [", "", "]") + " ."),
                       100, 10 ** 5, "limit of 128 levels"),
    "XML nesting": (lambda n: convert("rdf", XML % nested(n, "<A><p>", "", "</p></A>")),
                    100, 10 ** 5, "limit of 4000 levels"),
    "XML entities": (entities, 1, 10, "entity"),
    "JSON-LD expansion": (lambda n: jsonld({"@vocab": EX + "x" * n},
                                           **{f"k{i}": 1 for i in range(5000)}),
                          200, 10 ** 5, "expand to far more"),
    "Turtle expansion": (lambda n: convert("ttl", f"@prefix : <{EX}{'x' * n}> ."
                                           + each(5000, ":s<n> :p 1 .")),
                         200, 10 ** 5, "expand to far more"),
    "relative bases": (lambda n: convert("ttl", f"@base <{'x' * 99}/> ." * n),
                       100, 10 ** 4, "expand to far more"),
    "contexts": (lambda n: jsonld({f"k{i}": f"{EX}{i}" for i in range(3000)},
                                  k1=[{"@context": {"z": f"a:{i}"}, "z": 1} for i in range(n)]),
                 50, 5000, "contexts are too many or too large"),
    "dependent terms": (lambda n: jsonld({**{f"k{i}": f"k{i + 1}:a/" for i in range(n)},
                                          f"k{n}": EX}, k0=1), 20, 5000, "more than 128 deep"),
    "context": (lambda n: (f"convert a.jsonld --context {EX}c=c", {
        "a.jsonld": json.dumps({"@context": EX + "c"}), "c": '{"@context": {}}' + " " * n}),
        2 * MIB, 8 * MIB, "limit of 8 MiB"),
    "inline context": (lambda n: jsonld({"a": EX + "x" * n}), 2 * MIB, 8 * MIB, "limit of 8 MiB"),

    "query": (lambda n: query("ASK { VALUES ?a {" + each(n, ":sensor<n>") + "} }"),
              20000, 10 ** 5, "limit of 1 MiB"),
    "query parts": (lambda n: query("ASK {" + each(n, "{ ?a :p<n> ?b }", " UNION ") + "}"),
                    500, 5000, "limit of 4000 patterns"),
    "query nesting": (lambda n: query(f"ASK {{ FILTER {nested(n, '(', '1', ')')} }}"),
                      50, 10 ** 5, "limit of 128 levels"),
    "query expansion": (lambda n: query(f"PREFIX x: <a:{'x' * n}> ASK {{ VALUES ?a {{"
                                        + each(5000, "x:<n>") + "} }"),
                        200, 10 ** 5, "limit of 256 MiB"),
    "windows": (windows, 32, 33, "limit of 32 windows"),
    "query memory": (lambda n: query("ASK { BIND('a' AS ?v0)"
                                     + each(n, "BIND(CONCAT(?v<n>, ?v<n>) AS ?v<next>)") + "}",
                                     options="--memory 16MiB"), 20, 60, "limit of 16 MiB"),
    "regular expression": (lambda n: query(f"ASK {{ FILTER REGEX('{'a' * n}b', '^(a+)+$') }}"),
                           15, 60, "backtracks past the limit"),
    "regular expression memory": (lambda n: query("ASK { ?s :p ?o FILTER REGEX(?o, '^((((a))))*$')"
                                                  "}", f":a :p '{'a' * n}' ."),
                                  20000, MIB, "backtracks past the limit"),
    "regular expression from each place": (
        lambda n: query("ASK { ?s :p ?o FILTER REGEX(?o, '[a-z]*[0-9]') }", f":a :p '{'a' * n}' ."),
        5000, MIB // 4, "backtracks past the limit"),
    "pairs of points": (lambda n: query(
        "ASK { ?s :p ?g FILTER geof:sfIntersects(?g, ?g) }",
        f':a :p "LINESTRING({each(n, "<n> 0", ",")})"^^geo:wktLiteral .'),
        100000, 100001, "limit of 10^10 pairs"),
    "ontology": (lambda n: ontology("".join(f":c{i + 1} rdfs:subClassOf :c{int(i * n)} ."
                                            for i in range(7000))), 0.2, 1, "20 million"),

    "program": (lambda n: ("rules r.rules --log l.log", {
        "r.rules": gzip.compress(b"b(X) :- a(X).") + padding(n), "l.log": "0 a(1);"}),
        2, 2000, "limit of 16 MiB"),
    "rules": (lambda n: rules(each(n, "b(X) :- a(X), X > <n>.")), 500, 4001, "limit of 4000 rules"),
    "predicates": (lambda n: rules(each(n, "p<n>(1).")), 500, 4001, "limit of 4000 predicates"),
    "rule parts": (lambda n: rules(f"b(X) :- a(Y), X = {nested(n, '(', 'Y', ')')}."),
                   50, 10 ** 5, "limit of 500 terms"),
    "arguments": (lambda n: rules(f"b({each(n, 'X', ',')}) :- a(X)."), 32, 33, "at most 32"),
    "look back": (lambda n: rules(f"b(X) :- a(X) in [{n}]."), 365 * 86400, 2 ** 33, "2^32"),
    "rounds": (lambda n: rules(f"n(X) :- a(X). n(Y) :- n(X), Y = X + 1, Y < {n}."),
               10 ** 4, 10 ** 9, "after 1000000 rounds"),
    "rule memory": (lambda n: rules(f"n(X) :- a(X). n(Y) :- n(X), a(Z), Y = 2 * X, Y < {n}. "
                                    "n(Y) :- n(X), Y = X + 1, X \\ 2 = 0.", "--memory 16MiB"),
                    1000, 10 ** 15, "limit of 16 MiB"),

    "mapping": (lambda n: mapping('rml:reference "a"', '{"a": 1}', rest="#" * n),
                MIB, 4 * MIB, "limit of 4 MiB"),
    "open quote": (lambda n: mapping('rml:reference "a"', 'a,b\n1,"' + ("x" * 1023 + "\n") * n
                                     + '"\n', "csv"), 1000, 20000, "not closed within 16 MiB"),
    "cells": (lambda n: mapping('rml:reference "a"', "a,b\n1,2" + "," * n + "\n", "csv"),
              20000, 10 ** 5, "limit of 100000"),
    "title lines": (lambda n: mapping('rml:reference "a"', "Title\n" * n + "a,b\n1,2\n", "csv"),
                    30, 60, "column"),
    "template": (lambda n: mapping('rml:template "a:{a[*]}/{a[*]}"',
                                   json.dumps({"a": list(range(n))})), 50, 5000, "too much of"),
    "descents": (lambda n: mapping(f'rml:reference "${"..a" * n}..b"',
                                   nested(30, '{"a":', '{"b": 1}', "}")), 2, 12, "too much of"),
    "expression": (lambda n: mapping('node:expression "STRLEN(%s)"' % nested(
        n, "REPLACE(", "?a", f", 'a', '{'a' * 1000}')"), '{"a": "a"}'),
        2, 9, "cannot be worked out"),

    "shapes in shapes": (lambda n: shapes("sh:property [ sh:path :p ; sh:node :s ] .",
                                          each(n, ":n<n> :p :n<next> .")),
                         500, 5000, "limit of 2000 shapes"),
    "branching shapes": (lambda n: shapes("sh:property [ sh:path :p ; sh:node :s ] .", each(
        n, ":n<n> :p :n<next>, :m<next> . :m<n> :p :n<next>, :m<next> .")), 8, 60, "on work"),
    "path nesting": (lambda n: shapes(f"sh:path {nested(n, '[ sh:zeroOrMorePath ', ':p', ']')} .",
                                      each(30, ":n<n> :p :n<next>, :n0 .")), 2, 20, "on work"),
    "path length": (lambda n: shapes(f"sh:path ({each(n, ':p')}) .", ""), 50, 200, "too long"),
    "pairs of values": (lambda n: shapes("sh:path :p ; sh:lessThan :q .",
                                         each(n, ":n0 :p -<next> ; :q <n> .")),
                        300, 5000, "on work"),
    "a pattern that gives up": (lambda n: shapes(
        "sh:severity sh:Warning ; sh:not [ sh:path :p ; sh:pattern '^(a+)+$' ] .",
        f":n0 :p '{'a' * n}b' ."), 15, 60, "on work"),
    "a pattern on a long literal": (lambda n: shapes(
        "sh:path :p ; sh:pattern '[a-z]*[0-9]' .", f":n0 :p '{'a' * n} 1', '{'a ' * MIB}1' ."),
        5000, MIB, "on work"),

    "configuration": (lambda n: config("streams:\n" + each(n, "  s<n>: {title: %s}" % ("x" * 999),
                                                           "\n")), 1000, 5000, "limit of 4 MiB"),
    "YAML nesting": (lambda n: config("origins: " + nested(n, "[", "a", "]")),
                     1, 10 ** 5, "limit of 32 levels"),
    "YAML anchors": (lambda n: config(f"origins: [{each(n, '&a<n> x', ',')}]"),
                     2000, 10 ** 5, "limit of 10000 anchors"),
    "YAML aliases": (lambda n: config(f"origins: [&a {'x' * 1000}{', *a' * n}]"),
                     5000, 10 ** 5, "limit of 32 MiB"),
    "aliases in boards": (lambda n: config("boards: b", b=(
        "b: {panels: [&p {kind: map, layers: [&l {stream: s}%s]}%s]}" % (", *l" * n, ", *p" * n))),
        20, 5000, "limit of 32 MiB"),
    "name": (lambda n: config(f"streams: {{{'a' * n}: }}"), 100, 101, "100"),
    "dedup": (lambda n: config(f"streams: {{a: {{dedup: {n}}}}}"), 10 ** 8, 10 ** 9, "100000000"),
}


@pytest.mark.parametrize("name", CASES)
def test_limit(name, check):
    check(*CASES[name])


@pytest.mark.parametrize("command, start, gibibytes, message", [
    ("rules r.rules --log big", "0 a(1);\n", 4, "limit of 4096 MiB"),
    ("convert big", '<?xml version="1.0"?>' + XML % "", 8, "limit of 8 GiB")])
def test_a_file_of_gibibytes_is_refused_unread(command, start, gibibytes, message, attempt, write):
    files = {"r.rules": "b(X) :- a(X)."}
    big = write("big", start)
    assert attempt(command, files).returncode == 0
    os.truncate(big, (gibibytes << 30) + 1)
    done = attempt(command, files)
    assert done.returncode == 1 and message in done.stderr.decode()


def test_a_long_regular_expression_still_matches(attempt):
    words = each(2500, "word<n>", "|")
    done = attempt(*query(f"SELECT ?o {{ ?s :p ?o FILTER REGEX(?o, '^({words})$') }}",
                          ":a :p 'word2499', 'word2500' .", "--format csv"))
    assert done.stdout.split() == [b"o", b"word2499"], done.stderr
