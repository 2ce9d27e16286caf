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

static const char *subject_of(Jet jet, const char *key) {
  return arena_printf(jet.arena, CATALOG_SUBJECT "%s", key).ptr;
}

static bool read_news(Jet jet, Catalog *catalog, Error *err) {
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

// What has vanished becomes a marker.
static bool find_deletions(Jet jet, Catalog *catalog, Error *err) {
  VEC_EACH(listing, &catalog->listings) {
    if (!listing->value.len) continue;
    JetMessage last;
    if (!jet_get_last(jet, CATALOG, subject_of(jet, listing->key), &last, err)) return false;
    if (last.sequence) continue;
    listing->value.len = 0;
    listing->is_applied = false;
  }
  return true;
}

bool catalog_update(Jet jet, Catalog *catalog, Error *err) {
  if (!read_news(jet, catalog, err)) return false;
  bool may_have_missed = catalog->complete && catalog->revision - catalog->complete >= MARKER_LIFE;
  if (may_have_missed && !find_deletions(jet, catalog, err)) return false;
  catalog->complete = catalog->revision;
  return true;
}

// What a write must follow. Only JetStream knows whether a marker has been erased.
static bool find_fence(Jet jet, const Catalog *catalog, const char *key, int64_t *after,
                       Error *err) {
  const Listing *known = catalog_find(catalog, key);
  *after = known ? known->revision : 0;
  if (known && known->value.len) return true;
  JetMessage last;
  if (!jet_get_last(jet, CATALOG, subject_of(jet, key), &last, err)) return false;
  if (!last.data.len) *after = last.sequence;
  return true;
}

bool catalog_put(Jet jet, Catalog *catalog, const char *key, Str value, Error *err) {
  JetItem item = {CATALOG, subject_of(jet, key), value, true};
  if (!find_fence(jet, catalog, key, &item.after, err)) return false;
  if (!jet_put(jet, &item, 1, err)) return false;
  bus_send(jet.bus, NEWS_OF_CATALOG, STR(""));
  return catalog_update(jet, catalog, err) &&
         (item.sequence != JET_FENCED_OUT ||
          fail(err, ERROR_CONFLICT, "another node has just changed the same definition"));
}

bool catalog_erase(Jet jet, Catalog *catalog, Listing *listing, Error *err) {
  if (!jet_purge(jet, CATALOG, subject_of(jet, listing->key), listing->revision + 1, err))
    return false;
  drop(catalog, listing);
  return true;
}

void catalog_tidy(Jet jet, Catalog *catalog) {
  Error err;
  for (size_t i = catalog->listings.len; i-- > 0;) {
    Listing *listing = &catalog->listings.items[i];
    if (!listing->value.len && listing->is_applied && catalog_has_outlived(catalog, listing) &&
        !catalog_erase(jet, catalog, listing, &err))
      return;
  }
}

void catalog_free(Catalog *catalog) {
  while (catalog->listings.len) drop(catalog, &vec_last(&catalog->listings));
  vec_free(&catalog->listings);
}
