"""Descriptors, as an RDF library reads them."""

from rdflib import DCAT, DCTERMS, PROV, RDF, Graph, Namespace, URIRef
from rdflib.compare import isomorphic

from support.elements import reading, total
from support.program import ROOT

WESP = Namespace("http://streamreasoning.org/wesp#")


def described(node, path):
    return Graph().parse(data=node.get(path).text, format="json-ld")


def test_a_descriptor_offers_its_channels_in_both_syntaxes(node):
    node.put("/streams/in", '{"title": "Ai\\"r", "license": "https://example.org/terms"}')
    graph, stream = described(node, "/streams/in"), URIRef(node.url + "/streams/in")
    turtle = node.get("/streams/in", headers={"Accept": "text/turtle"}).text
    assert isomorphic(graph, Graph().parse(data=turtle, format="turtle"))
    assert (stream, RDF.type, WESP.RDFStream) in graph
    assert str(graph.value(stream, DCTERMS.title)) == 'Ai"r'
    assert {(str(graph.value(channel, WESP.protocol)), str(graph.value(channel, DCAT.accessURL)))
            for channel in graph.objects(stream, DCAT.distribution)} >= {
        ("ws", stream.replace("http", "ws") + "/ws"), ("sse", f"{stream}/sse"),
        ("http", f"{stream}/elements")}


def test_the_catalog_has_provenance_and_only_defined_terms(source):
    source.put("/queries/out", total())
    source.post("/streams/in", reading(1, 1))
    catalog = described(source, "/")
    streams = [URIRef(f"{source.url}/streams/{name}") for name in ("in", "out")]
    assert set(catalog.objects(None, DCAT.dataset)) == set(streams)
    assert (streams[1], PROV.wasDerivedFrom, streams[0]) in catalog
    defined = {term for path in ROOT.glob("vocab/*.ttl") for term in Graph().parse(path).subjects()}
    assert {term for triple in catalog for term in triple
            if term.startswith((WESP, "urn:wesp:"))} <= defined
