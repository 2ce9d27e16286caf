#include "syntax/jsonld/context.h"

#include "rdf/iri.h"

#define MAX_STEPS 20000
#define MAX_KEPT_KEYS 1024
#define MAX_INLINE_SIZE (8 * MIB)
#define MAX_CONTEXT_MEMORY (256 * MIB)

// Keywords are too short to be worth a call of memcmp.
static inline bool is_same_word(const char *word, Str text) {
  size_t same = 2;
  while (same < text.len && word[same] == text.ptr[same]) same++;
  return same == text.len;
}

Keyword keyword_of(Str text) {
  static const Str names[] = {
      STR_INIT(""),           STR_INIT("@base"),      STR_INIT("@container"), STR_INIT("@context"),
      STR_INIT("@direction"), STR_INIT("@graph"),     STR_INIT("@id"),        STR_INIT("@import"),
      STR_INIT("@included"),  STR_INIT("@index"),     STR_INIT("@json"),      STR_INIT("@language"),
      STR_INIT("@list"),      STR_INIT("@nest"),      STR_INIT("@none"),      STR_INIT("@prefix"),
      STR_INIT("@propagate"), STR_INIT("@protected"), STR_INIT("@reverse"),   STR_INIT("@set"),
      STR_INIT("@type"),      STR_INIT("@value"),     STR_INIT("@version"),   STR_INIT("@vocab")};
  if (text.len < 3 || text.ptr[0] != '@') return KW_NOT_ONE;
  // Where the names that start with each letter begin.
  static const uint8_t starts[26] = {
      ['b' - 'a'] = KW_BASE,     ['c' - 'a'] = KW_CONTAINER, ['d' - 'a'] = KW_DIRECTION,
      ['g' - 'a'] = KW_GRAPH,    ['i' - 'a'] = KW_ID,        ['j' - 'a'] = KW_JSON,
      ['l' - 'a'] = KW_LANGUAGE, ['n' - 'a'] = KW_NEST,      ['p' - 'a'] = KW_PREFIX,
      ['r' - 'a'] = KW_REVERSE,  ['s' - 'a'] = KW_SET,       ['t' - 'a'] = KW_TYPE,
      ['v' - 'a'] = KW_VALUE};
  size_t letter = (size_t)(text.ptr[1] - 'a');
  for (size_t i = letter < 26 ? starts[letter] : 0;
       i && i < COUNT_OF(names) && names[i].ptr[1] == text.ptr[1]; i++)
    if (names[i].len == text.len && is_same_word(names[i].ptr, text)) return (Keyword)i;
  return KW_NOT_ONE;
}

bool looks_like_keyword(Str text) {
  if (text.len < 2 || text.ptr[0] != '@') return false;
  for (size_t i = 1; i < text.len; i++)
    if (!is_letter(text.ptr[i])) return false;
  return true;
}

Str context_expand_iri(const Context *context, Str value, unsigned relative, Arena *arena) {
  if (UNLIKELY(looks_like_keyword(value))) return keyword_of(value) ? value : STR_NONE;
  Str suffix = value;
  Str prefix = str_cut(&suffix, ':');
  bool compact = suffix.ptr && prefix.len;
  // A term with a colon in it cannot be an alias of a keyword.
  const Definition *term =
      compact && !(relative & RELATIVE_TO_VOCAB) ? NULL : context_term(context, value);
  if (term && ((relative & RELATIVE_TO_VOCAB) || keyword_of(term->iri))) return term->iri;
  if (compact) {
    if (str_is(prefix, "_") || str_starts(suffix, STR("//"))) return value;
    term = context_term(context, prefix);
    if (term && term->iri.ptr && term->is_prefix) return arena_concat(arena, term->iri, suffix);
    if (iri_has_scheme(value)) return value;
  }
  if ((relative & RELATIVE_TO_VOCAB) && context->vocab.ptr)
    return arena_concat(arena, context->vocab, value);
  return relative & RELATIVE_TO_BASE ? iri_resolve(arena, context->base, value) : value;
}

Key context_key(Contexts *contexts, Context *context, Str name, Arena *arena) {
  Keyword keyword = keyword_of(name);
  if (keyword) return (Key){.keyword = keyword};
  const Key *known = map_get(&context->keys, name);
  if (known) return *known;

  bool keeps = context->keys.count < MAX_KEPT_KEYS && name.len < KIB;
  if (keeps) name = arena_str(arena = contexts->arena, name);
  Str iri = context_expand_iri(context, name, RELATIVE_TO_VOCAB, arena);
  Key key = key_of_iri(name, iri, arena);
  key.term = context_term(context, name);
  if (keeps) map_put(&context->keys, arena, name, arena_copy(arena, &key, sizeof key));
  return key;
}

