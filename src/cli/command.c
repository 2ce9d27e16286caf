#include "cli/command.h"

#include "base/log.h"
#include "mapping/cells.h"
#include "node/config/config.h"
#include "rdf/iri.h"
#include "rdf/time.h"

#include <stdio.h>

static bool check_iri(const char *value, Error *err) {
  return iri_is_absolute(str_of(value)) ||
         fail(err, ERROR_INVALID, "'%s' is not an absolute IRI", value);
}

static bool check_pair(const char *value, Error *err) {
  const char *equals = strrchr(value, '=');
  return (equals && equals > value && equals[1]) ||
         fail(err, ERROR_INVALID, "expected IRI=FILE, not '%s'", value);
}

static bool check_count(const char *value, Error *err) {
  int64_t count = 0;
  return str_to_count(str_of(value), &count) ||
         fail(err, ERROR_INVALID, "'%s' is not a whole number", value);
}

static bool check_size(const char *value, Error *err) {
  int64_t size = 0;
  return setting_read_size(str_of(value), &size, err);
}

static bool check_time(const char *value, Error *err) {
  Time time = 0;
  return !strcmp(value, "now") || timestamp_parse(str_of(value), NULL, &time, err);
}

static bool check_place(const char *value, Error *err) {
  return !strcmp(value, "start") || check_count(value, err) || check_time(value, err) ||
         fail(err, ERROR_INVALID, "expected start, now, a position or a time, not '%s'", value);
}

static bool check_zone(const char *value, Error *err) {
  return conventions_check(&(Conventions){.zone = value}, err);
}

static bool check_order(const char *value, Error *err) {
  return conventions_check(&(Conventions){.date_order = value}, err);
}

static bool check_mark(const char *value, Error *err) {
  return conventions_check(&(Conventions){.decimal_mark = value}, err);
}

static bool check_encoding(const char *value, Error *err) {
  return conventions_check(&(Conventions){.encoding = value}, err);
}

static const struct {
  const char *name;
  const char *value; // NULL for a flag
  bool (*check)(const char *value, Error *err);
  bool repeats;
} options[OPTION_KINDS] = {
    [OPTION_BASE] = {"base", "IRI", check_iri},
    [OPTION_CONTEXT] = {"context", "URL=FILE", check_pair, true},
    [OPTION_COUNT] = {"count", "N", check_count},
    [OPTION_CREATE] = {"create"},
    [OPTION_DATA] = {"data", "FILE", NULL, true},
    [OPTION_DATA_DIR] = {"data", "DIR"},
    [OPTION_DATE_ORDER] = {"date-order", "dmy|mdy", check_order},
    [OPTION_DECIMAL_MARK] = {"decimal-mark", ".|,", check_mark},
    [OPTION_ENCODING] = {"encoding", "NAME", check_encoding},
    [OPTION_EVERY] = {"every", "DURATION"},
    [OPTION_EXPAND_CONTEXT] = {"expand-context", "FILE"},
    [OPTION_FOLLOW] = {"follow"},
    [OPTION_FORMAT] = {"format", "FORMAT"},
    [OPTION_FROM] = {"from", "PLACE", check_place},
    [OPTION_GRAPH] = {"graph", "IRI=FILE", check_pair, true},
    [OPTION_LINEAGE] = {"lineage"},
    [OPTION_LISTEN] = {"listen", "HOST:PORT"},
    [OPTION_LOG] = {"log", "FILE"},
    [OPTION_LOOP] = {"loop"},
    [OPTION_MAPPING] = {"mapping", "FILE", NULL, true},
    [OPTION_OF] = {"of", "NAME"},
    [OPTION_MEMORY] = {"memory", "SIZE", check_size},
    [OPTION_ONTOLOGY] = {"ontology", "FILE", NULL, true},
    [OPTION_PERIOD] = {"period", "DURATION"},
    [OPTION_SEED] = {"seed", "N", check_count},
    [OPTION_SHAPES] = {"shapes", "FILE"},
    [OPTION_SOURCES] = {"sources", "N", check_count},
    [OPTION_SPEED] = {"speed", "N|max"},
    [OPTION_STREAM] = {"stream", "IRI=FILE", check_pair, true},
    [OPTION_SUGGEST] = {"suggest"},
    [OPTION_TIMESTAMP] = {"timestamp", "IRI", check_iri},
    [OPTION_TIMEZONE] = {"timezone", "ZONE", check_zone},
    [OPTION_TOKEN] = {"token", "TOKEN", token_check},
    [OPTION_UNIT] = {"unit", "DURATION"},
    [OPTION_UNTIL] = {"until", "TIME", check_time},
    [OPTION_VIA] = {"via", "CHANNEL"},
};

static void print_help(const Command *command) {
  printf("Usage: wesp %s %s [OPTION]...\n\n%s\n\nOptions:\n", command->name, command->operands,
         command->description);
  for (const OptionUse *use = command->options; use->help; use++) {
    char form[40];
    snprintf(form, sizeof form, "--%s %s", options[use->kind].name,
             options[use->kind].value ? options[use->kind].value : "");
    printf("  %-21s %s\n", form, use->help);
  }
  printf("  %-21s %s\n", "--help", "print this text");
}

