#include "engine/explain.h"

#include "query/lineage.h"
#include "query/partition.h"
#include "rdf/time.h"
#include "syntax/json.h"
#include "syntax/json_print.h"

#include <inttypes.h>
#include <jansson.h>

static const char *const forms[] = {"SELECT", "CONSTRUCT", "ASK"};
static const char *const emits[] = {"RSTREAM", "ISTREAM", "DSTREAM"};
static const char *const flows[] = {"once", "changes", "whole"};

static void write_amount(Buf *out, const char *keyword, const WindowSpec *spec, int64_t amount) {
  buf_add_text(out, keyword);
  if (spec->unit == WINDOW_TIME)
    duration_write(out, (Duration){.micros = amount});
  else
    buf_printf(out, "%" PRId64, amount);
}

static void write_extent(Buf *out, const WindowSpec *spec) {
  static const char *const units[] = {"RANGE ", "ELEMENTS ", "TRIPLES "};
  if (spec->offset) {
    write_amount(out, spec->range < 0 ? "FROM NOW+" : "FROM NOW-", spec, llabs(spec->range));
    write_amount(out, spec->offset < 0 ? " TO NOW+" : " TO NOW-", spec, llabs(spec->offset));
  } else {
    write_amount(out, units[spec->unit], spec, spec->range);
  }
  if (spec->step) write_amount(out, " STEP ", spec, spec->step);
}

// An operator that feeds several others is spelled out once.
static void write_tree(Buf *out, const Op *op, int depth, bool *written) {
  enum { DEEPEST_INDENT = 60 };
  buf_printf(out, "  %3zu %*s%s", op->number, MIN(2 * depth, DEEPEST_INDENT), "", op->class->name);
  if (written[op->number]) {
    buf_add_text(out, " (as above)\n");
    return;
  }
  written[op->number] = true;
  buf_printf(out, "%s%.*s\n", op->label.len ? " " : "", STR_ARG(op->label));
  VEC_EACH(input, &op->inputs) write_tree(out, *input, depth + 1, written);
}

static void write_origins(Buf *out, const char *verb, const Origins *origins) {
  VEC_EACH(origin, origins) {
    buf_printf(out, "    %s ", verb);
    buf_printf(out, origin->predicate.ptr ? "<%.*s>" : "any predicate%.*s",
               STR_ARG(origin->predicate));
    buf_printf(out, origin->stream.ptr ? " in <%.*s>\n" : " in the static graphs%.*s\n",
               STR_ARG(origin->stream));
  }
}

// How it would run if its streams were partitioned by a predicate, or with NULL by any other.
typedef struct {
  const Term *key;
  Split split;
} Prospect;

typedef VEC(Prospect) Prospects;

static Split split_by(const Query *query, Str key, Arena *arena) {
  Str keys[QUERY_MAX_WINDOWS];
  for (size_t i = 0; i < COUNT_OF(keys); i++) keys[i] = key;
  return split_query(query, keys, arena);
}

static Prospects find_prospects(const Query *query, const Plan *plan, Arena *arena) {
  enum { MOST = 32 };
  Prospects prospects = {0};
  Split usual = split_by(query, STR_NONE, arena);
  TermSet tried = {0};
  VEC_EACH(tap, &plan->taps) {
    const Term *key = (*tap)->spec.constants[AT_PREDICATE];
    size_t count = tried.terms.len;
    if (!key || !(*tap)->spec.source.windows || count == MOST || term_set_add(&tried, key) < count)
      continue;
    Split split = split_by(query, key->text, arena);
    if (strcmp(split.why, usual.why) != 0) arena_push(arena, &prospects, (Prospect){key, split});
  }
  term_set_free(&tried);
  arena_push(arena, &prospects, (Prospect){NULL, usual});
  return prospects;
}

static void write_prospects(Buf *out, Prospects prospects) {
  buf_add_text(out, "\nOn partitioned streams\n");
  VEC_EACH(prospect, &prospects) {
    if (prospect->key)
      buf_printf(out, "  by <%.*s>", STR_ARG(prospect->key->text));
    else
      buf_printf(out, "  by any %spredicate", prospects.len > 1 ? "other " : "");
    buf_printf(out, ": %s, because %s\n", spread_name(prospect->split.spread), prospect->split.why);
  }
}

