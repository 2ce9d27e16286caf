#pragma once
#include "rdf/element.h"

#include "query/query.h"

// Plans and explains a query, and runs it for a while on `given` and on data made to match it.
void evaluate(const Query *query, const Element *given, size_t count);
