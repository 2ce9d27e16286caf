// Printing plain RDF in the syntax that --format names.
#pragma once

#include "cli/files.h"
#include "cli/output.h"
#include "syntax/writer.h"

typedef struct {
  Output output;
  Writer writer;
  bool gathers; // so that JSON-LD gets one document from many statements
  Arena arena;
  Quads gathered;
} Conversion;

// `conversion` must stay where it is. Nothing needs freeing if this fails.
MUST_USE bool conversion_start(Conversion *conversion, const Invocation *call, bool gathers,
                               Error *err);
MUST_USE bool conversion_add(void *self, const Quads *quads, Error *err);
MUST_USE bool conversion_finish(Conversion *conversion, Error *err);
void conversion_free(Conversion *conversion);
