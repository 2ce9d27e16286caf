// wesp explain
#include "engine/explain.h"
#include "base/file.h"
#include "base/log.h"
#include "cli/files.h"
#include "cli/output.h"
#include "node/service.h"

static bool explain(const Query *query, void (*write)(Buf *, const Query *, const Plan *),
                    Error *err) {
  Engine *engine = engine_new(
      &query, 1, &(EngineOptions){.service = service_over_http(), .never_runs = true}, err);
  if (!engine) return false;
  VEC_EACH(name, &engine_plan(engine)->unknown_functions)
    log_line("there is no function <%.*s>, so this query cannot be run", STR_SHORT(*name));
  Output output = {0};
  write(&output.text, query, engine_plan(engine));
  engine_free(engine);
  return output_release(&output, err);
}

static int run(const Invocation *call) {
  static const struct {
    const char *name;
    void (*write)(Buf *out, const Query *query, const Plan *plan);
  } formats[] = {{"text", explain_as_text}, {"json", explain_as_json}, {"dot", explain_as_dot}};
  Error err;
  const char *name = call_option(call, OPTION_FORMAT);
  size_t format = 0;
  while (name && format < COUNT_OF(formats) && strcmp(name, formats[format].name) != 0) format++;
  if (format == COUNT_OF(formats)) {
    error_set(&err, ERROR_INVALID, "--format: expected text, json or dot, not '%s'", name);
    return exit_bad_options(call, &err);
  }
  Files files;
  files_init(&files, call);
  Query *query = files_load_query(&files, call->operands.items[0], &err);
  bool ok = query && files_apply_ontologies(&files, call, query, &err) &&
            explain(query, formats[format].write, &err);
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
    {{OPTION_FORMAT, "text (default), json or dot"},
     {OPTION_ONTOLOGY, ONTOLOGY_HELP},
     {OPTION_BASE, BASE_HELP}},
    run};
