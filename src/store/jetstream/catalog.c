#include "store/jetstream/catalog.h"

#include "store/jetstream/journal.h"

Listing *catalog_find(const Catalog *catalog, const char *key) {
  VEC_EACH(listing, &catalog->listings)
    if (!strcmp(listing->key, key)) return listing;
  return NULL;
}

static void drop(Catalog *catalog, Listing *listing) {
  if (!listing) return;
  free(listing->key);
  buf_free(&listing->value);
  vec_remove(&catalog->listings, (size_t)(listing - catalog->listings.items), 1);
}

bool catalog_update(Jet jet, Catalog *catalog, Error *err) {
  for (JetMessage next;
       jet_get_next(jet, CATALOG, CATALOG_SUBJECT ">", catalog->revision + 1, &next, err);) {
    if (!next.sequence) return true;
    Listing listing = {str_dup(str_from(next.subject, strlen(CATALOG_SUBJECT))), next.sequence};
    buf_add(&listing.value, next.data);
    drop(catalog, catalog_find(catalog, listing.key));
    vec_push(&catalog->listings, listing);
    catalog->revision = next.sequence;
  }
  return false;
}

static const char *subject_of(Jet jet, const char *key) {
  return arena_printf(jet.arena, CATALOG_SUBJECT "%s", key).ptr;
}

bool catalog_put(Jet jet, Catalog *catalog, const char *key, Str value, Error *err) {
  const Listing *known = catalog_find(catalog, key);
  JetItem item = {CATALOG, subject_of(jet, key), value, true, known ? known->revision : 0};
  if (!jet_put(jet, &item, 1, err)) return false;
  bus_send(jet.bus, NEWS_OF_CATALOG, STR(""));
  return catalog_update(jet, catalog, err) &&
         (item.sequence != JET_FENCED_OUT ||
          fail(err, ERROR_CONFLICT, "another node has just changed the same definition"));
}

bool catalog_erase(Jet jet, Catalog *catalog, const char *key, Error *err) {
  if (!jet_purge(jet, CATALOG, subject_of(jet, key), 0, err)) return false;
  drop(catalog, catalog_find(catalog, key));
  return true;
}

void catalog_free(Catalog *catalog) {
  while (catalog->listings.len) drop(catalog, &vec_last(&catalog->listings));
  vec_free(&catalog->listings);
}
