// A rule program, and after a NUL perhaps a log of atoms.
#include "evaluate.h"
#include "targets.h"

#include "reason/atoms.h"
#include "reason/rules.h"

static void read_log(Str log, Time unit, Elements *out) {
  LogClock clock = {unit};
  while (log.len) {
    Error err = {0};
    Str line = str_cut(&log, '\n');
    Time time;
    Element element;
    if (succeeded(atoms_read_time(&clock, &line, &time, &err), &err) && time != NO_TIME &&
        succeeded(atoms_read(line, time, &out->arena, &element, &err), &err))
      vec_push(&out->list, element);
  }
}

void fuzz_rules(Str input) {
  Error err = {0};
  Str text = str_cut(&input, '\0');
  Query *program = rules_parse(text, &(RulesOptions){BASE, .from_log = input.ptr}, &err);
  if (!succeeded(program, &err)) return;
  Elements log = {0};
  read_log(input, program->unit, &log);
  evaluate(program, log.list.items, log.list.len);
  elements_free(&log);
  query_free(program);
}
