// The pattern is asked of a window of one element together with the static graphs, by the same
// engine as any query.

#include "node/access/row_rule.h"

#include "base/random.h"
#include "engine/engine.h"
#include "node/queries/feed.h"
#include "query/build.h"

#define MAX_MEMORY (512 * MIB)

struct RowRule {
  Query *query;
  Engine *engine; // NULL after a failure
  int64_t epoch;
  uint64_t version; // tells its verdicts under these graphs from any others
  int64_t taken;
  Feed feed; // only to parse with
};

char *row_rule_text(const char *pattern) {
  Str body = str_trim(str_of(pattern));
  while (body.len > 6 && str_eq_nocase((Str){body.ptr, 6}, STR("PREFIX")) && str_count(body, '>')) {
    str_cut(&body, '>');
    body = str_trim(body);
  }
  return mem_printf("%.*s ASK FROM STREAM <urn:wesp:element> [ELEMENTS 1] {\n%s\n}",
                    (int)(body.ptr - pattern), pattern, body.ptr);
}

static const Pattern *in_element(Query *query, const Pattern *pattern) {
  Pattern *window = build_pattern(query, PATTERN_WINDOW, pattern, NULL);
  window->source.windows = 1;
  return window;
}

static const Pattern *with_sides(Query *query, const Pattern *pattern, const Pattern *left,
                                 const Pattern *right) {
  Pattern *copy = arena_copy(&query->arena, pattern, sizeof *pattern);
  copy->left = left;
  copy->right = right;
  return copy;
}

// The matches that use a triple of the element, or NULL if the pattern has no place for one. A
// match in the static graphs alone would show every element.
static const Pattern *anchored(Query *query, const Pattern *pattern) {
  Patterns ways = {0};
  VEC_EACH(triple, &pattern->triples)
    arena_push(&query->arena, &ways, in_element(query, build_triple(query, *triple)));
  if (ways.len)
    return build_join(query, ways.len > 1 ? pattern : NULL,
                      build_union(query, ways.items, ways.len));
  if (pattern->kind == PATTERN_GRAPH && pattern->name.term) return NULL;
  if (pattern->kind == PATTERN_GRAPH || pattern->kind == PATTERN_SELECT)
    return in_element(query, pattern);
  bool is_union = pattern->kind == PATTERN_UNION;
  const Pattern *left = pattern->left ? anchored(query, pattern->left) : NULL;
  const Pattern *right =
      is_union || pattern->kind == PATTERN_JOIN ? anchored(query, pattern->right) : NULL;
  if (is_union && (left || right))
    return with_sides(query, pattern, left ? left : pattern->left, right ? right : pattern->right);
  if (left) arena_push(&query->arena, &ways, with_sides(query, pattern, left, pattern->right));
  if (right) arena_push(&query->arena, &ways, with_sides(query, pattern, pattern->left, right));
  return ways.len ? build_union(query, ways.items, ways.len) : NULL;
}

static bool start_engine(RowRule *rule, Error *err) {
  rule->engine =
      engine_new((const Query *const *)&rule->query, 1, &(EngineOptions){{MAX_MEMORY}}, err);
  rule->epoch = -1;
  return rule->engine;
}

RowRule *row_rule_new(Query *query, Error *err) {
  if (!query) return NULL;
  const Pattern *matches = anchored(query, query->root->left);
  query->root = build_select(query, matches ? matches : query->root->left, (Vars){0}, false);
  RowRule *rule = NEW(RowRule);
  rule->query = query;
  if (start_engine(rule, err)) return rule;
  row_rule_free(rule);
  return NULL;
}

void row_rule_free(RowRule *rule) {
  if (!rule) return;
  engine_free(rule->engine);
  query_free(rule->query);
  feed_free(&rule->feed);
  free(rule);
}

bool row_rule_lacks(const RowRule *rule, int64_t epoch) {
  return rule->engine && rule->epoch != epoch;
}

const Query *row_rule_query(const RowRule *rule) { return rule->query; }

void row_rule_set_dataset(RowRule *rule, Dataset *dataset, int64_t epoch) {
  engine_set_dataset(rule->engine, dataset);
  rule->epoch = epoch;
  random_bytes(&rule->version, sizeof rule->version);
}

// Behind a watermark later than any timestamp, elements are taken in the order that they are given.
static bool judge(RowRule *rule, const Batch *batch, Batch *view, Error *err) {
  Time mark = TIME_MAX / 2 + rule->taken;
  engine_advance(rule->engine, 0, (Watermark){mark, TIME_MAX});
  engine_push_all(rule->engine, 0, view->elements, batch->stamps.len, rule->taken);
  rule->taken += (int64_t)batch->stamps.len;
  for (Str rest = buf_str(&batch->text); rest.len;) {
    Str line = str_cut(&rest, '\n');
    if (engine_step(rule->engine, err) != STEP_REPORTED) return false;
    const Solutions *answer = engine_solutions(rule->engine, 0);
    if (dictionary_value(answer->dictionary, answer->cells[0])->boolean)
      buf_add(&view->text, line);
    else
      view->hidden += line.len;
    buf_add_char(&view->text, '\n');
  }
  return true;
}

// A view has all of its batch's elements, parsed once for every rule and every query behind one.
static bool share_elements(RowRule *rule, const Batch *batch, Batch *view, Error *err) {
  const Batch *source = !batch->parsed && batch->views.len ? batch->views.items[0] : batch;
  if (source->parsed) {
    view->parsed = parsed_retain(source->parsed);
    view->elements = source->elements;
    return true;
  }
  Parsed *parsed = view->parsed = parsed_new();
  buf_add(&parsed->source, buf_str(&batch->text));
  bool ok = feed_parse_lines(&rule->feed, buf_str(&parsed->source), batch->stamps.len,
                             &parsed->elements, err);
  view->elements = parsed->elements.list.items;
  return ok;
}

static Batch *filter(RowRule *rule, const Batch *batch, Error *err) {
  Batch *view = batch_view_new(batch, rule->version);
  if (!share_elements(rule, batch, view, err)) {
    batch_release(view);
    return NULL;
  }
  Error failure = {ERROR_SYSTEM, .message = "a row rule gave no answer"};
  if (judge(rule, batch, view, &failure)) return view;
  *err = failure;
  batch_release(view);
  engine_free(rule->engine);
  rule->engine = NULL;
  return NULL;
}

Batch *row_rule_apply(RowRule *rule, Batch *batch, Error *err) {
  if (!rule->engine) {
    if (start_engine(rule, err))
      error_set(err, ERROR_SYSTEM, "a row rule is starting again; try again");
    return NULL;
  }
  VEC_EACH(view, &batch->views)
    if ((*view)->view_of == rule->version) return batch_retain(*view);
  Batch *view = filter(rule, batch, err);
  if (view) batch_keep_view(batch, view);
  return view;
}
