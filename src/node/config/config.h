// A node's configuration file.
#pragma once

#include "net/tls.h"
#include "node/access/users.h"
#include "node/config/settings.h"
#include "rdf/graph.h"

typedef struct {
  const char *name;
  Settings settings;
  const char *query_file, *mapping_file, *shapes_file, *ontology_file; // or NULL
  size_t line;
} StreamConfig;

typedef struct {
  const char *name, *file;
  const char *iri; // by which queries may also know it, or NULL
  Graph *graph;
  size_t line;
} GraphConfig;

typedef VEC(const char *) Names;

typedef struct {
  const char *url;
  Str text;
  const char
      *path; // to read when it is wanted, in place of `text`; a folder if `url` ends in a slash
} LocalContext;

typedef struct {
  const char *url, *token;
} UpstreamToken;

// Its strings live in its arena.
typedef struct {
  Arena arena;
  const char *path; // NULL if there is no file
  const char *listen, *data, *base, *title, *mqtt, *cluster;
  struct {
    const char *certificate, *key;
    TlsIdentity *identity;
  } tls;
  Names origins;       // of web pages that may use the node
  Names context_hosts; // from which JSON-LD contexts may be fetched
  VEC(LocalContext) contexts;
  const char *boards; // as JSON, or NULL
  int64_t query_memory;
  Time query_timeout;
  bool has_users;
  Users users;
  VEC(UpstreamToken) tokens;
  VEC(StreamConfig) streams;
  VEC(GraphConfig) graphs;
  VEC(GraphConfig) ontologies; // without names
} Config;

// Is told of each error, so that one run finds them all.
typedef struct {
  void (*report)(void *self, const Error *err);
  void *self;
  size_t count;
} Complaints;

void complain(Complaints *complaints, const Error *err);
// An error that names no file of its own is placed at a line of the configuration.
void complain_about(const Config *config, size_t line, Error *err, Complaints *complaints);

Config config_default(void);
void config_free(Config *config);
// Reads the file, and those that it names, over the defaults.
void config_read(Config *config, const char *path, Complaints *complaints);
// Loads the static graphs and checks the queries.
void config_complete(Config *config, Complaints *complaints);

// The token to present to the server of a URL, or NULL.
const char *config_token_for(const Config *config, Str url);
// The URL under which a node that listens at `address` names things, without a final slash.
MUST_USE char *config_base(const Config *config, const char *address);

static inline const char *config_scheme(const Config *config) {
  return config->tls.identity ? "https" : "http";
}