Key key_of_iri(Str name, Str iri, Arena *arena) {
  // A vocabulary that ends in # can give a key a second fragment, which no IRI has. One that is
  // written in full is taken, as it is in Turtle, so that whatever was stored can be read.
  bool valid = iri_is_absolute(iri) && (str_count(iri, '#') < 2 || str_eq(name, iri));
  return (Key){iri, keyword_of(iri), str_count(iri, ':') > 0,
               valid ? term_new(arena, term_iri(iri)) : NULL};
}

Context *context_initial(Contexts *contexts) {
  Context *context = ARENA_NEW(contexts->arena, Context);
  context->base = contexts->base;
  return context;
}

static Context *clone(Contexts *contexts, const Context *active) {
  Context *copy = arena_copy(contexts->arena, active, sizeof *active);
  copy->terms = map_copy(&active->terms, contexts->arena);
  memset(copy->derived, 0, sizeof copy->derived);
  copy->keys = (Map){0};
  return copy;
}

static const Json *load(Contexts *contexts, Str url, Error *err) {
  Json *context = map_get(&contexts->remote, url);
  if (context) return context;
  Buf text = {0};
  Json *document = NULL;
  if (!contexts->loader.load)
    error_set(err, ERROR_FORBIDDEN, "remote contexts are not fetched here; put the context inline");
  else if (contexts->loader.load(contexts->loader.self, url, &text, err))
    document = json_read_whole(arena_str(contexts->arena, buf_str(&text)), contexts->arena, err);
  buf_free(&text);
  if (!document) {
    error_set(err, ERROR_INVALID, "loading remote context failed: %.*s: %s", STR_SHORT(url),
              error_text(err).text);
    return NULL;
  }
  context = json_member(document, STR("@context"));
  if (context)
    map_put(&contexts->remote, contexts->arena, url, context);
  else
    error_set(err, ERROR_INVALID, "invalid remote context: %.*s has no @context", STR_SHORT(url));
  return context;
}

static Context *apply_null(const ContextJob *job, Context *result, bool propagate) {
  for (size_t i = 0; i < result->terms.cap && !job->override_protected; i++) {
    const Definition *term = result->terms.entries[i].value;
    if (!term || !term->is_protected) continue;
    error_set(job->err, ERROR_INVALID, "invalid context nullification: '%.*s' is protected",
              STR_SHORT(result->terms.entries[i].key));
    return NULL;
  }
  Context *fresh = context_initial(job->contexts);
  if (!propagate) fresh->previous = result->previous;
  return fresh;
}

static Context *apply_remote(const ContextJob *job, Context *result, Str reference) {
  Str url = iri_resolve(job->contexts->arena, job->base_url, reference);
  for (size_t i = 0; i < job->remote_count && job->validating; i++)
    if (str_eq(job->remote[i], url)) return result;
  if (job->remote_count == COUNT_OF(job->remote)) {
    error_set(job->err, ERROR_LIMIT, "context overflow: %.*s includes itself, or too many others",
              STR_SHORT(url));
    return NULL;
  }
  const Json *loaded = load(job->contexts, url, job->err);
  ContextJob inner = *job;
  inner.base_url = inner.remote[inner.remote_count++] = url;
  return loaded ? context_process(&inner, result, loaded, true) : NULL;
}

static bool gather_import(const ContextJob *job, const Json *import, Map *members) {
  if (import->kind != JV_STRING)
    return fail(job->err, ERROR_INVALID, "invalid @import value: expected a string");
  Str url = iri_resolve(job->contexts->arena, job->base_url, import->text);
  const Json *loaded = load(job->contexts, url, job->err);
  if (!loaded) return false;
  if (loaded->kind != JV_OBJECT)
    return fail(job->err, ERROR_INVALID,
                "invalid remote context: an imported context is one object");
  if (json_member(loaded, STR("@import")))
    return fail(job->err, ERROR_INVALID,
                "invalid context entry: an imported context cannot import another");
  JSON_EACH(member, loaded) map_put(members, job->contexts->arena, member->key, member);
  return true;
}

bool direction_read(const Json *value, Str *direction, Error *err) {
  *direction = value->kind == JV_NULL ? STR_NONE : value->text;
  return value->kind == JV_NULL || json_is_text(value, STR("ltr")) ||
         json_is_text(value, STR("rtl")) ||
         fail(err, ERROR_INVALID, "invalid base direction: expected \"ltr\" or \"rtl\"");
}

static bool read_optional(const Json *value, Str *text, const char *code, Error *err) {
  *text = value->kind == JV_NULL ? STR_NONE : value->text;
  return value->kind == JV_NULL || value->kind == JV_STRING ||
         fail(err, ERROR_INVALID, "%s: expected a string or null", code);
}

