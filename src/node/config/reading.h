#pragma once
// The walk through a configuration's YAML, shared by config.c and config_users.c.

#include <yaml.h>

#include "node/config/config.h"

typedef struct {
  Config *config;
  yaml_document_t document;
  Complaints *complaints;
} Reading;

typedef bool ValueReader(Reading *reading, const yaml_node_t *value, void *field, Error *err);
typedef bool MemberReader(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                          void *self, Error *err);

typedef struct {
  const char *name;
  ValueReader *read;
  size_t offset;
} Key;

typedef struct {
  const Key *keys; // ends with a NULL name
  void *object;
} Section;

// Absent unless it is a scalar.
Str text_of_node(const yaml_node_t *node);
// Reports each member's error itself, and fails only if the node is no mapping.
MUST_USE bool each_member(Reading *reading, const yaml_node_t *node, MemberReader *read, void *self,
                          Error *err);
// Its `self` is a Section.
MemberReader read_section_key;
// Into a `const char *`, and into Names: a list, or one value by itself.
ValueReader read_text_value, read_name_list;

// config_users.c
ValueReader read_users, read_upstream_tokens;
