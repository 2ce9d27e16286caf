#include "reason/atoms.h"

#include "base/utf8.h"
#include "engine/report.h"
#include "reason/rules/scanner.h"
#include "syntax/writer.h"

static Str take_word(Str *rest) {
  Str word = {rest->ptr, 0};
  while (word.len < rest->len && !is_space(word.ptr[word.len])) word.len++;
  *rest = str_trim(str_from(*rest, word.len));
  return word;
}

bool atoms_read_time(LogClock *clock, Str *line, Time *time, Error *err) {
  *line = str_trim(utf8_skip_bom(*line));
  *time = NO_TIME;
  if (!line->len || line->ptr[0] == '%') return true;
  Str text = take_word(line);
  int64_t count = 0;
  bool counts = str_to_count(text, &count);
  if (!counts && line->len && is_digit(line->ptr[0]))
    text = str_between(text.ptr, str_end(take_word(line)));
  if (counts ? __builtin_mul_overflow(count, clock->unit, time) || *time > TIME_MAX / 2
             : !timestamp_parse(text, clock->zone, time, err))
    return fail(err, ERROR_INVALID,
                "a line starts with a time, such as 12 or 2027-01-31T10:00:00, not '%.*s'",
                STR_SHORT(text));
  if (clock->style == (counts ? CLOCK_DATES : CLOCK_COUNTS))
    return fail(err, ERROR_INVALID, "the log mixes numbered time points with dates");
  clock->style = counts ? CLOCK_COUNTS : CLOCK_DATES;
  return true;
}

const Term *atoms_property(Arena *arena, Str name, size_t arity, size_t argument) {
  const char place[] = {'/', (char)('0' + arity), (char)('0' + argument)};
  return term_new(arena, term_iri(arena_concat(arena, name, (Str){place, sizeof place})));
}

typedef VEC(Triple) Triples;

static void read_atom(Scanner *s, Triples *triples) {
  Str name = scan_name(s);
  if (!name.len) scan_expected(s, "an atom");
  const Term *arguments[MAX_ARITY] = {term_new(s->arena, term_blank(name, STR_NONE))};
  size_t arity = 0;
  if (scan_accept(s, "(") && !scan_accept(s, ")")) {
    do {
      arguments[arity] = scan_constant(s);
      if (!arguments[arity++]) scan_expected(s, "a number, a symbol or a string");
    } while (arity < MAX_ARITY && scan_accept(s, ","));
    scan_expect(s, ")");
  }
  Str label = {arena_copy(s->arena, &triples->len, sizeof triples->len), sizeof triples->len};
  const Term *node = term_new(s->arena, term_blank(label, STR_NONE));
  for (size_t i = 0; i < MAX(arity, 1); i++)
    arena_push(s->arena, triples,
               (Triple){node, atoms_property(s->arena, name, arity, i), arguments[i]});
}

bool atoms_read(Str rest, Time time, Arena *arena, Element *element, Error *err) {
  Scanner s = scanner_make(rest, arena, err);
  Triples triples = {0};
  while (!scan_ended(&s)) {
    read_atom(&s, &triples);
    if (!scan_ended(&s) && !scan_accept(&s, ".")) scan_expect(&s, ";");
  }
  *element = (Element){term_new(arena, term_blank(STR("line"), STR_NONE)),
                       time,
                       triples.items,
                       (uint32_t)triples.len,
                       (uint32_t)triples.len,
                       0};
  return !s.failed;
}

void atoms_write_term(Buf *out, const Term *term) {
  bool is_bare = term->kind == TERM_LITERAL &&
                 (str_is(term->tag, XSD "integer") || str_is(term->tag, XSD "decimal") ||
                  str_is(term->tag, RULE_SYMBOL));
  if (is_bare)
    buf_add(out, term->text);
  else
    write_term(out, term);
}

static void write_time(Buf *out, Time time, const LogClock *clock) {
  if (clock->style == CLOCK_COUNTS) {
    integer_write(out, time / clock->unit);
    return;
  }
  timestamp_write(out, time);
  out->len -= clock->unit % SECOND ? strlen("Z") : strlen(".000Z");
}

static int compare_atoms(const void *a, const void *b) {
  return str_compare(*(const Str *)a, *(const Str *)b);
}

void atoms_write(Buf *out, const Query *program, const Solutions *solutions,
                 const LogClock *clock) {
  Buf text = {0};
  Str *atoms = mem_zeroed(solutions->count, sizeof *atoms);
  for (size_t row = 0; row < solutions->count; row++) {
    const Shown *shown = &program->shown.items[report_shown_at(solutions, row)];
    size_t start = text.len;
    buf_add(&text, shown->name);
    for (size_t i = 1; i <= shown->arity; i++) {
      buf_add_char(&text, i > 1 ? ',' : '(');
      atoms_write_term(&text, dictionary_term(solutions->dictionary,
                                              solutions->cells[row * solutions->width + i]));
    }
    if (shown->arity) buf_add_char(&text, ')');
    atoms[row].len = text.len - start;
  }
  for (size_t row = 0; row < solutions->count; row++)
    atoms[row].ptr = row ? str_end(atoms[row - 1]) : text.ptr;
  qsort(atoms, solutions->count, sizeof *atoms, compare_atoms);

  if (solutions->time != NO_TIME) write_time(out, solutions->time, clock);
  for (size_t row = 0; row < solutions->count; row++) {
    if (row || solutions->time != NO_TIME) buf_add_char(out, ' ');
    buf_add(out, atoms[row]);
    buf_add_char(out, ';');
  }
  buf_add_char(out, '\n');
  free(atoms);
  buf_free(&text);
}