static bool apply_settings(const ContextJob *job, Context *result, const Map *members) {
  Arena *arena = job->contexts->arena;
  Error *err = job->err;
  Str text;
  const Json *value = map_get(members, STR("@version"));
  if (value && !str_is(value->raw, "1.1"))
    return fail(err, ERROR_INVALID, "invalid @version value: expected the number 1.1");
  value = map_get(members, STR("@base"));
  if (value && !job->remote_count) {
    if (!read_optional(value, &text, "invalid base IRI", err)) return false;
    result->base = text.ptr ? iri_resolve(arena, result->base, text) : text;
    if (text.ptr && !iri_has_scheme(result->base))
      return fail(err, ERROR_INVALID, "invalid base IRI: '%.*s' is relative", STR_SHORT(text));
  }
  value = map_get(members, STR("@vocab"));
  if (value) {
    if (!read_optional(value, &text, "invalid vocab mapping", err)) return false;
    result->vocab =
        text.ptr ? context_expand_iri(result, text, RELATIVE_TO_VOCAB | RELATIVE_TO_BASE, arena)
                 : text;
  }
  value = map_get(members, STR("@language"));
  if (value && !read_optional(value, &result->language, "invalid default language", err))
    return false;
  value = map_get(members, STR("@direction"));
  if (value && !direction_read(value, &result->direction, err)) return false;
  value = map_get(members, STR("@propagate"));
  return !value || value->kind == JV_BOOLEAN ||
         fail(err, ERROR_INVALID, "invalid @propagate value: expected true or false");
}

static Context *apply(const ContextJob *job, Context *result, const Json *local, bool propagate) {
  if (local->kind == JV_NULL) return apply_null(job, result, propagate);
  if (local->kind == JV_STRING) return apply_remote(job, result, local->text);
  if (local->kind != JV_OBJECT) {
    error_set(job->err, ERROR_INVALID, "invalid local context: expected an object, a URL or null");
    return NULL;
  }
  Map members = {0};
  const Json *import = json_member(local, STR("@import"));
  if (import && !gather_import(job, import, &members)) return NULL;
  JSON_EACH(member, local) map_put(&members, job->contexts->arena, member->key, member);
  return apply_settings(job, result, &members) && context_define_terms(job, result, &members)
             ? result
             : NULL;
}

Context *context_process(const ContextJob *job, Context *active, const Json *local,
                         bool propagate) {
  if (++*job->steps > MAX_STEPS || job->contexts->arena->size > MAX_CONTEXT_MEMORY) {
    error_set(job->err, ERROR_LIMIT, "context overflow: the contexts are too many or too large");
    return NULL;
  }
  const Json *setting = json_member(local, STR("@propagate"));
  if (setting) propagate = str_is(setting->raw, "true");
  Context *result = clone(job->contexts, active);
  if (!propagate && !result->previous) result->previous = active;
  JSON_EACH_OR_ONLY(item, local)
    if (result) result = apply(job, result, item, propagate);
  return result;
}

static Context *derive(Contexts *contexts, Context *active, const Json *local, Str base_url,
                       ContextUse use, Error *err) {
  size_t steps = 0;
  ContextJob job = {.contexts = contexts,
                    .base_url = base_url,
                    .override_protected = use == USE_PROPERTY_SCOPED,
                    .steps = &steps,
                    .err = err};
  return context_process(&job, active, local, use != USE_TYPE_SCOPED);
}

Context *context_embed(Contexts *contexts, Context *active, const Json *local, Error *err) {
  Context *result = map_get(&active->derived[USE_EMBEDDED], local->raw);
  if (result) return result;
  if (local->raw.len > MAX_INLINE_SIZE) {
    error_set(err, ERROR_LIMIT, "the context is larger than the limit of %zu MiB",
              MAX_INLINE_SIZE / MIB);
    return NULL;
  }
  // Read again from a copy, since the context outlives its document.
  Str text = arena_str(contexts->arena, local->raw);
  local = json_read_whole(text, contexts->arena, err);
  result = local ? derive(contexts, active, local, contexts->base, USE_EMBEDDED, err) : NULL;
  if (result) map_put(&active->derived[USE_EMBEDDED], contexts->arena, text, result);
  return result;
}

Context *context_assume(Contexts *contexts, Context *initial, Error *err) {
  if (!contexts->loader.assumed) return initial;
  Buf url = {0};
  json_write_string(&url, str_of(contexts->loader.assumed));
  Context *result = context_embed(contexts, initial, &(Json){JV_STRING, .raw = buf_str(&url)}, err);
  buf_free(&url);
  return result;
}

Context *context_scope(Contexts *contexts, Context *active, const Definition *term, ContextUse use,
                       Error *err) {
  Str identity = {(const char *)&term->context, sizeof(const Json *)};
  Context *result = map_get(&active->derived[use], identity);
  if (result) return result;
  result = derive(contexts, active, term->context, term->base_url, use, err);
  if (result) map_put(&active->derived[use], contexts->arena, identity, result);
  return result;
}
