#pragma once

#include "base/error.h"
#include "rdf/term.h"

// Refuses a term from outside that could not be written and read back.
MUST_USE bool term_check(const Term *term, Error *err);
