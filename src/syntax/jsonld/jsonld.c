#include "syntax/jsonld/jsonld.h"

#include "syntax/cache.h"
#include "syntax/jsonld/expand.h"
#include "syntax/jsonld/shapes.h"

#define CACHE_LIMIT (16 * MIB)
#define LARGEST_SHAPE (256 * KIB)
// Learning costs about as much as processing, so a stream whose shapes never recur earns it rarely.
#define LEARNING_COST 32
#define MOST_CREDIT (4096 * LEARNING_COST)

struct Jsonld {
  char *base;
  Loader loader;
  bool strict, use_shapes;
  Cache *cache;
  Contexts contexts;
  Context *initial;
  Shapes shapes;
  int credit;
  Arena scratch;
};

NOINLINE static void renew_cache(Jsonld *jsonld) {
  cache_release(jsonld->cache);
  shapes_free(&jsonld->shapes);
  jsonld->cache = cache_new();
  Arena *arena = &jsonld->cache->arena;
  jsonld->contexts =
      (Contexts){arena, jsonld->base ? arena_str(arena, str_of(jsonld->base)) : STR_NONE,
                 .loader = jsonld->loader};
  jsonld->initial = context_initial(&jsonld->contexts);
}

Jsonld *jsonld_new(Str base, Loader loader, bool strict) {
  Jsonld *jsonld = NEW(Jsonld);
  *jsonld = (Jsonld){base.ptr ? str_dup(base) : NULL, loader, strict, .use_shapes = true,
                     .credit = MOST_CREDIT};
  renew_cache(jsonld);
  return jsonld;
}

void jsonld_free(Jsonld *jsonld) {
  if (!jsonld) return;
  cache_release(jsonld->cache);
  shapes_free(&jsonld->shapes);
  arena_free(&jsonld->scratch);
  free(jsonld->base);
  free(jsonld);
}

void jsonld_disable_shapes(Jsonld *jsonld) { jsonld->use_shapes = false; }

// Plain JSON is valid JSON-LD that says nothing, and whoever sent it meant it to say something.
static bool check_not_plain_json(Document *document, const Json *root) {
  JSON_EACH(member, root) {
    if (member->use != &derived_nothing) continue;
    document->fault = member;
    return fail(document->err, ERROR_INVALID,
                "the document holds no RDF: no @context defines the key '%.*s'",
                STR_SHORT(member->key));
  }
  return document_refuse(document, root, "the document holds no RDF");
}

static bool process(Jsonld *jsonld, Json *root, Piece *piece) {
  Document document = {&jsonld->contexts,
                       &jsonld->scratch,
                       piece->arena,
                       jsonld->strict,
                       .budget = piece->arena->size + jsonld->scratch.size + EXPANSION_RESERVE +
                                 expansion_allowed(root->raw.len),
                       .ceiling = piece->arena->size + piece_room(piece),
                       .fault = root,
                       .err = piece->err};
  size_t before = piece->quads->len;
  Items nodes = {0};
  bool ok = root->kind >= JV_ARRAY ||
            document_refuse(&document, root, "expected a JSON-LD document: an object or an array");
  ok = ok && jsonld_expand(&document, jsonld->initial, root, &nodes) &&
       jsonld_to_quads(&document, &nodes, piece->quads);
  if (ok && jsonld->strict && piece->quads->len == before && root->first)
    ok = check_not_plain_json(&document, root);
  piece->fault = document.fault->raw.ptr;
  return ok;
}

NOINLINE static const char *read_generally(Jsonld *jsonld, Piece *piece) {
  arena_reset(&jsonld->scratch);
  size_t before = piece->quads->len;
  Json *root = json_read_within(piece->text, piece_room(piece), &jsonld->scratch, piece->arena,
                                &piece->fault, piece->err);
  if (!root || !process(jsonld, root, piece)) return NULL;
  if (jsonld->use_shapes && piece->quads->len > before && root->raw.len <= LARGEST_SHAPE &&
      ++jsonld->credit >= LEARNING_COST) {
    jsonld->credit -= LEARNING_COST;
    shapes_learn(&jsonld->shapes, &jsonld->cache->arena, root, piece->quads->items + before,
                 piece->quads->len - before);
  }
  piece->lines = str_count(root->raw, '\n');
  return str_end(root->raw);
}

FLATTEN bool jsonld_read(Jsonld *jsonld, Piece *piece) {
  if (jsonld->cache->arena.size > CACHE_LIMIT) renew_cache(jsonld);
  cache_lend(jsonld->cache, piece->arena);
  const char *end = shapes_match(&jsonld->shapes, piece);
  if (end)
    jsonld->credit = MIN(jsonld->credit + LEARNING_COST, MOST_CREDIT);
  else
    end = read_generally(jsonld, piece);
  if (UNLIKELY(jsonld->scratch.size > CACHE_LIMIT)) arena_free(&jsonld->scratch);
  if (end) piece->text = str_between(end, str_end(piece->text));
  return end != NULL;
}
