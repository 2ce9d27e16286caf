// What RSP-QL, C-SPARQL and CQELS-QL add to SPARQL: REGISTER, streams and windows.
#include "query/parser.h"

#include "rdf/iri.h"
#include "rdf/time.h"

void parse_emit(QueryParser *p) {
  static const char *const names[] = {
      [EMIT_RSTREAM] = "RSTREAM", [EMIT_ISTREAM] = "ISTREAM", [EMIT_DSTREAM] = "DSTREAM"};
  const char *where = p->token.raw.ptr;
  for (Emit emit = 0; emit < COUNT_OF(names); emit++) {
    if (!parser_accept(p, names[emit])) continue;
    if (p->emit_given && p->query->emit != emit)
      parser_refuse(p, where, "the query is already an %s", names[p->query->emit]);
    p->query->emit = emit;
    p->emit_given = true;
    return;
  }
}

// The run of letters, digits and `also` that starts at this token, as one piece of text.
static Str take_run(QueryParser *p, const char *also) {
  Str run = {p->token.raw.ptr, 0};
  while (is_alnum(run.ptr[run.len]) || is_one_of(run.ptr[run.len], also)) run.len++;
  if (!run.len) return run;
  p->token.raw = run;
  parser_advance(p);
  return run;
}

Time parse_span(QueryParser *p) {
  const char *where = p->token.raw.ptr;
  if (!is_alnum(*where)) parser_expected(p, "a duration such as PT10S");
  Str text = take_run(p, ".");
  Time span = 0;
  if (p->token.kind == TOKEN_WORD && span_parse(str_between(where, str_end(p->token.raw)), &span))
    parser_advance(p);
  else if (!span_parse(text, &span) &&
           !(text.len && is_digit(text.ptr[text.len - 1]) &&
             span_parse(arena_concat(p->arena, text, STR("ms")), &span)))
    parser_refuse(p, where, "'%.*s' is not a fixed duration such as PT10S, P1D or 500ms",
                  STR_SHORT(text));
  return span;
}

void parse_register(QueryParser *p) {
  if (!parser_accept(p, "REGISTER")) return;
  parse_emit(p);
  if (!p->emit_given && !parser_accept(p, "STREAM") && !parser_accept(p, "QUERY"))
    parser_expected(p, "RSTREAM, ISTREAM, DSTREAM, STREAM or QUERY");
  p->query->output = p->token.kind == TOKEN_WORD
                         ? iri_resolve(p->arena, p->query->base, take_run(p, "_-"))
                         : parse_iri(p)->text;
  if (parser_sees(p, "COMPUTED"))
    parser_refuse(p, p->token.raw.ptr,
                  "a query reports when its windows close; give the period as their STEP");
  parser_expect(p, "AS");
}

// How long before now a bound such as NOW-PT5M lies.
static Time parse_bound(QueryParser *p) {
  parser_expect(p, "NOW");
  if (parser_accept(p, "+")) return -parse_span(p);
  return parser_accept(p, "-") ? parse_span(p) : 0;
}

static void parse_extent(QueryParser *p, WindowSpec *spec) {
  bool ranged = parser_accept(p, "RANGE");
  if (parser_accept(p, "ELEMENTS") || parser_accept(p, "ITEM"))
    spec->unit = WINDOW_ELEMENTS;
  else if (parser_accept(p, "TRIPLES"))
    spec->unit = WINDOW_TRIPLES;
  if (spec->unit != WINDOW_TIME) {
    spec->range = parse_count(p);
    spec->step = ranged && spec->unit == WINDOW_TRIPLES ? spec->range : 1; // C-SPARQL's tumble
  } else if (ranged) {
    spec->range = parse_span(p);
  } else if (parser_accept(p, "FROM")) {
    spec->range = parse_bound(p);
    parser_expect(p, "TO");
    spec->offset = parse_bound(p);
  } else if (parser_accept(p, "NOW")) {
    spec->range = 1;
  } else {
    parser_expected(p, "RANGE, FROM or ELEMENTS");
  }
}

static size_t stream_index(QueryParser *p, Reference stream) {
  Query *query = p->query;
  for (size_t i = 0; i < query->streams.len; i++)
    if (str_eq(query->streams.items[i].iri, stream.iri)) return i;
  arena_push(p->arena, &query->streams, stream);
  return query->streams.len - 1;
}

static Reference parse_reference(QueryParser *p) {
  const char *where = p->token.raw.ptr;
  return (Reference){parse_iri(p)->text, where};
}

