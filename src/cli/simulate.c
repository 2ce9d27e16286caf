// wesp simulate: prints what a demo's sources would send, at any scale.

#include "cli/command.h"
#include "cli/output.h"
#include "cli/scenarios/scenario.h"
#include "node/config/settings.h"

static bool find_scenario(Str stream, Scenario *found, Error *err) {
  Nearest nearest = {.wanted = stream};
  for (const Scenario *const *scenario = scenarios; *scenario; scenario++) {
    *found = **scenario;
    if (str_is(stream, found->stream)) return true;
    nearest_offer(&nearest, str_of(found->stream));
  }
  error_set(err, ERROR_INVALID, "no demo has a simulated stream '%.*s'", STR_SHORT(stream));
  error_suggest(err, &nearest);
  return false;
}

static bool read_span(const Invocation *call, OptionKind kind, Time *span, Error *err) {
  return !call_option(call, kind) || setting_read_span(str_of(call_option(call, kind)), span, err);
}

static int64_t count_or(const Invocation *call, OptionKind kind, int64_t usual) {
  int64_t count = 0;
  return str_to_count(str_of(call_option(call, kind)), &count) ? count : usual;
}

static int run(const Invocation *call) {
  Error err;
  Scenario scenario;
  Time end = clock_wall();
  Str until = str_of(call_option(call, OPTION_UNTIL));
  if (!find_scenario(str_of(call->operands.items[0]), &scenario, &err) ||
      !read_span(call, OPTION_EVERY, &scenario.every, &err) ||
      !read_span(call, OPTION_PERIOD, &scenario.history, &err) ||
      (until.ptr && !str_is(until, "now") && !timestamp_parse(until, NULL, &end, &err)))
    return exit_bad_options(call, &err);
  scenario.sources = (size_t)count_or(call, OPTION_SOURCES, (int64_t)scenario.sources);
  if (!scenario.sources || !scenario.every) {
    error_set(&err, ERROR_INVALID, "--sources and --every cannot be zero");
    return exit_bad_options(call, &err);
  }
  Simulation simulation =
      simulation_from(scenario, (uint64_t)count_or(call, OPTION_SEED, 0), end - scenario.history);
  Output output = {0};
  bool ok = true;
  while (ok && simulation_next_time(&simulation) < end) {
    simulation_step(&simulation, &output.text);
    ok = output.text.len < MIB || output_flush(&output, &err);
  }
  return ok && output_release(&output, &err) ? EXIT_SUCCESS : exit_bad_input(&err);
}

const Command simulate_command = {
    "simulate",
    "STREAM",
    "print simulated data",
    "Prints the messages that feed one of the demos' streams, a line each.\n\n"
    "  wesp simulate weather --sources 1000 --every 5min --period 1d > weather.jsonl",
    1,
    1,
    {{OPTION_SOURCES, "how many stations, sensors or vehicles there are"},
     {OPTION_EVERY, "how often each one reports"},
     {OPTION_PERIOD, "how long the data lasts"},
     {OPTION_UNTIL, "when it ends (default: now)"},
     {OPTION_SEED, "gives other data of the same kind"}},
    run};