void explain_as_text(Buf *out, const Query *query, const Plan *plan) {
  Arena arena = {0};
  buf_printf(out, "%s, %s\n%s", query->unit ? "Rules" : forms[query->form],
             query_is_continuous(query) ? emits[query->emit] : "run once",
             query_is_continuous(query) ? "\nWindows\n" : "");
  VEC_EACH(spec, &query->windows) {
    buf_printf(out, "  %3td <%.*s> [", spec - query->windows.items + 1,
               STR_ARG(query->streams.items[spec->input].iri));
    write_extent(out, spec);
    buf_add_text(out, "]\n");
  }
  buf_add_text(out, "\nPlan\n");
  bool *written = ARENA_ARRAY(&arena, bool, plan->ops.len + 1);
  write_tree(out, plan->root, 0, written);
  for (size_t i = plan->ops.len; i > 0; i--)
    if (!written[i]) write_tree(out, plan->ops.items[i - 1], 0, written);
  if (query_is_continuous(query)) write_prospects(out, find_prospects(query, plan, &arena));
  Derivations outputs = lineage_of(query, &arena);
  if (outputs.len) buf_add_text(out, "\nLineage\n");
  VEC_EACH(output, &outputs) {
    buf_printf(out, "  %s%.*s\n", output->is_variable ? "?" : "", STR_ARG(output->name));
    write_origins(out, "computed from", &output->computed);
    write_origins(out, "filtered by", &output->filters);
  }
  arena_free(&arena);
}

static json_t *json_of(Str text) {
  return text.ptr ? json_stringn(text.ptr, text.len) : json_null();
}

static json_t *windows_json(const Query *query) {
  json_t *windows = json_array();
  VEC_EACH(spec, &query->windows) {
    Buf extent = {0};
    write_extent(&extent, spec);
    json_array_append_new(windows, json_pack("{so so ss}", "name", json_of(spec->name), "stream",
                                             json_of(query->streams.items[spec->input].iri),
                                             "extent", buf_text(&extent)));
    buf_free(&extent);
  }
  return windows;
}

static json_t *plan_json(const Plan *plan) {
  json_t *ops = json_array();
  VEC_EACH(op, &plan->ops) {
    json_t *inputs = json_array();
    VEC_EACH(input, &(*op)->inputs)
      json_array_append_new(inputs, json_integer((json_int_t)(*input)->number));
    json_array_append_new(ops,
                          json_pack("{sI ss so ss so}", "id", (json_int_t)(*op)->number, "operator",
                                    (*op)->class->name, "detail", json_of((*op)->label), "flow",
                                    flows[(*op)->flow], "inputs", inputs));
  }
  return ops;
}

static json_t *prospects_json(Prospects prospects) {
  json_t *list = json_array();
  VEC_EACH(prospect, &prospects)
    json_array_append_new(
        list, json_pack("{so ss ss}", "by", json_of(prospect->key ? prospect->key->text : STR_NONE),
                        "plan", spread_name(prospect->split.spread), "why", prospect->split.why));
  return list;
}

static json_t *origins_json(const Origins *origins) {
  json_t *list = json_array();
  VEC_EACH(origin, origins)
    json_array_append_new(list, json_pack("{so so}", "stream", json_of(origin->stream), "predicate",
                                          json_of(origin->predicate)));
  return list;
}

json_t *derivations_json(const Derivations *outputs) {
  json_t *computed = json_object();
  json_t *filters = json_object();
  VEC_EACH(output, outputs) {
    json_object_setn_new(computed, output->name.ptr, output->name.len,
                         origins_json(&output->computed));
    json_object_setn_new(filters, output->name.ptr, output->name.len,
                         origins_json(&output->filters));
  }
  return json_pack("{so so}", "lineage", computed, "filters", filters);
}

void explain_as_json(Buf *out, const Query *query, const Plan *plan) {
  Arena arena = {0};
  Derivations outputs = lineage_of(query, &arena);
  json_t *json = json_pack("{ss ss* so so}", "form", forms[query->form], "emit",
                           query_is_continuous(query) ? emits[query->emit] : NULL, "windows",
                           windows_json(query), "plan", plan_json(plan));
  if (query_is_continuous(query))
    json_object_set_new(json, "partitions", prospects_json(find_prospects(query, plan, &arena)));
  json_object_update_new(json, derivations_json(&outputs));
  write_json_document(out, json);
  arena_free(&arena);
}

void explain_as_dot(Buf *out, UNUSED const Query *query, const Plan *plan) {
  Arena arena = {0};
  buf_add_text(out, "digraph plan {\n  rankdir=BT;\n  node [shape=box];\n");
  VEC_EACH(op, &plan->ops) {
    buf_printf(out, "  %zu [label=", (*op)->number);
    json_write_string(out,
                      str_trim(arena_printf(&arena, "%s\n%.*s", (*op)->class->name,
                                            STR_ARG((*op)->label)))); // DOT escapes as JSON does
    buf_add_text(out, "];\n");
    VEC_EACH(input, &(*op)->inputs)
      buf_printf(out, "  %zu -> %zu;\n", (*input)->number, (*op)->number);
  }
  buf_add_text(out, "}\n");
  arena_free(&arena);
}
