#include "base/log.h"
#include "cli/command.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <uv.h>

static const Command *const commands[] = {&demo_command,    &serve_command,    &check_command,
                                          &pub_command,     &sub_command,      &query_command,
                                          &rules_command,   &explain_command,  &map_command,
                                          &convert_command, &validate_command, &simulate_command};

static void print_usage(FILE *out) {
  fputs("Usage: wesp COMMAND [ARGUMENT]...\n\nA node for a Web of RDF streams.\n\nCommands:\n",
        out);
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\n'wesp COMMAND --help' says more. Exit status: 0 success, 1 a bad query or bad data, 2 "
        "bad options.\n",
        out);
}

static void tune_process(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  setenv("TZ", "UTC", false); // so that threads which apply a zone need not grow the environment
  // Batches come and go by the megabyte; handing each back to the kernel costs more than filling
  // it.
  mallopt(M_MMAP_THRESHOLD, 16 * MIB);
  mallopt(M_TRIM_THRESHOLD, 64 * MIB);
  // Queries move between threads, and each thread's own heap would in time keep their peak.
  mallopt(M_ARENA_MAX, (int)MIN(uv_available_parallelism(), 4));
}

int main(int argc, char **argv) {
  Str name = str_of(argc > 1 ? argv[1] : NULL);
  bool wants_help = str_is(name, "--help") || str_is(name, "-h") || str_is(name, "help");
  if (argc < 2 || (wants_help && argc == 2)) {
    print_usage(wants_help ? stdout : stderr);
    return wants_help ? EXIT_SUCCESS : EXIT_BAD_OPTIONS;
  }
  if (str_is(name, "--version")) return puts("wesp " WESP_VERSION) < 0;
  tune_process();
  Nearest nearest = {.wanted = wants_help ? str_of(argv[2]) : name};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (str_is(nearest.wanted, commands[i]->name))
      return wants_help ? command_run(commands[i], 1, (char *[]){"--help", NULL})
                        : command_run(commands[i], argc - 2, argv + 2);
    nearest_offer(&nearest, str_of(commands[i]->name));
  }
  Error err;
  error_set(&err, ERROR_INVALID, "there is no command '%.*s'", STR_SHORT(nearest.wanted));
  error_suggest(&err, &nearest);
  log_line("%s\nSee 'wesp --help'.", err.message);
  return EXIT_BAD_OPTIONS;
}
