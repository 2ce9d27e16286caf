// What is fast against what is general, on one JSON document.
#pragma once

#include "syntax/jsonld/jsonld.h"

// On whether it is valid, and on every value in it.
bool tokenizer_agrees_with_jansson(Str text);

typedef struct {
  Jsonld *cached, *general;
} Processors;

MUST_USE Processors processors_new(bool strict);
void processors_free(Processors *processors);
// On its quads or its error, given the shapes that earlier documents have taught.
bool processors_agree(const Processors *processors, Str text);
