// Create Term Definition: section 4.2 of the JSON-LD 1.1 algorithms.
#include "syntax/jsonld/context.h"

#include "rdf/iri.h"

typedef struct {
  const ContextJob *job;
  Context *result;
  const Map *members;
  Map states;
  bool protect;
  size_t depth;
} Definer;

// The values of `states`.
static char started, finished;

// One term on its way to a definition.
typedef struct {
  Str name;
  const Json *entries[KW_VOCAB + 1]; // of an expanded definition, by keyword
  bool simple, ignored;
  Definition *made;
} Draft;

static bool define(Definer *definer, Str name);

static bool refuse(const Definer *definer, const Draft *draft, const char *code) {
  return fail(definer->job->err, ERROR_INVALID, "%s: in the definition of '%.*s'", code,
              STR_SHORT(draft->name));
}

// The prefix of a compact IRI, or absent.
static Str prefix_of(Str value) {
  Str prefix = str_cut(&value, ':');
  return value.ptr && prefix.len && !str_is(prefix, "_") && !str_starts(value, STR("//"))
             ? prefix
             : STR_NONE;
}

static bool define_if_local(Definer *definer, Str name) {
  return !name.ptr || looks_like_keyword(name) || !map_get(definer->members, name) ||
         define(definer, name);
}

// IRI expansion that first defines the terms it depends on.
static bool expand(Definer *definer, Str value, Str *iri) {
  if (!define_if_local(definer, value)) return false;
  if (!context_term(definer->result, value) && !define_if_local(definer, prefix_of(value)))
    return false;
  *iri =
      context_expand_iri(definer->result, value, RELATIVE_TO_VOCAB, definer->job->contexts->arena);
  return true;
}

static bool is_identifier(Str text) { return iri_has_scheme(text) || is_blank_id(text); }
static bool has_char(Str text, char c) { return text.len && memchr(text.ptr, c, text.len); }

static bool read_entries(const Definer *definer, Draft *draft, const Json *value) {
  const Keywords allowed = BIT(KW_ID) | BIT(KW_REVERSE) | BIT(KW_CONTAINER) | BIT(KW_CONTEXT) |
                           BIT(KW_DIRECTION) | BIT(KW_INDEX) | BIT(KW_LANGUAGE) | BIT(KW_NEST) |
                           BIT(KW_PREFIX) | BIT(KW_PROTECTED) | BIT(KW_TYPE);
  bool is_type = keyword_of(draft->name) == KW_TYPE;
  if (keyword_of(draft->name) && (!is_type || value->kind != JV_OBJECT || !value->first))
    return refuse(definer, draft, "keyword redefinition");
  draft->simple = value->kind == JV_STRING;
  if (draft->simple || value->kind == JV_NULL)
    draft->entries[KW_ID] = value;
  else if (value->kind != JV_OBJECT)
    return refuse(definer, draft, "invalid term definition");
  JSON_EACH(entry, value) {
    Keyword keyword = keyword_of(entry->key);
    if (is_type && keyword != KW_PROTECTED &&
        !(keyword == KW_CONTAINER && json_is_text(entry, STR("@set"))))
      return refuse(definer, draft, "keyword redefinition");
    if (!(BIT(keyword) & allowed)) return refuse(definer, draft, "invalid term definition");
    draft->entries[keyword] = entry;
  }
  return true;
}

static bool read_type(Definer *definer, Draft *draft) {
  const Json *type = draft->entries[KW_TYPE];
  if (!type) return true;
  Str *iri = &draft->made->type;
  if (type->kind == JV_STRING && !expand(definer, type->text, iri)) return false;
  const Keywords allowed = BIT(KW_ID) | BIT(KW_JSON) | BIT(KW_NONE) | BIT(KW_VOCAB);
  return (BIT(keyword_of(*iri)) & allowed) || iri_is_absolute(*iri) ||
         refuse(definer, draft, "invalid type mapping");
}

static bool read_reverse(Definer *definer, Draft *draft) {
  const Json *reverse = draft->entries[KW_REVERSE];
  if (draft->entries[KW_ID] || draft->entries[KW_NEST])
    return refuse(definer, draft, "invalid reverse property");
  if (reverse->kind != JV_STRING) return refuse(definer, draft, "invalid IRI mapping");
  draft->made->is_reverse = true;
  draft->ignored = looks_like_keyword(reverse->text);
  if (draft->ignored) return true;
  if (!expand(definer, reverse->text, &draft->made->iri)) return false;
  return is_identifier(draft->made->iri) || refuse(definer, draft, "invalid IRI mapping");
}

