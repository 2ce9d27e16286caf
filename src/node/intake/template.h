// A stream's template: SHACL shapes that each of its elements must conform to.
#pragma once

#include "node/stream.h"

// `text` is in any RDF syntax. Refuses shapes that target nothing, and so would pass everything.
MUST_USE Shacl *template_compile(Str text, Str base, Error *err);

MUST_USE bool template_is_valid(Str text, Str base, Error *err);
// `report` may be NULL.
MUST_USE bool template_check(Shacl *shacl, const Element *element, Buf *report, Error *err);
// Checks the elements against the stream's own shapes and its source's. If the intake has a
// `source`, those that fail go to the rejects and the rest stay. Otherwise one that fails is an
// error, and `report` gets the validation report.
MUST_USE bool template_enforce(Stream *stream, const Intake *intake, Buf *report, Error *err);
