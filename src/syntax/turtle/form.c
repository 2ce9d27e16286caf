#include "syntax/turtle/form.h"

#include <limits.h>

#include "syntax/json.h"
#include "syntax/sample.h"

typedef struct {
  TokenKind kind;
  Variation seen;
  Str binding; // the namespace or base
  TermMould mould;
} Slot;

// Bytes that have never differed, and then the rest of a slot's token.
typedef struct {
  Str fixed;
  const Slot *slot;
  const Term **term;
  char closer;  // if plain bytes and then this are sure to finish the token
  uint8_t stem; // a hash of the shared bytes, which says where among the recent IRIs to look
} Hole;

typedef struct {
  const Buf *binding;
  Str value;
} Need;

struct Form {
  Str sample;
  Dialect dialect;
  size_t lines, spent;
  VEC(Need) needs;
  Buf *declared;
  Str declaration;
  size_t slot_count, hole_count, quad_count;
  Slot *slots;
  Hole *holes;
  Str ending; // after the last hole
  QuadPlaces *quads;
  const Term **terms; // of the slots
};

static bool is_number(TokenKind kind) { return kind >= TOKEN_INTEGER; }

// Reading

// Returns the end of a token like the slot's, or NULL.
NOINLINE static const char *read_token(const Slot *slot, Str input, Arena *arena, Str *text) {
  size_t sign = is_number(slot->kind) && input.len && is_one_of(input.ptr[0], "+-");
  Token token;
  lexer_next(&token, str_from(input, sign), arena);
  if (token.kind != slot->kind || token.raw.ptr != input.ptr + sign) return NULL;
  if (token.kind == TOKEN_IRI || token.kind == TOKEN_STRING) {
    if (find_bad_byte(token.raw) || memchr(token.raw.ptr, '\n', token.raw.len)) return NULL;
  }
  if (token.kind == TOKEN_IRI && slot->binding.len) {
    *text = arena_str(arena, iri_resolve(arena, slot->binding, token.text));
    return iri_is_absolute(*text) ? str_end(token.raw) : NULL;
  }
  if (token.kind == TOKEN_IRI && !iri_has_scheme(token.text)) return NULL;
  *text = arena_concat(arena, sign ? (Str){input.ptr, 1} : slot->binding, token.text);
  return str_end(token.raw);
}

// These two start just past the hole's fixed bytes, and return the end of its token, or NULL.

ALWAYS_INLINE const char *read_text(const Hole *hole, const char *at, const char *end, Arena *arena,
                                    Str *text) {
  const char *start = at - hole->slot->seen.shared;
  if (hole->closer) {
    at = hole->closer == '>' ? scan_until(at, end, ends_plain_iri)
                             : scan_until(at, end, json_ends_plain_text);
    // Two quotes may be the start of three.
    if (at < end && *at == hole->closer && at > start + 1) {
      char *copy = arena_alloc(arena, (size_t)(at - start - 1));
      *text = str_between(copy, text_copy(copy, str_between(start + 1, at)));
      return at + 1;
    }
  }
  return read_token(hole->slot, str_between(start, end), arena, text);
}

ALWAYS_INLINE const char *read_term(const Hole *hole, const char *at, const char *end, Arena *arena,
                                    RecentIris *recent) {
  const Term **like =
      hole->closer == '>' ? &recent->terms[hole->stem % COUNT_OF(recent->terms)] : NULL;
  if (like && *like) {
    Str iri = (*like)->text;
    const char *start = at - hole->slot->seen.shared + 1;
    if ((size_t)(end - start) > iri.len && start[iri.len] == '>' &&
        bytes_equal(start, iri.ptr, iri.len)) {
      *hole->term = *like;
      return start + iri.len + 1;
    }
  }
  Str text;
  if (UNLIKELY(!(at = read_text(hole, at, end, arena, &text)))) return NULL;
  *hole->term = term_cast_in(arena, &hole->slot->mould, text);
  if (like) *like = *hole->term;
  return at;
}

// The text from `at` on was to start with these bytes of the sample, or with a token after them.
NOINLINE static void note_parting(const Form *form, Str fixed, const char *at, const char *end,
                                  size_t *parting) {
  size_t same = 0;
  while (same < fixed.len && at + same < end && at[same] == fixed.ptr[same]) same++;
  *parting = (size_t)(fixed.ptr + same + 1 - form->sample.ptr) << CHAR_BIT |
             (at + same < end ? (uint8_t)at[same] : 0);
}

