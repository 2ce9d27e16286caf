// A copy of the bucket that holds the cluster's definitions.
#pragma once

#include "base/buf.h"
#include "net/jetstream.h"

#define CATALOG "KV_wesp-catalog"
#define CATALOG_SUBJECT "$KV.wesp-catalog."

// The marker of a deletion stays for this many more changes. A copy that falls further behind
// than that checks all that it holds.
#define MARKER_LIFE 64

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
  int64_t complete; // the revision up to which it is known to have missed no deletion
} Catalog;

MUST_USE bool catalog_update(Jet jet, Catalog *catalog, Error *err);
// NULL if there is none. It lasts until the catalog changes.
Listing *catalog_find(const Catalog *catalog, const char *key);
// Stores a value, tells the other nodes and updates the copy. ERROR_CONFLICT if the key no longer
// has the revision that the copy had.
MUST_USE bool catalog_put(Jet jet, Catalog *catalog, const char *key, Str value, Error *err);
static inline bool catalog_has_outlived(const Catalog *catalog, const Listing *marker) {
  return catalog->revision - marker->revision >= MARKER_LIFE;
}
// Removes a listing without a trace, and so without the other nodes' copies knowing.
MUST_USE bool catalog_erase(Jet jet, Catalog *catalog, Listing *listing, Error *err);
// Erases the markers that are old enough, and have been applied. What fails is left for next time.
void catalog_tidy(Jet jet, Catalog *catalog);
void catalog_free(Catalog *catalog);
