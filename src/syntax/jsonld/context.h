// Context processing and IRI expansion: sections 4.1, 4.2 and 5.2 of the JSON-LD 1.1 algorithms.
// Messages begin with the error code that the specification gives.
#pragma once

#include "base/map.h"
#include "rdf/term.h"
#include "syntax/json.h"
#include "syntax/loader.h"

// Most of JSON-LD takes one value in place of an array of it.
#define JSON_EACH_OR_ONLY(item, value)                                                             \
  for (Json *item = (value)->kind == JV_ARRAY ? (value)->first : (Json *)(value); item;            \
       item = item == (value) ? NULL : item->next)

typedef enum {
  KW_NOT_ONE,
  KW_BASE,
  KW_CONTAINER,
  KW_CONTEXT,
  KW_DIRECTION,
  KW_GRAPH,
  KW_ID,
  KW_IMPORT,
  KW_INCLUDED,
  KW_INDEX,
  KW_JSON,
  KW_LANGUAGE,
  KW_LIST,
  KW_NEST,
  KW_NONE,
  KW_PREFIX,
  KW_PROPAGATE,
  KW_PROTECTED,
  KW_REVERSE,
  KW_SET,
  KW_TYPE,
  KW_VALUE,
  KW_VERSION,
  KW_VOCAB,
} Keyword;

// A set of keywords, as a container mapping is.
typedef uint32_t Keywords;
#define BIT(keyword) ((Keywords)1 << (keyword))

Keyword keyword_of(Str text);
// An @ and letters. Such words are reserved, and ignored unless they are keywords.
bool looks_like_keyword(Str text);
static inline bool is_blank_id(Str text) { return str_starts(text, STR("_:")); }

// Absent text stands for the specification's null.
typedef struct {
  Str iri; // or a keyword, or a blank node's identifier
  Str type, language, direction, index, nest;
  Keywords container;
  bool has_language, has_direction, is_prefix, is_protected, is_reverse;
  const Json *context; // scoped
  Str base_url;        // of the scoped context
} Definition;

typedef struct Context {
  Map terms; // of Definition
  Str base, vocab, language, direction;
  bool has_aliases, has_scopes; // whether any term may be a keyword's alias, or have a context
  struct Context *previous;
  Map derived[3]; // the contexts made from this one, by ContextUse and local context
  Map keys;       // of Key
} Context;

// What outlives one document. Contexts and the JSON that they refer to live in `arena`.
typedef struct {
  Arena *arena;
  Str base;
  Loader loader;
  Map remote; // the @context of each URL that was loaded
} Contexts;

typedef enum { USE_EMBEDDED, USE_PROPERTY_SCOPED, USE_TYPE_SCOPED } ContextUse;

Context *context_initial(Contexts *contexts);
// With the loader's assumed context applied, if it has one.
MUST_USE Context *context_assume(Contexts *contexts, Context *initial, Error *err);
// The result of a document's own @context, or of a term's. Both are cached.
MUST_USE Context *context_embed(Contexts *contexts, Context *active, const Json *local, Error *err);
MUST_USE Context *context_scope(Contexts *contexts, Context *active, const Definition *term,
                                ContextUse use, Error *err);

static inline const Definition *context_term(const Context *context, Str term) {
  return map_get(&context->terms, term);
}

enum { RELATIVE_TO_VOCAB = 1, RELATIVE_TO_BASE = 2 };

// An IRI, a blank node's identifier, a keyword, or absent. New text goes in `arena`.
Str context_expand_iri(const Context *context, Str value, unsigned relative, Arena *arena);

// What a member's name means.
typedef struct {
  Str iri;
  Keyword keyword;
  bool is_property;
  const Term *predicate; // NULL if `iri` is not a valid one
  const Definition *term;
} Key;

Key context_key(Contexts *contexts, Context *context, Str name, Arena *arena);
Key key_of_iri(Str name, Str iri, Arena *arena);

// Shared by context.c and definition.c: the processing of one local context.
typedef struct {
  Contexts *contexts;
  Str base_url;
  Str remote[32]; // the URLs that led here
  size_t remote_count;
  bool override_protected, validating;
  size_t depth;
  size_t *steps; // in the whole attempt, which bounds contexts that multiply each other
  Error *err;
} ContextJob;

MUST_USE Context *context_process(const ContextJob *job, Context *active, const Json *local,
                                  bool propagate);
// Defines in `result` each term of `members`, a map of Json.
MUST_USE bool context_define_terms(const ContextJob *job, Context *result, const Map *members);
// Reads a base direction: "ltr", "rtl" or null.
MUST_USE bool direction_read(const Json *value, Str *direction, Error *err);