static bool read_id(Definer *definer, Draft *draft) {
  const Json *id = draft->entries[KW_ID];
  Str name = draft->name;
  Str *iri = &draft->made->iri;
  if (id->kind == JV_NULL) return true;
  if (id->kind != JV_STRING) return refuse(definer, draft, "invalid IRI mapping");
  draft->ignored = looks_like_keyword(id->text) && !keyword_of(id->text);
  if (draft->ignored) return true;
  if (!expand(definer, id->text, iri)) return false;
  if (!keyword_of(*iri) && !is_identifier(*iri))
    return refuse(definer, draft, "invalid IRI mapping");
  if (keyword_of(*iri) == KW_CONTEXT) return refuse(definer, draft, "invalid keyword alias");

  if (has_char(name, '/') || (name.len > 2 && has_char((Str){name.ptr + 1, name.len - 2}, ':'))) {
    map_put(&definer->states, definer->job->contexts->arena, name, &finished);
    Str own;
    return expand(definer, name, &own) &&
           (str_eq(own, *iri) || refuse(definer, draft, "invalid IRI mapping"));
  }
  draft->made->is_prefix = draft->simple && !has_char(name, ':') &&
                           (is_one_of(iri->ptr[iri->len - 1], ":/?#[]@") || is_blank_id(*iri));
  return true;
}

// A term without an @id stands for what its own name expands to.
static bool infer_id(Definer *definer, Draft *draft) {
  Arena *arena = definer->job->contexts->arena;
  Str name = draft->name;
  Str *iri = &draft->made->iri;
  if (has_char(str_from(name, 1), ':')) {
    Str prefix = prefix_of(name);
    if (!define_if_local(definer, prefix)) return false;
    const Definition *term = prefix.ptr ? context_term(definer->result, prefix) : NULL;
    *iri = term && term->iri.ptr ? arena_concat(arena, term->iri, str_from(name, prefix.len + 1))
                                 : name;
    return true;
  }
  *iri = context_expand_iri(definer->result, name, RELATIVE_TO_VOCAB, arena);
  return keyword_of(name) || is_identifier(*iri) || refuse(definer, draft, "invalid IRI mapping");
}

static bool read_iri(Definer *definer, Draft *draft) {
  const Json *id = draft->entries[KW_ID];
  if (draft->entries[KW_REVERSE]) return read_reverse(definer, draft);
  return id && !json_is_text(id, draft->name) ? read_id(definer, draft) : infer_id(definer, draft);
}

static bool is_valid_container(Keywords container) {
  Keywords rest = container & ~BIT(KW_SET);
  if (rest & BIT(KW_GRAPH))
    rest &= ~BIT(KW_GRAPH), container = BIT(KW_ID) | BIT(KW_INDEX);
  else if (container == BIT(KW_LIST))
    return true;
  else
    container = BIT(KW_ID) | BIT(KW_INDEX) | BIT(KW_LANGUAGE) | BIT(KW_TYPE);
  return !(rest & ~container) && !(rest & (rest - 1));
}

static bool read_container(const Definer *definer, Draft *draft) {
  const Json *value = draft->entries[KW_CONTAINER];
  Definition *made = draft->made;
  if (!value || (value->kind == JV_NULL && made->is_reverse)) return true;
  JSON_EACH_OR_ONLY(item, value) made->container |= BIT(keyword_of(item->text));
  if (made->is_reverse && (made->container & ~(BIT(KW_SET) | BIT(KW_INDEX))))
    return refuse(definer, draft, "invalid reverse property");
  if (!is_valid_container(made->container))
    return refuse(definer, draft, "invalid container mapping");
  if (!(made->container & BIT(KW_TYPE))) return true;
  if (!made->type.ptr) made->type = STR("@id");
  return keyword_of(made->type) == KW_ID || keyword_of(made->type) == KW_VOCAB ||
         refuse(definer, draft, "invalid type mapping");
}

static bool read_index(Definer *definer, Draft *draft) {
  const Json *index = draft->entries[KW_INDEX];
  if (!index) return true;
  Str iri = STR_NONE;
  if (index->kind == JV_STRING && !expand(definer, index->text, &iri)) return false;
  draft->made->index = index->text;
  return ((draft->made->container & BIT(KW_INDEX)) && iri_has_scheme(iri)) ||
         refuse(definer, draft, "invalid term definition");
}

static bool read_scoped_context(const Definer *definer, Draft *draft) {
  const Json *local = draft->entries[KW_CONTEXT];
  if (!local) return true;
  draft->made->context = local;
  draft->made->base_url = definer->job->base_url;
  ContextJob trial = *definer->job;
  trial.override_protected = trial.validating = true;
  trial.depth = definer->depth;
  if (context_process(&trial, definer->result, local, true)) return true;
  error_prefix(trial.err, "invalid scoped context");
  return false;
}