ALWAYS_INLINE const char *read_holes(Form *form, const Piece *piece, RecentIris *recent,
                                     size_t *blanks, size_t *parting) {
  const char *at = piece->text.ptr;
  const char *end = str_end(piece->text);
  for (const Hole *hole = form->holes; hole < form->holes + form->hole_count; hole++) {
    const char *next = bytes_start(at, end, hole->fixed) ? at + hole->fixed.len : NULL;
    if (next && hole->slot->kind == TOKEN_END)
      *hole->term = term_new(piece->arena, unlabelled_blank(++*blanks, piece->arena));
    else if (next)
      next = read_term(hole, next, end, piece->arena, recent);
    if (UNLIKELY(!next)) return note_parting(form, hole->fixed, at, end, parting), NULL;
    at = next;
  }
  if (!bytes_start(at, end, form->ending))
    return note_parting(form, form->ending, at, end, parting), NULL;
  at += form->ending.len;
  // Other bytes might make the final dot part of a name or a number.
  return (at < end ? is_space(*at) : piece->last) ? at : NULL;
}

FLATTEN bool form_match(Form *form, Scope *scope, RecentIris *recent, Piece *piece, size_t *spent,
                        size_t *parting) {
  *parting = scope->dialect;
  if (form->dialect != scope->dialect) return false;
  size_t blanks = scope->blanks;
  const char *end = read_holes(form, piece, recent, &blanks, parting);
  if (!end) return false;
  VEC_EACH(need, &form->needs)
    if (!text_equal(buf_str(need->binding), need->value)) return false;

  quads_add_from(piece->quads, form->quads, form->quad_count);
  if (form->declared) scope_declare(scope, form->declared, form->declaration);
  scope->blanks = blanks;
  piece->lines = form->lines;
  piece->text = str_between(end, str_end(piece->text));
  *spent = form->spent;
  return true;
}

// Learning

// The bytes that say what kind of token it is, and in which namespace.
static size_t lead_size(const Mention *mention) {
  Str raw = mention->raw;
  if (mention->kind == TOKEN_PREFIXED) return str_cut(&raw, ':').len + 1;
  return mention->kind != TOKEN_END && !is_number(mention->kind);
}

bool form_outline(const Example *example, Buf *out) {
  const Trace *trace = example->trace;
  const char *done = example->text.ptr;
  size_t least = example->text.len; // the size of the shortest statement of this form
  buf_add_char(out, (char)example->dialect);
  VEC_EACH(mention, &trace->mentions) {
    Str raw = mention->raw;
    // Another number might join the token before it.
    if (is_number(mention->kind) && !is_one_of(raw.ptr[-1], " \t\r\n(,>")) return false;
    if (memchr(raw.ptr, '\n', raw.len)) return false;
    buf_add(out, str_between(done, raw.ptr + lead_size(mention)));
    buf_add(out, (Str){(char[]){'\0', (char)(1 + mention->kind), mention->binding ? 'b' : '-'}, 3});
    done = str_end(raw);
    least -= raw.len - lead_size(mention);
  }
  buf_add(out, str_between(done, str_end(example->text)));
  // So no statement of the form needs the reserve. A directive that used the base may have changed
  // it, and a comment at the end of the input might have gone on.
  if (example->spent > expansion_allowed(least) ||
      (trace->declared ? trace->bindings.len : example->quads->len == example->first_quad))
    return false;
  VEC_EACH(binding, &trace->bindings) {
    buf_add(out, STR("\0\0"));
    buf_add(out, buf_str(*binding));
  }
  return true;
}

static char closer_of(const Slot *slot) {
  if (slot->kind == TOKEN_STRING) return slot->seen.raw.ptr[0] == '"' ? '"' : 0;
  return slot->kind == TOKEN_IRI &&
                 iri_has_scheme((Str){slot->seen.raw.ptr + 1, slot->seen.shared - 1})
             ? '>'
             : 0;
}

