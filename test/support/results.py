"""SPARQL results and RDF graphs as rows of rdflib terms, and when two sets of them are equal."""

import math
from collections import Counter

import rdflib
from rdflib import XSD, BNode, ConjunctiveGraph, Literal, URIRef

rdflib.NORMALIZE_LITERALS = False
NUMBERS = {XSD.integer, XSD.decimal, XSD.double, XSD.float}


def term_of(cell):
    if cell["type"] in ("uri", "bnode"):
        return (URIRef if cell["type"] == "uri" else BNode)(cell["value"])
    return Literal(cell["value"], lang=cell.get("xml:lang"), datatype=cell.get("datatype"))


def solutions(document):
    """The rows of a Results JSON document. ASK has one."""
    if "boolean" in document:
        return [{"ask": Literal(document["boolean"])}]
    return [{name: term_of(cell) for name, cell in row.items()}
            for row in document["results"]["bindings"]]


def quads(**source):
    """The statements of a document that rdflib parses, as rows."""
    dataset = ConjunctiveGraph()
    default = dataset.parse(**source).identifier
    return [{"s": s, "p": p, "o": o, **({} if g.identifier == default else {"g": g.identifier})}
            for s, p, o, g in dataset.quads()]


def spelling(term):
    if not isinstance(term, Literal):
        return term
    datatype = None if term.datatype == XSD.string else term.datatype
    return str(term), datatype, (term.language or "").lower()


def value(term):
    """As `spelling`, except that a number is its datatype and its value to twelve digits."""
    if isinstance(term, Literal) and term.datatype in NUMBERS:
        try:
            number = float(term)
            return f"{number + 0.0:.11e}" if math.isfinite(number) else str(number), term.datatype
        except ValueError:
            pass
    return spelling(term)


def canonical(rows, key=spelling):
    """The rows with each blank node replaced by a hash of the rows around it."""
    rows = [{name: key(term) for name, term in row.items()} for row in rows]
    colours = {term: 0 for row in rows for term in row.values() if isinstance(term, BNode)}

    def coloured(row):
        return frozenset((name, colours.get(term, term)) for name, term in row.items())

    for _ in range(min(len(colours), 8)):
        around = {blank: Counter() for blank in colours}
        for row in rows:
            for name, term in row.items():
                if term in around:
                    around[term][name, coloured(row)] += 1
        colours = {blank: hash(frozenset(seen.items())) for blank, seen in around.items()}
    return [coloured(row) for row in rows]


def bag(rows, key=spelling):
    return Counter(canonical(rows, key))
