"""The fuzzers' first inputs: the examples, the tests' strings and the outside suites.

seeds.py TARGET FOLDER writes them there, and the parser's words to FOLDER.dict.
"""

import ast
import json
import re
import sys
from pathlib import Path

from fuzz.packed import ELEMENT, batches, cluster
from reason.test_ontologies import ANSWERS, HEAD, trig
from support.mappings import VALUE, mapping
from support.program import ROOT, SHARED

MAX_SIZE = 8192


def files(*patterns):
    """The project's own come first."""
    folders = [ROOT / name for name in ("examples", "descriptors", "test", "tools")]
    for folder in folders + [SHARED / "suites", SHARED / "data"]:
        for pattern in patterns:
            yield from (path for path in sorted(folder.rglob(pattern))
                        if path.stat().st_size <= MAX_SIZE)


def texts(*patterns):
    return [path.read_text(errors="replace") for path in files(*patterns)]


def strings(folder, pattern):
    """The strings that match in some tests."""
    return [node.value for path in sorted((ROOT / "test").glob(f"{folder}/test_*.py"))
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
            and re.search(pattern, node.value)]


def queries():
    yield from (f"{HEAD} SELECT * {{ {pattern} }}\0{HEAD}{ontology}"
                for ontology, _, pattern, _ in ANSWERS)
    yield from (HEAD + text for text in strings("*", r"(SELECT|ASK|CONSTRUCT) .*\}"))
    yield from (f"{HEAD} SELECT ({text} AS ?x) {{ ?s ?p ?v }}"
                for text in strings("[qs]*", r"^[\w:]+\(.*\)$"))
    yield from texts("*.rq")


def rules():
    log = "0 a(1); b(5); q(1,x);\n1 a(2.5); noise(\"rome\",91);\n4 b(5);\n"
    for program in texts("*.rules") + strings("reason", r":-|#\w+ .*\.|\)\."):
        yield from (program, f"{program}\0{log}")


def mappings():
    records = ["time;sensor;value\n31.01.2027 10:00;a;1,5\n1800000000;\"b\";\n",
               '[{"time": "2027-01-31T10:00:00Z", "sensor": "a", "value": 2, "all": [{"n": 1}]}]']
    values = [VALUE, 'rml:reference "$..all[?(@.n >= 1 && @.n != \'a\')].n"',
              'node:each "all[*]" ; rml:template "{n} {^1.value}"',
              'rml:reference "value" ; node:expression "?value * 2"',
              "rml:parentTriplesMap :readings ; rml:joinCondition [ rml:child 'sensor' ; "
              "rml:parent 'sensor' ]"]
    for text in records:
        yield from (f"{head}\0{text}" for head in ["", *map(mapping, values)])
    for path in files("*.rml.ttl", "mapping.ttl"):
        beside = sorted([*path.parent.glob("*.csv"), *path.parent.glob("*.*json")])
        for text in [data.read_text(errors="replace") for data in beside] or records:
            yield f"{path.read_text()}\0{text}"
    yield from ("\0" + text for text in texts("*.csv"))


def times():
    yield from strings("*", r"^[-+]?(P|\d)[-+:.,/\w ]{0,40}$")


def protocol():
    messages = [json.dumps({"position": position, "count": count, "before": [-1, 0],
                            "after": [5, 1 << 61], "begin": 0}) + "\n" + ELEMENT * count
                for position, count in [(0, 2), (2, 0), (2, 1)]]
    yield from (*messages, "".join(messages), "1800000000,60,2")
    yield f": hello\r\nid: 1\r\ndata: {ELEMENT}\nid\nevent: x\ndata:a\ndata\n\n"
    yield from (b"\x01\x01a\x89\x00\x80\x7e\x00\x01b\x88\x03\x03\xe8c", b"\x82\x82maskab")


def documents():
    for text in texts("*.jsonld", "*.json") + strings("*", r'^[{[].*"@'):
        yield f"{text}\0{text}"


def graphs():
    yield from (trig(1, data) + trig(2, ontology) for ontology, data, _, _ in ANSWERS)
    yield from (HEAD + text for text in strings("syntax", r"[:>] .*[.}]$"))
    yield from texts("*.trig", "*.nq", "*.ttl")


# Each target's seeds, and the sources whose words it is given.
TARGETS = {
    "json": (documents, ["syntax/json.c", "syntax/jsonld/*.c"]),
    "turtle": (graphs, ["syntax/turtle/grammar.c", "syntax/turtle/terms.c",
                        "syntax/lexer.c"]),
    "queries": (queries,
                ["query/*.c", "syntax/lexer.c", "engine/functions/*.c", "reason/ontology/*.c"]),
    "rules": (rules, ["reason/rules/*.c"]),
    "mappings": (mappings, ["mapping/*.c"]),
    "time": (times, ["rdf/time.c", "rdf/number.c", "mapping/cells.c"]),
    "protocol": (protocol, ["node/protocol.c", "net/sse.c"]),
    "batches": (batches, ["syntax/jsonld/context.c"]),
    "cluster": (cluster, ["node/cluster/notice.c"]),
}


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, seed in enumerate(TARGETS[target][0]()):
        paths.append(folder / f"seed{number}")
        paths[-1].write_bytes(seed.encode(errors="replace") if isinstance(seed, str) else seed)
    return paths


def words(target):
    text = "".join(path.read_text() for pattern in TARGETS[target][1]
                   for path in (ROOT / "src").glob(pattern))
    return set(re.findall(r'"[\w@#&:=<>!|^./-]{2,30}"', re.sub("#include.*", "", text)))


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
    Path(sys.argv[2] + ".dict").write_text("\n".join(sorted(words(sys.argv[1]))) + "\n")
