"""Terms on their way through a node's log, windows and reports."""

import json

from support.elements import CONTEXT, EX, PREFIXES, XSD, reading, rows_of, stamp, windowed
from support.program import wesp

TERMS = [{"@value": "1.50e0", "@type": XSD + "double"}, {"@value": "NaN", "@type": XSD + "double"},
         {"@value": "007", "@type": XSD + "integer"}, {"@value": "1.10", "@type": XSD + "decimal"},
         {"@value": "x", "@type": EX + "own"}, {"@value": "é", "@language": "fr-CA"},
         {"@id": EX + "thing"}, EX + "thing"]


def test_a_selected_term_is_the_one_that_was_sent(source):
    source.put("/queries/out", PREFIXES + windowed("?v", "RANGE PT10S STEP PT10S", on="<in>",
                                                   rest="ORDER BY ?o"))
    source.post(f"/streams/in?until={stamp(10)}",
                "".join(reading(n, 1, term) for n, term in enumerate(TERMS)))
    source.elements("out", 1)
    source.restart()
    [report] = source.elements("out")
    assert [row[f"{source.url}/streams/out#v"] for row in report["@graph"]] == TERMS


def test_a_blank_node_belongs_to_its_element(source, run):
    lines = [json.dumps({"@context": CONTEXT, "@id": "_:b0", "prov:generatedAtTime": stamp(1),
                         "@graph": {"@id": "_:b1", "value": n}}) + "\n" for n in (1, 2)]
    text = windowed("(COUNT(DISTINCT ?g) AS ?graphs) (COUNT(DISTINCT ?o) AS ?nodes)",
                    "RANGE PT10S STEP PT10S", "GRAPH ?g { ?o :value ?v }")
    assert rows_of(json.loads(run(text, lines).stdout)) == [{"graphs": 2, "nodes": 2}]

    source.put("/queries/out", PREFIXES + text.replace("ON :s", "ON <in>"))
    source.post(f"/streams/in?until={stamp(10)}", "".join(lines))
    [row] = source.elements("out", 1)[0]["@graph"]
    assert [row[f"{source.url}/streams/out#{name}"] for name in ("graphs", "nodes")] == [2, 2]
    quads = wesp("sub", source.url + "/streams/in", "--from", "start", "--count", 2,
                 "--format", "nquads").stdout
    assert len({line.split()[0] for line in quads.splitlines() if "value" in line}) == 2
