"""Answers under an ontology."""

import pytest

from support.elements import EX, PREFIXES, by_time, rows_of, stamp, total, totals_in, windowed
from support.program import json_lines, wesp

HEAD = PREFIXES + """PREFIX owl: <http://www.w3.org/2002/07/owl#>
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> """
SOME = """:Car rdfs:subClassOf [ owl:onProperty :has ; owl:someValuesFrom :Engine ] .
    :Engine rdfs:subClassOf [ owl:onProperty :burns ; owl:someValuesFrom :Fuel ] .
    :has owl:inverseOf :in ; rdfs:domain :Whole . """
CARS = ":a a :Car . :b a :Car ; :has :e . :e a :Engine . :c :has :f ."
PARTS = ":in a owl:TransitiveProperty ; rdfs:subPropertyOf :near ; owl:inverseOf :has ."
SELF = ":is a owl:ReflexiveProperty ; rdfs:subPropertyOf :like ; rdfs:range :Being . "
ANSWERS = [
    (":A rdfs:subClassOf :B . :B owl:equivalentClass :C .", ":a a :A, :B .", "?x a :C", "a"),
    (":p rdfs:subPropertyOf :q . :q rdfs:range :R .", ":a :p :b, 1 .", "?x a :R", "b"),
    (":p a owl:SymmetricProperty .", ":a :p :b . :b :p :a . :c :p :a .", ":a :p ?x", "b c"),
    (":p rdfs:subPropertyOf [ owl:inverseOf :q ] .", ":a :p :b .", ":b ?x :a", "q"),
    ("[ owl:unionOf (:A :B) ] rdfs:subClassOf [ owl:intersectionOf (:C :D) ] .", ":a a :B .",
     ":a a ?x", "B C D"),
    ("[ owl:onProperty :p ; owl:someValuesFrom owl:Thing ] rdfs:subClassOf :A .", ":a :p :b .",
     "?x a :A", "a"),
    (PARTS, ":a :in :b . :c :has :b . :c :near :d .", ":a :near ?x", "b c"),
    (PARTS, ":a :in :b . :b :in :c .", ":c ?x :a", "has"),
    (PARTS, ":a :in :b . :b :in :c . :c :is :d .", ":a :near/:is ?x", "d"),
    (SOME, CARS, "?x a :Whole", "a b c"),
    (SOME, CARS, "?x :has [ a :Engine ]", "a b"),
    (SOME, CARS, "?x :has ?named", "b c"),
    (SOME, CARS, "[ :burns [ a :Fuel ] ] :in ?x", "a b"),
    (SOME, CARS, "?x :has [ a :Fuel ]", ""),
    (SOME, CARS, ":a :has _:same . ?x :has _:same", "a"),
    (SOME, ":a a :Car .", "?x a :Car FILTER EXISTS { [] a :Fuel }", "a"),
    (SOME, CARS, ":a a ?x", "Car Whole"),
    (":A owl:disjointWith :B . :p rdfs:domain :B .", ":a a :A ; :p 1 . :b a :A .",
     "?x a owl:Nothing", "a"),
    (":A owl:disjointWith :B .", ":a a :A, :B .", "?x owl:disjointWith ?y . :a a ?x, ?y", "A B"),
    (":p a owl:AsymmetricProperty . :q a owl:IrreflexiveProperty .",
     ":a :p :b . :b :p :a . :c :q :c . :d :q :a .", "?x a owl:Nothing", "a b c"),
    (SOME + "[] a owl:AllDisjointClasses ; owl:members (:Fuel :Ash) . :burns rdfs:range :Ash .",
     CARS, "?x a owl:Nothing", "a b e"),
    (SELF, ":a :p :b, 1 ; :like :a . :c a :C . :d a owl:NamedIndividual .", "?x :like ?x",
     "a b c d"),
    (SELF, ":a :is :b .", "?y :like ?x", "a b b"),
    (SELF, ":a :is :b .", "?x :like :z . :z :is :z", "z"),
    (SELF, ":a :p 1 .", ":a ?x :a", "is like"),
    (SELF, ":a :p :b .", "?x a :Being", "a b"),
    (SELF, ":a a :C .", ":a a ?x", "Being C"),
    (SELF + SOME, CARS, "?x :has [ :like [ a :Engine, :Being ] ]", "a b"),
    (SELF + ":Being rdfs:subClassOf [ owl:onProperty :in ; owl:someValuesFrom :World ] .",
     ":a :p :b .", "?x :in [ :in [ a :World ] ]", "a b"),
    (SELF + ":Being owl:disjointWith :Myth .", ":a a :Myth . :b a :C .", "?x a owl:Nothing", "a"), ]


