// YAML text as a document, within limits that libyaml does not set itself.
#pragma once

#include <yaml.h>

#include "base/error.h"

// The caller deletes the document, unless this fails.
MUST_USE bool yaml_file_load(Str text, yaml_document_t *document, Error *err);
// Absent unless it is a scalar.
Str text_of_node(const yaml_node_t *node);