// A stream's IRI and the brackets after it. Returns the new window's bit.
static uint32_t parse_window(QueryParser *p, Str name) {
  WindowSpec spec = {name, .input = stream_index(p, parse_reference(p))};
  const char *where = p->token.raw.ptr;
  parser_expect(p, "[");
  parse_extent(p, &spec);
  bool stepped = parser_accept(p, "STEP") || parser_accept(p, "SLIDE");
  if (stepped)
    spec.step = spec.unit == WINDOW_TIME ? parse_span(p) : parse_count(p);
  else if (parser_accept(p, "TUMBLING"))
    spec.step = spec.range - spec.offset;
  if (!parser_accept(p, "]")) parser_expected(p, stepped ? "']'" : "STEP or ']'");
  if (spec.range <= spec.offset) parser_refuse(p, where, "this window can never hold anything");
  if (stepped && !spec.step) parser_refuse(p, where, "the STEP must be more than zero");
  if (p->query->windows.len == QUERY_MAX_WINDOWS)
    parser_refuse(p, where, "the query is past the limit of %d windows", QUERY_MAX_WINDOWS);
  if (p->failed) return 0;
  arena_push(p->arena, &p->query->windows, spec);
  return 1U << (p->query->windows.len - 1);
}

static void parse_named_window(QueryParser *p) {
  Reference name = parse_reference(p);
  VEC_EACH(other, &p->query->windows)
    if (str_eq(other->name, name.iri)) parser_refuse(p, name.where, "another window has this name");
  parser_expect(p, "ON");
  parser_accept(p, "STREAM");
  parse_window(p, name.iri);
}

void settle_future_steps(Query *query) {
  Time step = TIME_MAX;
  VEC_EACH(spec, &query->windows)
    if (window_is_timed(spec)) step = MIN(step, spec->step);
  VEC_EACH(spec, &query->windows)
    if (window_is_future(spec) && !spec->step) spec->step = step < TIME_MAX ? step : SECOND;
}

void parse_dataset(QueryParser *p) {
  Query *query = p->query;
  while (parser_accept(p, "FROM")) {
    bool named = parser_accept(p, "NAMED");
    if (named && parser_accept(p, "WINDOW")) {
      parse_named_window(p);
    } else if (!named && parser_accept(p, "STREAM")) {
      query->source.windows |= parse_window(p, STR_NONE);
    } else {
      if (!parser_sees_iri(p))
        parser_expected(p, named ? "WINDOW or a graph's IRI" : "NAMED, STREAM or a graph's IRI");
      Reference graph = parse_reference(p);
      if (named)
        arena_push(p->arena, &query->from_named, graph);
      else
        arena_push(p->arena, &query->from, graph);
    }
  }
}

static const Pattern *in_window(QueryParser *p, uint32_t bit, const Pattern *inner) {
  return build_window(counted(p), inner, (Source){bit, false});
}

// WINDOW ?w { P } is the union of P in each named window, with ?w bound to its name.
static const Pattern *in_any_window(QueryParser *p, Var var, const Pattern *inner) {
  const Pattern *all = NULL;
  for (size_t i = 0; i < p->query->windows.len; i++) {
    Str name = p->query->windows.items[i].name;
    if (!name.ptr) continue;
    Pattern *binding = build_pattern(counted(p), PATTERN_VALUES, NULL, NULL);
    arena_push(p->arena, &binding->vars, var);
    arena_push(p->arena, &binding->cells, parser_iri_term(p, name));
    binding->rows = 1;
    const Pattern *one =
        build_pattern(counted(p), PATTERN_JOIN, in_window(p, 1U << i, inner), binding);
    all = all ? build_pattern(counted(p), PATTERN_UNION, all, one) : one;
  }
  return all;
}

const Pattern *parse_window_pattern(QueryParser *p) {
  Str written = p->token.raw;
  Atom name = parse_variable_or_iri(p);
  Nearest nearest = {.wanted = name.term ? name.term->text : STR("")};
  uint32_t bit = 0;
  for (size_t i = 0; i < p->query->windows.len; i++) {
    Str known = p->query->windows.items[i].name;
    if (known.ptr) nearest_offer(&nearest, known);
    if (known.ptr && (!name.term || str_eq(known, name.term->text)))
      p->windows_read |= bit = 1U << i;
  }
  if (!bit && !p->failed) {
    parser_refuse(p, written.ptr, "no FROM NAMED WINDOW declares %.*s", STR_SHORT(written));
    error_suggest(p->err, &nearest);
  }
  size_t parts = p->parts;
  const Pattern *inner = parse_group(p);
  if (name.term || p->failed) return in_window(p, bit, inner);
  p->parts += (p->parts - parts) * (p->query->windows.len - 1); // each window plans it again
  return in_any_window(p, name.var, inner);
}

const Pattern *parse_stream_pattern(QueryParser *p) {
  if (!p->emit_given) p->query->emit = EMIT_ISTREAM; // CQELS reports what is new
  uint32_t bit = parse_window(p, STR_NONE);
  return in_window(p, bit, parse_group(p));
}