static void cut_holes(Form *form) {
  const char *done = form->sample.ptr;
  form->hole_count = 0;
  for (size_t i = 0; i < form->slot_count; i++) {
    const Slot *slot = &form->slots[i];
    if (!slot->seen.varies) continue;
    form->holes[form->hole_count++] =
        (Hole){variation_lead(&slot->seen, &done), slot, &form->terms[i], closer_of(slot),
               (uint8_t)hash_bytes((Str){slot->seen.raw.ptr, slot->seen.shared}, 0)};
  }
  form->ending = str_between(done, str_end(form->sample));
}

void form_widen(Form *form, const Example *example) {
  for (size_t i = 0; i < form->slot_count; i++)
    variation_widen(&form->slots[i].seen, example->trace->mentions.items[i].raw);
  cut_holes(form);
}

static Slot learn_slot(Arena *arena, const Mention *mention, Str raw, const Term *term) {
  Slot slot = {mention->kind,
               {raw, mention->kind == TOKEN_END, lead_size(mention)},
               .mould = term_mould(term)};
  if (slot.kind == TOKEN_IRI)
    slot.seen.shared = (size_t)(scan_until(raw.ptr + 1, str_end(raw), ends_plain_iri) - raw.ptr);
  if (slot.kind == TOKEN_STRING && raw.ptr[0] == '"')
    slot.seen.shared =
        (size_t)(scan_until(raw.ptr + 1, str_end(raw), json_ends_plain_text) - raw.ptr);
  if (mention->binding) slot.binding = arena_str(arena, buf_str(mention->binding));
  return slot;
}

// `places` says, by a term's address, where the form has it.
static Place place_of(Map *places, Arena *scratch, const Term *const *term, Arena *arena) {
  Str address = {(const char *)term, sizeof(const Term *)};
  const Term **place = map_get(places, address);
  if (place) return place;
  place = ARENA_NEW(arena, const Term *);
  if (*term) *place = term_copy(arena, *term);
  map_put(places, scratch, address, place);
  return place;
}

static void learn_quads(Form *form, Arena *arena, const Example *example) {
  Arena scratch = {0};
  Map places = {0};
  for (size_t i = 0; i < form->slot_count; i++) {
    const Term *const *term = &example->trace->mentions.items[i].term;
    map_put(&places, &scratch, (Str){(const char *)term, sizeof(const Term *)}, &form->terms[i]);
  }
  form->quads = arena_alloc(arena, form->quad_count * sizeof *form->quads);
  for (size_t i = 0; i < form->quad_count; i++) {
    const Quad *quad = &example->quads->items[example->first_quad + i];
    const Term *const *terms[] = {&quad->triple.subject, &quad->triple.predicate,
                                  &quad->triple.object, &quad->graph};
    for (size_t j = 0; j < COUNT_OF(terms); j++)
      form->quads[i][j] = place_of(&places, &scratch, terms[j], arena);
  }
  arena_free(&scratch);
}

Form *form_new(Arena *arena, const Example *example) {
  const Trace *trace = example->trace;
  size_t count = trace->mentions.len;
  Form *form = ARENA_NEW(arena, Form);
  *form = (Form){arena_str(arena, example->text),
                 example->dialect,
                 str_count(example->text, '\n'),
                 example->spent,
                 .declared = trace->declared,
                 .slot_count = count,
                 .quad_count = example->quads->len - example->first_quad,
                 .slots = ARENA_ARRAY(arena, Slot, count),
                 .holes = ARENA_ARRAY(arena, Hole, count),
                 .terms = ARENA_ARRAY(arena, const Term *, count)};
  if (trace->declared) form->declaration = arena_str(arena, buf_str(trace->declared));
  VEC_EACH(binding, &trace->bindings)
    arena_push(arena, &form->needs, (Need){*binding, arena_str(arena, buf_str(*binding))});
  for (size_t i = 0; i < count; i++) {
    const Mention *mention = &trace->mentions.items[i];
    Str raw = {form->sample.ptr + (mention->raw.ptr - example->text.ptr), mention->raw.len};
    form->terms[i] = term_copy(arena, mention->term);
    form->slots[i] = learn_slot(arena, mention, raw, form->terms[i]);
  }
  learn_quads(form, arena, example);
  cut_holes(form);
  return form;
}
