// RDF/XML, on raptor. It is read whole, and only as plain RDF.
#pragma once

#include "syntax/load.h"

// Whether a text of unknown syntax starts as XML does.
bool rdfxml_is_likely(Str text);
MUST_USE bool rdfxml_read(Str text, Str base, QuadSink *sink, void *self, Error *err);
