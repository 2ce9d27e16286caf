// The syntax of streaming literals: `always in [2 sec]`, `count 2 in {1,3}` and so on.

#include "rdf/time.h"
#include "reason/rules/program.h"

#define MAX_OFFSET ((int64_t)1 << 32)

static Time unit_named(Str name) {
  static const struct {
    const char *name;
    Time length;
  } units[] = {{"msec", MILLISECOND}, {"sec", SECOND}, {"min", MINUTE}, {"hrs", HOUR}};
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (str_is(name, units[i].name)) return units[i].length;
  return 0;
}

bool rules_read_unit(Str text, Time *unit, Error *err) {
  Str count = {text.ptr, 0};
  while (count.len < text.len && is_digit(text.ptr[count.len])) count.len++;
  int64_t times = 1;
  Time length = unit_named(str_trim(str_from(text, count.len)));
  bool read = length ? (!count.len || str_to_count(count, &times)) &&
                           !__builtin_mul_overflow(times, length, unit)
                     : span_parse(text, unit);
  return (read && *unit >= 0 && *unit <= MAX_OFFSET * MINUTE) ||
         fail(err, ERROR_INVALID, "'%.*s' is not a duration such as 1s, 500 msec, 10 min or 2 hrs",
              STR_SHORT(text));
}

// A number of time points, or a duration. Only the length of an interval may fall between two.
static int64_t parse_offset(Program *p, bool must_be_exact) {
  Scanner *s = &p->s;
  const char *where = s->at;
  if (!is_digit(scan_peek(s))) scan_expected(s, "a number");
  Str text = scan_word(s);
  if (scan_name(s).len) text = str_between(where, s->previous_end);
  int64_t offset = 0;
  Error problem;
  if (!str_to_count(text, &offset)) {
    Time span = 0;
    if (!rules_read_unit(text, &span, &problem)) scan_refuse(s, where, "%s", problem.message);
    if (must_be_exact && span % p->query->unit)
      scan_refuse(s, where, "no time point lies exactly %.*s before another", STR_SHORT(text));
    offset = (span + (!must_be_exact && scan_sees(s, ")")) * (p->query->unit - 1)) / p->query->unit;
    p->unit_is_used = true;
  }
  if (offset > MAX_OFFSET) scan_refuse(s, where, "this is past the limit of 2^32 time points");
  return s->failed ? 0 : offset;
}

static int compare_intervals(const void *a, const void *b) {
  return COMPARE(((const Interval *)a)->first, ((const Interval *)b)->first);
}

static Offsets parse_offsets(Program *p) {
  Scanner *s = &p->s;
  Offsets given = {0};
  if (scan_accept(s, "[")) {
    int64_t last = parse_offset(p, false);
    if (last && scan_accept(s, ")"))
      last--;
    else
      scan_expect(s, "]");
    arena_push(p->arena, &given, (Interval){0, last});
    return given;
  }
  if (!scan_accept(s, "{"))
    scan_expected(s, "an interval such as [10 min], or offsets such as {0,2}");
  do {
    const char *where = s->at;
    int64_t first = parse_offset(p, true);
    int64_t last = scan_accept(s, "..") ? parse_offset(p, true) : first;
    if (last < first) scan_refuse(s, where, "this range is empty");
    arena_push(p->arena, &given, (Interval){first, last});
  } while (scan_accept(s, ","));
  scan_expect(s, "}");

  qsort(given.items, given.len, sizeof(Interval), compare_intervals);
  Offsets merged = {0};
  VEC_EACH(interval, &given) {
    if (merged.len && interval->first <= vec_last(&merged).last + 1)
      vec_last(&merged).last = MAX(vec_last(&merged).last, interval->last);
    else
      arena_push(p->arena, &merged, *interval);
  }
  return merged;
}

static const Expr *parse_number(Program *p) {
  const char *where = p->s.at;
  const Expr *number = parse_argument(p);
  int64_t count = 0;
  if (!number ||
      (number->atom.term && (!str_to_count(number->atom.term->text, &count) || count > MAX_OFFSET)))
    scan_refuse(&p->s, where, "expected a whole number or a variable");
  return number;
}

void parse_look(Program *p, Literal *literal) {
  Scanner *s = &p->s;
  const char *where = s->at;
  Look look = {RECALL_AT_LEAST, build_constant(p->query, build_integer(p->query, 1))};
  if (scan_accept(s, "always")) {
    look = (Look){RECALL_ALWAYS};
  } else if (scan_accept(s, "count")) {
    look = (Look){RECALL_COUNT, parse_number(p)};
  } else if (scan_accept(s, "at")) {
    look.exceeds = scan_accept(s, "most");
    if (!look.exceeds && !scan_accept(s, "least")) scan_expected(s, "'least' or 'most'");
    look.number = parse_number(p);
  } else if (!scan_sees(s, "in")) {
    return;
  }
  bool is_zero = look.number && look.number->atom.term && str_is(look.number->atom.term->text, "0");
  if (is_zero && look.kind == RECALL_COUNT) look = (Look){RECALL_AT_LEAST, look.number, true};
  if (is_zero && !look.exceeds) scan_refuse(s, where, "'at least 0' says nothing; leave it out");
  literal->negated ^= look.exceeds;
  scan_expect(s, "in");
  look.offsets = parse_offsets(p);
  literal->look = arena_copy(p->arena, &look, sizeof look);
}
