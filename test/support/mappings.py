"""Small mappings, as tests write them."""

from support.elements import EX, XSD

HEAD = (f"@prefix rml: <http://w3id.org/rml/> . @prefix node: <urn:wesp:node:> . "
        f"@prefix : <{EX}> . @prefix xsd: <{XSD}> . @prefix sh: <http://www.w3.org/ns/shacl#> .\n")
VALUE = 'rml:reference "value" ; rml:datatype xsd:decimal'
SHAPES = HEAD + (":Reading sh:targetSubjectsOf :sensor ; sh:property [ sh:path :value ; "
                 'sh:minCount 1 ; sh:maxInclusive 100 ; sh:message "too hot" ] .')


def mapping(value=VALUE, more='node:timestamp [ rml:reference "time" ] ;', source=""):
    """Each record is a node with a :sensor and a :value."""
    return HEAD + f""":readings rml:logicalSource [ {source} ] ; {more}
        rml:subjectMap [ rml:termType rml:BlankNode ] ;
        rml:predicateObjectMap [ rml:predicate :value ; rml:objectMap [ {value} ] ] ,
          [ rml:predicate :sensor ; rml:objectMap [ rml:template "{EX}{{sensor}}" ] ] .\n"""


def records_in(elements):
    """The time, sensor and value of each."""
    nodes = [(element["prov:generatedAtTime"], element["@graph"][0]) for element in elements]
    return [(time, node[EX + "sensor"]["@id"].removeprefix(EX),
             value["@value"] if isinstance(value := node.get(EX + "value"), dict) else value)
            for time, node in nodes]