@pytest.mark.parametrize("ontology, data, pattern, expected", ANSWERS)
def test_answers(ontology, data, pattern, expected, write):
    done = wesp("query", write("q.rq", f"{HEAD} SELECT ?x {{ {pattern} }}"), "--data",
                write("d.ttl", HEAD + data), "--ontology", write("o.ttl", HEAD + ontology))
    assert [row["x"] for row in rows_of(json_lines(done.stdout)[0])] == [
        EX + name for name in expected.split()]
    assert not done.stderr


@pytest.mark.parametrize("axiom, named", [
    (":p a owl:FunctionalProperty .", "p> rdf:type owl:FunctionalProperty"),
    (":A rdfs:subClassOf [ owl:onProperty :p ; owl:allValuesFrom :B ] .", "owl:allValuesFrom"),
    ("[ owl:intersectionOf (:A :B) ] rdfs:subClassOf :C .", "owl:intersectionOf"),
    (":A rdfs:subclassOf :B .", "rdfs:subclassOf"),
    (":a owl:sameAs :b .", "owl:sameAs"), (":p owl:propertyChainAxiom (:q :r) .", "ChainAxiom"),
    ("<> owl:imports :other .", "owl:imports"), (":A owl:oneOf (:a) .", "owl:oneOf"),
    ("_:x owl:intersectionOf (_:x) . :A rdfs:subClassOf _:x .", "owl:intersectionOf"),
    (SOME + ":in a owl:TransitiveProperty .", "not followed transitively"),
])
def test_an_axiom_that_is_not_used_is_named(axiom, named, run, write):
    assert named in run("ASK {}", "", "--ontology", write("o.ttl", HEAD + axiom)).stderr


def trig(seconds, triples):
    name = f":e{seconds}"
    return f'{HEAD} {name} {{ {triples} }} {name} prov:generatedAtTime "{stamp(seconds)}" .'


def test_an_inference_leaves_with_its_last_support(run, write):
    stream = [trig(1, ":a :in :b ."), trig(2, ":b :in :c ."), trig(3, ":c :has :a ."),
              trig(4, ":x :y :z ."), trig(7, ":x :y :z .")]
    done = run(windowed("?x", "RANGE PT3S STEP PT1S", ":a :near ?x"), "", "--stream",
               f"{EX}s={write('s.trig', ' '.join(stream))}", "--ontology",
               write("o.ttl", HEAD + PARTS))
    assert [(time, "".join(row["x"][-1] for row in rows))
            for time, rows in by_time(json_lines(done.stdout))] == [
        (stamp(1), "b"), (stamp(2), "bc"), (stamp(3), "bc"), (stamp(4), "c"), (stamp(5), "c")]


def test_a_node_and_a_query_each_have_their_own(start_node):
    node = start_node("""{ontology: all.ttl, streams: {in: {lateness: 0s}, one: {query: q.rq},
                          two: {query: q.rq, ontology: own.ttl}}}""", {
        "q.rq": total(), "all.ttl": HEAD + ":pm rdfs:subPropertyOf :value . :a owl:sameAs :b .",
        "own.ttl": HEAD + ":co rdfs:subPropertyOf :pm ."})
    node.post(f"/streams/in?until={stamp(10)}", trig(1, ":o :sensor :a ; :pm 1 ; :co 2 ."),
              headers={"Content-Type": "application/trig"})
    assert [totals_in(node.elements(name, 1)) for name in ("one", "two")] == [
        [(stamp(10), 1)], [(stamp(10), 3)]]
    assert node.log().count("owl:sameAs") == 1 and "owl:sameAs" in node.status("one")["warnings"][0]
    asked = node.get("/sparql",
                     params={"query": HEAD + "ASK { :pm rdfs:subPropertyOf :pm, :value }"})
    assert asked.json()["boolean"]