static bool read_options(const Definer *definer, Draft *draft) {
  Definition *made = draft->made;
  const Json *value = draft->entries[KW_PROTECTED];
  if (value && value->kind != JV_BOOLEAN) return refuse(definer, draft, "invalid @protected value");
  made->is_protected = value ? str_is(value->raw, "true") : definer->protect;

  value = draft->entries[KW_TYPE] ? NULL : draft->entries[KW_LANGUAGE];
  if (value && value->kind != JV_NULL && value->kind != JV_STRING)
    return refuse(definer, draft, "invalid language mapping");
  made->has_language = value != NULL;
  if (value && value->kind == JV_STRING) made->language = value->text;

  value = draft->entries[KW_TYPE] ? NULL : draft->entries[KW_DIRECTION];
  made->has_direction = value != NULL;
  if (value && !direction_read(value, &made->direction, definer->job->err)) return false;

  value = draft->entries[KW_NEST];
  if (value &&
      (value->kind != JV_STRING || (keyword_of(value->text) && keyword_of(value->text) != KW_NEST)))
    return refuse(definer, draft, "invalid @nest value");
  if (value) made->nest = value->text;

  value = draft->entries[KW_PREFIX];
  if (!value) return true;
  if (has_char(draft->name, ':') || has_char(draft->name, '/'))
    return refuse(definer, draft, "invalid term definition");
  if (value->kind != JV_BOOLEAN) return refuse(definer, draft, "invalid @prefix value");
  made->is_prefix = str_is(value->raw, "true");
  return !made->is_prefix || !keyword_of(made->iri) ||
         refuse(definer, draft, "invalid term definition");
}

static bool same_json(const Json *a, const Json *b) {
  if (!a || !b) return a == b;
  Buf x = {0};
  Buf y = {0};
  json_write_canonical(&x, a);
  json_write_canonical(&y, b);
  bool same = str_eq(buf_str(&x), buf_str(&y));
  buf_free(&x);
  buf_free(&y);
  return same;
}

static bool same_definition(const Definition *a, const Definition *b) {
  return str_eq(a->iri, b->iri) && str_eq(a->type, b->type) && str_eq(a->language, b->language) &&
         str_eq(a->direction, b->direction) && str_eq(a->index, b->index) &&
         str_eq(a->nest, b->nest) && a->container == b->container &&
         a->has_language == b->has_language && a->has_direction == b->has_direction &&
         a->is_prefix == b->is_prefix && a->is_reverse == b->is_reverse &&
         same_json(a->context, b->context);
}

static bool build(Definer *definer, Str name) {
  Arena *arena = definer->job->contexts->arena;
  Draft draft = {.name = name, .made = ARENA_NEW(arena, Definition)};
  if (!name.len) return refuse(definer, &draft, "invalid term definition");
  if (looks_like_keyword(name) && !keyword_of(name)) return true;
  Definition *previous = map_get(&definer->result->terms, name);
  if (previous) map_put(&definer->result->terms, arena, name, NULL);
  if (!read_entries(definer, &draft, map_get(definer->members, name)) ||
      !read_type(definer, &draft) || !read_iri(definer, &draft))
    return false;
  if (!draft.ignored && (!read_container(definer, &draft) || !read_index(definer, &draft) ||
                         !read_scoped_context(definer, &draft) || !read_options(definer, &draft)))
    return false;
  if (draft.ignored) draft.made = NULL;
  if (previous && previous->is_protected && !definer->job->override_protected) {
    if (!draft.made || !same_definition(previous, draft.made))
      return refuse(definer, &draft, "protected term redefinition");
    draft.made = previous;
  }
  map_put(&definer->result->terms, arena, name, draft.made);
  definer->result->has_aliases |= draft.made && keyword_of(draft.made->iri);
  definer->result->has_scopes |= draft.made && draft.made->context;
  return true;
}

static bool define(Definer *definer, Str name) {
  Arena *arena = definer->job->contexts->arena;
  const char *state = map_get(&definer->states, name);
  if (state == &finished) return true;
  if (state)
    return fail(definer->job->err, ERROR_INVALID, "cyclic IRI mapping: '%.*s' depends on itself",
                STR_SHORT(name));
  if (++definer->depth > MAX_NESTING)
    return fail(definer->job->err, ERROR_LIMIT, "terms depend on each other more than %d deep",
                MAX_NESTING);
  map_put(&definer->states, arena, name, &started);
  if (!build(definer, name)) return false;
  map_put(&definer->states, arena, name, &finished);
  definer->depth--;
  return true;
}

bool context_define_terms(const ContextJob *job, Context *result, const Map *members) {
  const Keywords settings = BIT(KW_BASE) | BIT(KW_DIRECTION) | BIT(KW_IMPORT) | BIT(KW_LANGUAGE) |
                            BIT(KW_PROPAGATE) | BIT(KW_PROTECTED) | BIT(KW_VERSION) | BIT(KW_VOCAB);
  const Json *protect = map_get(members, STR("@protected"));
  if (protect && protect->kind != JV_BOOLEAN)
    return fail(job->err, ERROR_INVALID, "invalid @protected value: expected true or false");
  Definer definer = {job, result, members, .protect = protect && str_is(protect->raw, "true"),
                     .depth = job->depth};
  for (size_t i = 0; i < members->cap; i++) {
    Str name = members->entries[i].key;
    if (name.ptr && !(BIT(keyword_of(name)) & settings) && !define(&definer, name)) return false;
  }
  return true;
}
