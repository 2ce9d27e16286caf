// wesp validate
#include "base/log.h"
#include "cli/files.h"
#include "cli/output.h"
#include "shacl/shacl.h"

static int validate(const Graph *data, Graph *shapes, const char *path) {
  Error err;
  Shacl *shacl = shacl_new(shapes, &err);
  if (!shacl) {
    error_in(&err, file_label(path));
    return exit_bad_input(&err);
  }
  if (!shacl_has_targets(shacl))
    log_line("no shape in %s has a target, so nothing is checked", file_label(path));
  Findings findings = {0};
  Output output = {0};
  shacl_validate(shacl, data->triples.items, data->triples.len, &findings);
  shacl_write_report(shacl, &findings, &output.text);
  int status = !output_release(&output, &err) ? exit_bad_input(&err)
               : findings.len                 ? EXIT_BAD_INPUT
                                              : EXIT_SUCCESS;
  vec_free(&findings);
  shacl_release(shacl);
  return status;
}

static int run(const Invocation *call) {
  Error err;
  const char *path = call_option(call, OPTION_SHAPES);
  if (!path) {
    error_set(&err, ERROR_INVALID, "--shapes FILE is needed");
    return exit_bad_options(call, &err);
  }
  Files files;
  files_init(&files, call);
  Graph *shapes = files_load_graph(&files, path, &err);
  Graph *data = !shapes || !strcmp(path, call->operands.items[0])
                    ? NULL
                    : files_load_graph(&files, call->operands.items[0], &err);
  if (shapes && !strcmp(path, call->operands.items[0])) data = graph_retain(shapes);
  int status = data ? validate(data, shapes, path) : exit_bad_input(&err);
  graph_release(data);
  graph_release(shapes);
  files_free(&files);
  return status;
}

const Command validate_command = {
    "validate",
    "FILE",
    "check RDF against SHACL shapes",
    "Validates all the triples in FILE with SHACL Core, and prints the report in Turtle. The exit\n"
    "status is 1 if they do not conform.\n\n"
    "  wesp validate readings.jsonl --shapes observation.ttl",
    1,
    1,
    {{OPTION_SHAPES, "the shapes"}, {OPTION_BASE, BASE_HELP}, {OPTION_CONTEXT, CONTEXT_HELP}},
    run};
