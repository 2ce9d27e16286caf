#include "node/intake/contexts.h"

#include "base/file.h"
#include "net/connection.h"
#include "net/url.h"
#include "rdf/iri.h"

#define MAX_CONTEXT_SIZE (8 * MIB)
#define MAX_CACHED 256
#define RETRY_AFTER (30 * SECOND)
#define KEEP_FOR DAY

typedef struct {
  void (*retry)(void *self);
  void *self;
} Waiter;

typedef struct CachedContext {
  Link link;
  char *url;
  Fetch *fetch; // while it is under way
  VEC(Waiter) waiters;
  Time expires;
  Buf text;
  Error failure;
} CachedContext;

static void entry_free(CachedContext *entry) {
  list_remove(&entry->link);
  free(entry->url);
  buf_free(&entry->text);
  free(entry);
}

static void settle(void *self, Fetch *fetch, const Error *failure) {
  CachedContext *entry = self;
  if (failure)
    entry->failure = *failure;
  else if (fetch_body(fetch)->len > MAX_CONTEXT_SIZE)
    error_set(&entry->failure, ERROR_LIMIT, "it is larger than the limit of %zu MiB",
              MAX_CONTEXT_SIZE / MIB);
  else
    buf_add(&entry->text, buf_str(fetch_body(fetch)));
  entry->expires = clock_steady() + (entry->failure.code ? RETRY_AFTER : KEEP_FOR);
  entry->fetch = NULL;
  fetch_free(fetch);
  // One at a time, since a retry may cancel another.
  while (entry->waiters.len) {
    Waiter waiter = entry->waiters.items[0];
    vec_remove(&entry->waiters, 0, 1);
    waiter.retry(waiter.self);
  }
  vec_free(&entry->waiters);
}

static bool is_allowed(const ContextCache *cache, Str url) {
  Url parts = url_split(url);
  int64_t number = 0;
  if (!iri_is_clean(url) || parts.credentials.ptr ||
      (parts.port.ptr && !str_to_count(parts.port, &number)))
    return false;
  VEC_EACH(allowed, &cache->config->context_hosts)
    if (str_eq_nocase(parts.host, str_of(*allowed)) ||
        str_eq_nocase(parts.authority, str_of(*allowed)))
      return true;
  return false;
}

// Finds a URL's entry, dropping those that have expired. `count` becomes how many others remain.
static CachedContext *find(ContextCache *cache, Str url, size_t *count) {
  LIST_EACH(link, &cache->entries) {
    CachedContext *entry = CONTAINER_OF(link, CachedContext, link);
    bool idle = !entry->fetch && !entry->waiters.items;
    if (idle && entry->expires < clock_steady())
      entry_free(entry);
    else if (str_is(url, entry->url))
      return entry;
    else if (++*count >= MAX_CACHED && idle)
      --*count, entry_free(entry);
  }
  return NULL;
}

static CachedContext *start(ContextCache *cache, Str url) {
  static const FetchEvents events = {.done = settle};
  CachedContext *entry = NEW(CachedContext);
  entry->url = str_dup(url);
  list_add(&cache->entries, &entry->link);
  // A redirect could lead away from the allowed hosts.
  FetchOptions options = {entry->url,
                          {"Accept: application/ld+json, application/json;q=0.9"},
                          .deadline = 10 * SECOND,
                          .no_redirects = !cache->trusting};
  if (cache->may_block) {
    Error err;
    bool ok = fetch_now(&entry->fetch, &options, &err);
    settle(entry, entry->fetch, ok ? NULL : &err);
  } else {
    entry->fetch = fetch_start(cache->fetcher, &options, &events, entry);
  }
  return entry;
}

static bool load_file_url(Str url, Buf *document, Error *err) {
  Arena scratch = {0};
  Str path = iri_to_file(&scratch, url);
  bool ok = path.ptr ? file_read(path.ptr, MAX_CONTEXT_SIZE, document, err)
                     : fail(err, ERROR_INVALID, "this is not a file of this machine");
  arena_free(&scratch);
  return ok;
}

static const LocalContext *find_local(const ContextCache *cache, Str url) {
  VEC_EACH(local, &cache->config->contexts) {
    bool is_folder = local->path && str_ends(str_of(local->url), STR("/"));
    if (str_is(url, local->url) ||
        (is_folder && str_starts(url, str_of(local->url)) && !str_find(url, STR(".."))))
      return local;
  }
  return NULL;
}

static bool load_local(const LocalContext *local, Str url, Buf *document, Error *err) {
  buf_add(document, local->text);
  if (!local->path) return true;
  Str rest = str_from(url, strlen(local->url));
  char *path = mem_printf("%s%s%.*s", local->path, rest.len ? "/" : "", STR_ARG(rest));
  bool ok = file_read(path, MAX_CONTEXT_SIZE, document, err);
  free(path);
  return ok;
}

static bool load_remote(void *self, Str url, Buf *document, Error *err) {
  ContextCache *cache = self;
  const LocalContext *local = find_local(cache, url);
  if (local) return load_local(local, url, document, err);
  bool stopped = !cache->may_block && !cache->fetcher;
  if (stopped || (!cache->trusting && !is_allowed(cache, url)))
    return fail(err, ERROR_FORBIDDEN,
                "its host is not in this node's 'context_hosts'; allow it, map it in 'contexts', "
                "or put the context inline");
  size_t count = 0;
  CachedContext *entry = find(cache, url, &count);
  if (!entry && count >= MAX_CACHED)
    return fail(err, ERROR_LIMIT, "too many contexts are being fetched");
  if (!entry) entry = start(cache, url);
  if (entry->fetch) {
    cache->awaited = entry;
    return fail(err, ERROR_SYSTEM, "it is still being fetched");
  }
  *err = entry->failure;
  buf_add(document, buf_str(&entry->text));
  return !entry->failure.code;
}

static bool load(void *self, Str url, Buf *document, Error *err) {
  const ContextCache *cache = self;
  return cache->trusting && str_starts(url, STR("file:")) ? load_file_url(url, document, err)
                                                          : load_remote(self, url, document, err);
}

Loader contexts_loader(ContextCache *cache) { return (Loader){load, cache}; }
Loader contexts_network_loader(ContextCache *cache) { return (Loader){load_remote, cache}; }

bool contexts_retry(ContextCache *cache, void (*retry)(void *self), void *self) {
  CachedContext *entry = cache->awaited;
  cache->awaited = NULL;
  if (entry) vec_push(&entry->waiters, (Waiter){retry, self});
  return entry != NULL;
}

void contexts_cancel(ContextCache *cache, const void *self) {
  LIST_EACH(link, &cache->entries) {
    CachedContext *entry = CONTAINER_OF(link, CachedContext, link);
    for (size_t i = entry->waiters.len; i-- > 0;)
      if (entry->waiters.items[i].self == self) vec_remove(&entry->waiters, i, 1);
  }
}

void contexts_free(ContextCache *cache) {
  Error stopping;
  error_set(&stopping, ERROR_SYSTEM, "the node is stopping");
  cache->fetcher = NULL;
  LIST_EACH(link, &cache->entries) {
    CachedContext *entry = CONTAINER_OF(link, CachedContext, link);
    if (entry->fetch) settle(entry, entry->fetch, &stopping);
    entry_free(entry);
  }
}
