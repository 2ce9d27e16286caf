#pragma once
// The walk through a configuration's YAML, shared by config.c and users.c.

#include "node/config/config.h"
#include "node/config/yaml_file.h"

#define MAX_CONFIG_SIZE (4 * MIB)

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

void complain_at(Reading *reading, const yaml_node_t *node, Error *err);
// Puts in the environment's value for each ${NAME}.
MUST_USE bool read_scalar(Reading *reading, const yaml_node_t *node, Str *text, Error *err);
// Reports each member's error itself, and fails only if the node is no mapping.
MUST_USE bool each_member(Reading *reading, const yaml_node_t *node, MemberReader *read, void *self,
                          Error *err);
// Its `self` is a Section.
MemberReader read_section_key;
// Into a `const char *`, and into Names: a list, or one value by itself.
ValueReader read_text_value, read_name_list;

// Paths are relative to the configuration's file. What these give lives in its arena.
const char *path_beside(Config *config, const char *path);
ValueReader read_path;
MUST_USE bool read_named_file(Reading *reading, const yaml_node_t *value, const char **path,
                              Str *content, Error *err);

// users.c
ValueReader read_users, read_upstream_tokens;
