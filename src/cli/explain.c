// wesp explain

#include "engine/explain.h"

#include "base/file.h"
#include "base/log.h"
#include "cli/files.h"
#include "cli/output.h"
#include "engine/engine.h"
#include "node/lineage/pedigree.h"
#include "node/queries/service.h"

static bool write_plan(const Query *query, LineageFormat format, Buf *out, Error *err) {
  static void (*const writers[])(Buf *, const Query *,
                                 const Plan *) = {[LINEAGE_JSON] = explain_as_json,
                                                  [LINEAGE_TEXT] = explain_as_text,
                                                  [LINEAGE_DOT] = explain_as_dot};
  Engine *engine = engine_new(
      &query, 1, &(EngineOptions){.service = service_over_http(), .never_runs = true}, err);
  if (!engine) return false;
  VEC_EACH(name, &engine_plan(engine)->unknown_functions)
    log_line("there is no function <%.*s>, so this query cannot be run", STR_SHORT(*name));
  writers[format](out, query, engine_plan(engine));
  engine_free(engine);
  return true;
}

static void ask_nodes(const Invocation *call, const Query *query, Pedigree *pedigree) {
  Fetch *fetch = NULL;
  VEC_EACH(stream, &query->streams) {
    Error err;
    Str url = arena_str(&pedigree->arena, stream->iri);
    FetchOptions options = {arena_concat(&pedigree->arena, url, STR("/lineage")).ptr,
                            .deadline = MINUTE, .token = call_token(call)};
    if (!fetch_now(&fetch, &options, &err) ||
        !pedigree_add_json(pedigree, buf_str(fetch_body(fetch))))
      arena_push(&pedigree->arena, &pedigree->unknown, url);
  }
  fetch_free(fetch);
}

static void write_lineage(const Invocation *call, const Query *query, LineageFormat format,
                          Buf *out) {
  Pedigree pedigree = {query->output.ptr ? query->output : query->base};
  pedigree_add_query(&pedigree, pedigree.subject, query);
  if (call_option(call, OPTION_FOLLOW)) ask_nodes(call, query, &pedigree);
  pedigree_keep_sources(&pedigree);
  if (call_option(call, OPTION_OF))
    pedigree_keep_dependents(&pedigree, str_of(call_option(call, OPTION_OF)), true);
  pedigree_write(&pedigree, format, out);
  arena_free(&pedigree.arena);
}

static int run(const Invocation *call) {
  Error err;
  LineageFormat format = LINEAGE_TEXT;
  const char *name = call_option(call, OPTION_FORMAT);
  if (name && !lineage_format_named(str_of(name), &format, &err)) {
    error_prefix(&err, "--format");
    return exit_bad_options(call, &err);
  }
  bool only_lineage = format == LINEAGE_PROV || call_option(call, OPTION_LINEAGE) ||
                      call_option(call, OPTION_FOLLOW) || call_option(call, OPTION_OF);
  Files files;
  files_init(&files, call);
  Output output = {0};
  Query *query = files_load_query(&files, call->operands.items[0], &err);
  bool ok = query && files_apply_ontologies(&files, call, query, &err);
  if (ok && only_lineage) write_lineage(call, query, format, &output.text);
  ok = ok && (only_lineage || write_plan(query, format, &output.text, &err)) &&
       output_release(&output, &err);
  if (!ok && err.line) error_in(&err, file_label(call->operands.items[0]));
  query_free(query);
  files_free(&files);
  return ok ? EXIT_SUCCESS : exit_bad_input(&err);
}

const Command explain_command = {
    "explain",
    "FILE",
    "show a query's plan and lineage",
    "Parses the query in FILE, and prints its windows, the operators that would run it, and the\n"
    "predicates from which each output is computed. No stream or graph needs to exist.\n\n"
    "  wesp explain mean.rq --format dot | dot -Tsvg > plan.svg",
    1,
    1,
    {{OPTION_FORMAT, "text (default), json, dot, or for lineage prov"},
     {OPTION_LINEAGE, "show only the lineage"},
     {OPTION_FOLLOW, "the same, with that of its streams as their nodes give it"},
     {OPTION_OF, "show what depends on this predicate or column"},
     TOKEN_OPTION,
     {OPTION_ONTOLOGY, ONTOLOGY_HELP},
     {OPTION_BASE, BASE_HELP}},
    run};
