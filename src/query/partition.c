#include "query/partition.h"

#include "query/locality.h"

const char *spread_name(Spread spread) {
  static const char *const names[] = {[SPREAD_WHOLE] = "whole",
                                      [SPREAD_PER_PARTITION] = "per partition",
                                      [SPREAD_PARTIAL_AGGREGATES] = "partial aggregates"};
  return names[spread];
}

static const char *find_obstacle(const Query *query) {
  if (!query_is_continuous(query)) return "it has no window";
  if (query->unit) return "it is a rule program";
  if (query->entailments) return "an ontology may derive a pattern's match from any partition";
  if (query->describes) return "DESCRIBE follows blank nodes through the whole window";
  if (query->uses_service || query->uses_chance)
    return "it uses SERVICE or chance, on which partitions would not agree";
  VEC_EACH(spec, &query->windows) {
    if (!window_is_timed(spec)) return "a window counts elements, or closes at each of them";
    if (window_is_future(spec)) return "a window holds forecasts, which replace each other";
    if (spec->step != query->windows.items[0].step) return "its windows have different steps";
  }
  return NULL;
}

static Pattern *copy_of(Survey *s, const Pattern *pattern) {
  return arena_copy(s->arena, pattern, sizeof *pattern);
}

// Makes `select` the query of the parts, and returns what stands for their rows in the merge.
static Pattern *give(Survey *s, Pattern *select, Source source) {
  Query *part = arena_copy(s->arena, s->query, sizeof *part);
  if (source.windows)
    select->left = copy_of(s, &(Pattern){PATTERN_WINDOW, select->left, .source = source});
  part->root = select;
  part->form = FORM_SELECT;
  part->emit = EMIT_RSTREAM;
  s->split->part = part;
  return copy_of(s, &(Pattern){PATTERN_GIVEN, .vars = select->vars});
}

static bool windows_overlap(const Query *query) {
  VEC_EACH(spec, &query->windows)
    if (spec->range - spec->offset > spec->step) return true;
  return false;
}

// The merge does again what the parts have each done: DISTINCT, ORDER BY and LIMIT.
static const Pattern *cut_at_select(Survey *s, const Pattern *select, Source source) {
  Pattern *part = copy_of(
      s, &(Pattern){PATTERN_SELECT, select->left, .limit = -1, .distinct = select->distinct});
  VEC_EACH(var, &select->vars) vars_add(&part->vars, s->arena, *var);
  VEC_EACH(key, &select->order) expr_add_mentioned(key->expr, &part->vars, s->arena);
  if (select->limit >= 0 && (!select->distinct || part->vars.len == select->vars.len)) {
    part->order = select->order;
    part->limit = MIN(select->limit, INT64_MAX / 2) + MIN(select->offset, INT64_MAX / 2);
  }
  if (s->query->emit != EMIT_RSTREAM && !s->has_groups && part->limit < 0 &&
      windows_overlap(s->query)) {
    s->split->why =
        "to find what changed, the partitions would pass on their whole windows at every step";
    return NULL;
  }
  s->split->spread = SPREAD_PER_PARTITION;
  s->split->why = s->has_groups ? "each group lies within one partition"
                                : "each solution lies within one partition";
  Pattern *merge = copy_of(s, select);
  merge->left = give(s, part, source);
  return merge;
}

static bool picks_a_value(AggregateKind kind) {
  return kind >= AGGREGATE_MIN && kind <= AGGREGATE_SAMPLE;
}

static bool has_small_state(const Aggregate *aggregate) {
  return !aggregate->distinct &&
         (aggregate->kind <= AGGREGATE_AVG || aggregate->kind >= AGGREGATE_VAR_SAMP);
}

