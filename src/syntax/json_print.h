// jansson's values as indented text. Its own printer takes longer than building the values does.
#pragma once

#include "base/buf.h"

#include <jansson.h>

// Takes over `json`. The text ends with a line end.
void write_json_document(Buf *out, json_t *json);
