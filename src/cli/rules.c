// wesp rules: runs a program over a log of atoms, or as `wesp query` would over RDF.

#include <unistd.h>

#include "cli/atom_log.h"
#include "cli/query.h"

static Query *load(Files *files, const char *path, Time unit, bool from_log, Error *err) {
  return files_load_program(files, path, (RulesOptions){.unit = unit, .from_log = from_log}, err);
}

// A program that reads predicates which nothing gives it is waiting for a log.
static bool wants_standard_input(const Invocation *call, const Query *program) {
  return program->warnings.len && !program->streams.len && !call->values[OPTION_DATA].len &&
         !isatty(STDIN_FILENO);
}

static int run(const Invocation *call) {
  Error err;
  Run run = {0};
  Time unit = 0;
  const char *unit_text = call_option(call, OPTION_UNIT);
  const char *log = call_option(call, OPTION_LOG);
  if ((unit_text && !rules_read_unit(str_of(unit_text), &unit, &err)) ||
      !call_format(call, RDF_FORMATS, &run.format, &err))
    return exit_bad_options(call, &err);
  if ((unit_text && !unit) || (log && call->values[OPTION_STREAM].len)) {
    error_set(&err, ERROR_INVALID,
              unit_text && !unit ? "--unit cannot be zero" : "give --log or --stream, not both");
    return exit_bad_options(call, &err);
  }
  Files files;
  files_init(&files, call);
  const char *path = call->operands.items[0];
  Query *program = load(&files, path, unit, log, &err);
  if (program && !log && strcmp(path, "-") != 0 && wants_standard_input(call, program)) {
    log = "-";
    query_free(program);
    program = load(&files, path, unit, true, &err);
  }
  LogClock clock = {program ? program->unit : 0, call_option(call, OPTION_TIMEZONE)};
  if (!call_option(call, OPTION_FORMAT)) run.atoms = &clock;
  int status = EXIT_SUCCESS;
  if (program && !log)
    status = query_run(call, &files, program, &run);
  else if (!program || !query_load_statics(call, &files, program, &run, &err) ||
           !atom_log_run(&run, log, &clock, &err))
    status = exit_bad_input(&err);
  dataset_free(&run.dataset);
  query_free(program);
  files_free(&files);
  return status;
}

const Command rules_command = {
    "rules",
    "PROGRAM",
    "run a rule program",
    "Runs a program in I-DLV-sr's language, and prints a line of atoms for each time point. Its\n"
    "input is a log of atoms, or the streams and static data that its #input lines name. With\n"
    "neither a log nor a stream, it runs once.\n\n"
    "  wesp rules noise.rules --log weather.log --unit 1min",
    1,
    1,
    {{OPTION_LOG, "read lines such as '12 a(3); b(5);'; - is standard input"},
     {OPTION_UNIT, "the time between time points (default: #unit, or 1s)"},
     {OPTION_FORMAT, "print RDF: jsonld, trig, nquads or turtle"},
     QUERY_INPUT_OPTIONS},
    run};