static const Pattern *cut_at_group(Survey *s, const Pattern *group, Source source) {
  Pattern *partial = copy_of(s, &(Pattern){PATTERN_GROUP, group->left, .vars = group->vars});
  Pattern *merge = copy_of(s, partial);
  Pattern *part = copy_of(s, &(Pattern){PATTERN_SELECT, partial, .limit = -1});
  VEC_EACH(var, &group->vars) vars_add(&part->vars, s->arena, *var);
  VEC_EACH(aggregate, &group->aggregates) {
    bool picks = picks_a_value(aggregate->kind);
    if (!picks && !has_small_state(aggregate)) {
      s->split->why =
          arena_printf(s->arena,
                       "%.*s%s needs all of a group's values, and the groups do not follow the key",
                       STR_ARG(aggregate->name), aggregate->distinct ? "(DISTINCT)" : "")
              .ptr;
      return NULL;
    }
    Aggregate step = *aggregate;
    step.stage = picks ? AGGREGATE_AT_ONCE : AGGREGATE_GIVES_STATE;
    arena_push(s->arena, &partial->aggregates, step);
    step.stage = picks ? AGGREGATE_AT_ONCE : AGGREGATE_TAKES_STATES;
    step.argument = arena_copy(s->arena, &(Expr){EXPR_ATOM, {.var = step.result}}, sizeof(Expr));
    arena_push(s->arena, &merge->aggregates, step);
    vars_add(&part->vars, s->arena, step.result);
  }
  s->split->spread = SPREAD_PARTIAL_AGGREGATES;
  s->split->why = "a group may span partitions, and its aggregates can be merged exactly";
  Pattern *given = give(s, part, source);
  given->aggregates = merge->aggregates;
  merge->left = given;
  return merge;
}

// Goes down the one branch that reads windows, as far as the first projection or grouping whose
// input is local. Returns the pattern as the merge has it, or NULL.
static const Pattern *cut(Survey *s, const Pattern *pattern, Source source) {
  if (pattern->kind == PATTERN_WINDOW) source = pattern->source;
  if (pattern->kind == PATTERN_GRAPH || expressions_read_window(pattern, source)) return NULL;
  bool gathers = pattern->kind == PATTERN_SELECT || pattern->kind == PATTERN_GROUP;
  if (gathers && pattern_is_local(s, pattern->left, source))
    return (pattern->kind == PATTERN_SELECT ? cut_at_select : cut_at_group)(s, pattern, source);
  bool on_left = pattern_reads_window(pattern->left, source);
  if (on_left == pattern_reads_window(pattern->right, source)) return NULL;
  Pattern *merge = copy_of(s, pattern);
  const Pattern **branch = on_left ? &merge->left : &merge->right;
  *branch = cut(s, *branch, source);
  return *branch ? merge : NULL;
}

Split split_query(const Query *query, const Str *keys, Arena *arena) {
  Split split = {.why = find_obstacle(query)};
  if (split.why) return split;
  const Pattern *root = cut(&(Survey){query, keys, arena, &split}, query->root, query->source);
  if (!root)
    return (Split){.why = split.why ? split.why : "no part of it reads windows and nothing else"};
  Query *merge = arena_copy(arena, query, sizeof *merge);
  merge->root = root;
  merge->windows.items =
      arena_copy(arena, query->windows.items, query->windows.len * sizeof(WindowSpec));
  VEC_EACH(spec, &merge->windows) spec->range = 1, spec->offset = 0;
  split.merge = merge;
  return split;
}

static void add_pinned(Terms *terms, const Term *term) {
  // A blank node is its element's own.
  if (term->kind != TERM_BLANK && (!terms->len || vec_last(terms)->hash != term->hash))
    vec_push(terms, term);
}

void split_find_pinned(const Split *split, const Element *element, Terms *terms) {
  if (split->pins_names) add_pinned(terms, element->name);
  for (int objects = 0; objects < 2; objects++) {
    VEC_EACH(pin, &split->pins) {
      if (pin->is_object != objects) continue;
      for (const Triple *triple = element->triples; triple < element->triples + element->size;
           triple++)
        if ((!pin->predicate || pin->predicate->hash == triple->predicate->hash) &&
            (!pin->object || pin->object->hash == triple->object->hash))
          add_pinned(terms, objects ? triple->object : triple->subject);
    }
  }
}

size_t partition_of(const Element *element, const Term *key, size_t count) {
  const Term *chooser = element->graph_size ? element->triples->subject : element->name;
  for (const Triple *triple = element->triples; triple < element->triples + element->size;
       triple++) {
    if (!term_eq(triple->predicate, key)) continue;
    chooser = triple->object;
    break;
  }
  return (size_t)(chooser->hash % count);
}
