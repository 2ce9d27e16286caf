#include "syntax/turtle/terms.h"

#include "rdf/iri.h"
#include "rdf/vocab.h"

void *terms_refuse(Grammar *t, ErrorCode code, const char *format, ...) {
  if (t->failed) return NULL;
  va_list args;
  va_start(args, format);
  error_vset(t->piece->err, code, format, args);
  va_end(args);
  t->piece->fault = t->token.raw.ptr;
  t->token.kind = TOKEN_BAD;
  t->failed = true;
  return NULL;
}

static size_t budget(const Grammar *t) {
  return t->scope->reserve +
         expansion_allowed((size_t)(str_end(t->token.raw) - t->piece->text.ptr));
}

void terms_spend(Grammar *t, size_t bytes) {
  if (UNLIKELY(!piece_room(t->piece))) terms_refuse(t, ERROR_LIMIT, PAST_CEILING);
  if ((t->spent += bytes) > t->scope->reserve && t->spent > budget(t))
    terms_refuse(t, ERROR_LIMIT, "'%.*s' and its like expand to far more than the text's size",
                 STR_SHORT(t->token.raw));
}

void *terms_expected(Grammar *t, const char *what) {
  if (t->token.kind == TOKEN_END)
    return terms_refuse(t, ERROR_TRUNCATED, "the input ends in the middle of a statement");
  if (t->token.kind == TOKEN_BAD)
    return terms_refuse(t, ERROR_INVALID, "%.*s", STR_ARG(t->token.text));
  if (is_symbol(t, '<'))
    return terms_refuse(t, ERROR_INVALID,
                        "this IRI is not closed, or has a character that no IRI may");
  return terms_refuse(t, ERROR_INVALID, "expected %s, not '%.*s'", what, STR_SHORT(t->token.raw));
}

static Str use(Grammar *t, const Buf *binding) {
  terms_spend(t, binding->len);
  t->binding = binding;
  if (!t->trace) return buf_str(binding);
  // Only the latest are looked at, since one that is listed twice does no harm.
  size_t count = t->trace->bindings.len;
  bool is_listed = false;
  for (size_t i = count - MIN(count, 16); i < count; i++)
    is_listed |= t->trace->bindings.items[i] == binding;
  if (!is_listed) vec_push(&t->trace->bindings, binding);
  return buf_str(binding);
}

Str terms_iri(Grammar *t) {
  const Token *token = &t->token;
  Arena *arena = t->piece->arena;
  if (!is_iri(t)) return terms_expected(t, "an IRI"), STR("");
  if (token->kind == TOKEN_PREFIXED) {
    const Buf *namespace = map_get(&t->scope->prefixes, token->prefix);
    if (namespace && namespace->len) return arena_concat(arena, use(t, namespace), token->text);
    terms_refuse(t, ERROR_INVALID, "'%.*s' has a prefix that is not declared",
                 STR_SHORT(token->raw));
    return STR("");
  }
  if (iri_has_scheme(token->text)) return arena_str(arena, token->text);
  Str iri = iri_resolve(arena, use(t, &t->scope->base), token->text);
  if (!iri_is_absolute(iri))
    terms_refuse(t, ERROR_INVALID, "'%.*s' is not a valid absolute IRI", STR_SHORT(token->text));
  return iri;
}

static const Term *mentioned(Grammar *t, Mention mention) {
  if (mention.raw.ptr - t->piece->text.ptr > (ptrdiff_t)LONGEST_TRACED) t->trace = NULL;
  if (t->trace) vec_push(&t->trace->mentions, mention);
  return mention.term;
}

Term unlabelled_blank(size_t number, Arena *arena) {
  enum { ROOM = 32 }; // enough never to leave the arena
  Buf label = {arena_alloc(arena, ROOM), 0, ROOM};
  buf_add_char(&label, 'b');
  buf_add_uint(&label, number);
  return term_blank(buf_str(&label), STR("unlabelled"));
}

const Term *terms_new_blank(Grammar *t) {
  const Term *term = made(t, unlabelled_blank(++t->scope->blanks, t->piece->arena));
  return mentioned(t, (Mention){TOKEN_END, {t->token.raw.ptr, 0}, term});
}

const Term *terms_resource(Grammar *t, const char *what) {
  if (!is_iri(t) && t->token.kind != TOKEN_BLANK) return terms_expected(t, what);
  t->binding = NULL;
  const Term *term =
      made(t, is_iri(t) ? term_iri(terms_iri(t))
                        : term_blank(arena_str(t->piece->arena, t->token.text), STR_NONE));
  mentioned(t, (Mention){t->token.kind, t->token.raw, term, t->binding});
  advance(t);
  return term;
}

// The literal with this text, and the language or datatype that may follow.
static Term tagged(Grammar *t, Str text) {
  Term term;
  if (t->token.kind == TOKEN_LANGUAGE) {
    term = term_tagged(text, arena_str(t->piece->arena, t->token.text));
  } else if (t->token.kind == TOKEN_SYMBOL && str_eq(t->token.raw, STR("^^"))) {
    advance(t);
    term = term_literal(text, terms_iri(t));
  } else {
    return term_literal(text, STR_NONE);
  }
  advance(t);
  return term;
}

static const Term *quoted(Grammar *t) {
  Str raw = t->token.raw;
  Str text = arena_str(t->piece->arena, t->token.text);
  advance(t);
  return mentioned(t, (Mention){TOKEN_STRING, raw, made(t, tagged(t, text))});
}

// A number or a boolean.
static const Term *bare(Grammar *t) {
  static const Str datatypes[] = {[TOKEN_WORD] = STR_INIT(XSD "boolean"),
                                  [TOKEN_INTEGER] = STR_INIT(XSD "integer"),
                                  [TOKEN_DECIMAL] = STR_INIT(XSD "decimal"),
                                  [TOKEN_DOUBLE] = STR_INIT(XSD "double")};
  const char *start = t->token.raw.ptr;
  bool is_boolean = str_eq(t->token.raw, STR("true")) || str_eq(t->token.raw, STR("false"));
  bool is_signed = take(t, '-') || take(t, '+');
  if (!is_boolean && (t->token.kind < TOKEN_INTEGER || t->token.raw.ptr != start + is_signed))
    return terms_expected(t, is_signed ? "a number after the sign" : "an object");
  Str raw = str_between(start, str_end(t->token.raw));
  const Term *term =
      made(t, term_literal(arena_str(t->piece->arena, raw), datatypes[t->token.kind]));
  if (!is_boolean) mentioned(t, (Mention){t->token.kind, raw, term});
  advance(t);
  return term;
}

const Term *terms_object(Grammar *t) {
  if (t->token.kind == TOKEN_STRING) return quoted(t);
  return is_lines(t) || is_iri(t) || t->token.kind == TOKEN_BLANK ? terms_resource(t, "an object")
                                                                  : bare(t);
}