static const OptionUse *find_option(const Command *command, Str name, Error *err) {
  Nearest nearest = {.wanted = name};
  for (const OptionUse *use = command->options; use->help; use++) {
    if (str_is(name, options[use->kind].name)) return use;
    nearest_offer(&nearest, str_of(options[use->kind].name));
  }
  error_set(err, ERROR_INVALID, "there is no option '%.*s'", STR_SHORT(name));
  error_suggest(err, &nearest);
  return NULL;
}

// Takes --name, --name=value or --name value from the front of `rest`.
static bool read_option(Invocation *call, char ***rest, Error *err) {
  const char *argument = *(*rest)++;
  Str value = str_of(argument + strspn(argument, "-"));
  const OptionUse *use = find_option(call->command, str_cut(&value, '='), err);
  if (!use) return false;
  const char *name = options[use->kind].name;
  const char *form = options[use->kind].value;
  if (!form && value.ptr) return fail(err, ERROR_INVALID, "--%s takes no value", name);
  if (form && !value.ptr && **rest) value = str_of(*(*rest)++);
  if (form && !value.len) return fail(err, ERROR_INVALID, "--%s needs a value: %s", name, form);
  if (call->values[use->kind].len && !options[use->kind].repeats)
    return fail(err, ERROR_INVALID, "--%s is given twice", name);
  vec_push(&call->values[use->kind], form ? value.ptr : "");
  if (!options[use->kind].check || options[use->kind].check(value.ptr, err)) return true;
  error_prefix(err, "--%s", name);
  return false;
}

// For a query's streams, these would do nothing without a mapping.
static bool check_conventions(const Invocation *call, Error *err) {
  static const int kinds[] = {OPTION_DATE_ORDER, OPTION_DECIMAL_MARK, OPTION_ENCODING};
  bool lacks_mapping =
      !call_option(call, OPTION_MAPPING) && find_option(call->command, STR("stream"), err);
  for (size_t i = 0; lacks_mapping && i < COUNT_OF(kinds); i++)
    if (call_option(call, kinds[i]))
      return fail(err, ERROR_INVALID, "--%s applies only beside --mapping", options[kinds[i]].name);
  return true;
}

static bool read_arguments(Invocation *call, char **rest, Error *err) {
  const Command *command = call->command;
  for (bool only_operands = false; *rest;) {
    if (only_operands || (*rest)[0] != '-' || !(*rest)[1])
      vec_push(&call->operands, *rest++);
    else if (!strcmp(*rest, "--"))
      only_operands = *rest++;
    else if (!read_option(call, &rest, err))
      return false;
  }
  if (!check_conventions(call, err)) return false;
  if (call->operands.len < command->least)
    return fail(err, ERROR_INVALID, "expected %s", command->operands);
  return call->operands.len <= command->most ||
         fail(err, ERROR_INVALID, "'%s' is one argument too many",
              call->operands.items[command->most]);
}

int command_run(const Command *command, int argc, char **argv) {
  for (int i = 0; i < argc && strcmp(argv[i], "--") != 0; i++) {
    if (strcmp(argv[i], "--help") != 0 && strcmp(argv[i], "-h") != 0) continue;
    print_help(command);
    return EXIT_SUCCESS;
  }
  Invocation call = {command};
  Error err;
  int status =
      read_arguments(&call, argv, &err) ? command->run(&call) : exit_bad_options(&call, &err);
  vec_free(&call.operands);
  for (size_t i = 0; i < OPTION_KINDS; i++) vec_free(&call.values[i]);
  return status;
}

const char *call_token(const Invocation *call) {
  const char *token =
      call_option(call, OPTION_TOKEN) ? call_option(call, OPTION_TOKEN) : getenv("WESP_TOKEN");
  Error err;
  return token && *token && token_check(token, &err) ? token : NULL;
}

bool call_format(const Invocation *call, const char *allowed, Format *format, Error *err) {
  const char *name = call_option(call, OPTION_FORMAT);
  if (!name) return true;
  *format = format_named(str_of(name));
  for (Str rest = str_of(allowed); rest.ptr;)
    if (format_named(str_cut(&rest, ' ')) == *format) return true;
  if (*format != FORMAT_JSON)
    return fail(err, ERROR_INVALID, "--format: expected one of: %s; not '%s'", allowed, name);
  *format = FORMAT_JSONLD; // which is what JSON means for a graph
  return true;
}

int exit_bad_options(const Invocation *call, const Error *err) {
  log_line("%s\nSee 'wesp %s --help'.", err->message, call->command->name);
  return EXIT_BAD_OPTIONS;
}

int exit_bad_input(const Error *err) {
  log_line("%s%s%s", error_text(err).text, err->excerpt[0] ? "\n" : "", err->excerpt);
  return EXIT_BAD_INPUT;
}
