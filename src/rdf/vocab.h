// The namespaces that the code names. Join them to a local name as in XSD "integer".
#pragma once

#define RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define RDFS "http://www.w3.org/2000/01/rdf-schema#"
#define OWL "http://www.w3.org/2002/07/owl#"
#define MATH "http://www.w3.org/2005/xpath-functions/math#"
#define XSD "http://www.w3.org/2001/XMLSchema#"
#define PROV "http://www.w3.org/ns/prov#"
#define DCAT "http://www.w3.org/ns/dcat#"
#define DCTERMS "http://purl.org/dc/terms/"
#define GEO "http://www.opengis.net/ont/geosparql#"
#define GEOF "http://www.opengis.net/def/function/geosparql/"
#define UOM "http://www.opengis.net/def/uom/OGC/1.0/"
#define LDES "https://w3id.org/ldes#"

#define NODE "urn:wesp:node:" // our own terms; see vocab/node.ttl

#define GENERATED_AT_TIME PROV "generatedAtTime"
