// A copy of the bucket that holds the cluster's definitions.
#pragma once

#include "base/buf.h"
#include "net/jetstream.h"

#define CATALOG "KV_wesp-catalog"
#define CATALOG_SUBJECT "$KV.wesp-catalog."

typedef struct {
  char *key;
  int64_t revision;
  Buf value; // empty once it is deleted
  bool is_applied;
} Listing;

// All zeros is an empty one.
typedef struct {
  VEC(Listing) listings; // by revision
  int64_t revision;
} Catalog;

MUST_USE bool catalog_update(Jet jet, Catalog *catalog, Error *err);
// NULL if there is none. It lasts until the catalog changes.
Listing *catalog_find(const Catalog *catalog, const char *key);
// Stores a value, tells the other nodes and updates the copy. ERROR_CONFLICT if the key no longer
// has the revision that the copy had.
MUST_USE bool catalog_put(Jet jet, Catalog *catalog, const char *key, Str value, Error *err);
// Removes a key without a trace, and so without the other nodes' copies knowing.
MUST_USE bool catalog_erase(Jet jet, Catalog *catalog, const char *key, Error *err);
void catalog_free(Catalog *catalog);
