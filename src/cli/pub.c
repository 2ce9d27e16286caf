// wesp pub
#include "base/log.h"
#include "base/random.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/progress.h"
#include "node/consumer/discovery.h"
#include "node/intake/template.h"
#include "node/sources/input.h"
#include "node/sources/replay.h"
#include "rdf/iri.h"
#include "rdf/number.h"
#include "syntax/writer.h"

#include <inttypes.h>

#define REQUEST_SIZE (4 * MIB)
#define KEEP_TRYING MINUTE

static const char *const counted[] = {"accepted", "duplicates", "late", "missed"};

typedef struct {
  const char *url;
  Replay replay;
  ProgressLine progress;
  Fetch *fetch;
  Discovery discovery;
  Input input;
  Buf body;
  Writer writer;

  int64_t totals[COUNT_OF(counted)];
  const char *token;
} Publisher;

static void sleep_for(Time time) { uv_sleep((unsigned)MIN(time / MILLISECOND, INT32_MAX)); }

// Sends the body. The key makes it safe to try again when the answer is lost.
static bool post(Publisher *pub, const char *until, Error *err) {
  if (!pub->body.len && !until) return true;
  Buf url = {0};
  buf_printf(&url, "%s%s", pub->url, until ? "?until=" : "");
  iri_encode(&url, str_of(until), "");
  char *key = mem_printf("Idempotency-Key: %s", uuid_random().text);
  FetchOptions request = {buf_text(&url),
                          {"Content-Type: application/ld+json", key},
                          "POST",
                          buf_str(&pub->body),
                          .deadline = 2 * MINUTE,
                          .token = pub->token};
  bool ok = false;
  for (Time pause = 50 * MILLISECOND, waited = 0; !(ok = fetch_now(&pub->fetch, &request, err)) &&
                                                  err->code == ERROR_SYSTEM && waited < KEEP_TRYING;
       waited += pause) {
    if (!waited) log_line("%s: %s; trying again", pub->url, err->message);
    sleep_for(pause = MIN(2 * pause, 2 * SECOND));
  }
  json_t *receipt =
      ok ? json_loadb(fetch_body(pub->fetch)->ptr, fetch_body(pub->fetch)->len, 0, NULL) : NULL;
  for (size_t i = 0; i < COUNT_OF(counted); i++)
    pub->totals[i] += json_integer_value(json_object_get(receipt, counted[i]));
  if (!ok) error_prefix(err, "%s", pub->url);
  json_decref(receipt);
  free(key);
  buf_free(&url);
  pub->body.len = 0;
  return ok;
}

static bool send_all(Publisher *pub, const char *until, Error *err) {
  Input *input = &pub->input;
  while (!pub->replay.ended) {
    Element *element = NULL;
    Time wait = 0;
    if (!replay_next(&pub->replay, &element, &wait, err)) return false;
    if (element && !writer_add_element(&pub->writer, element, err)) return input_blame(input, err);
    bool pauses = !element || (!input->is_file && pub->replay.next == input->elements.list.len &&
                               !input_has_more(input));
    if (pub->replay.ended || (!pauses && pub->body.len < REQUEST_SIZE)) continue;
    Time due = clock_steady() + wait;
    if (!post(pub, NULL, err)) return false;
    progress_show(&pub->progress, "sending", input_fraction(input));
    if (!element) sleep_for(MAX(due - clock_steady(), 0));
  }
  return post(pub, until, err);
}

typedef struct {
  Time now, max_skew;
  size_t size;
  Publisher *pub;
} Survey;

static bool inspect(void *self, const Element *element, Error *err) {
  Survey *survey = self;
  survey->size += 2 * KIB;
  for (size_t i = 0; i < element->size && survey->size < REQUEST_SIZE; i++)
    survey->size += triple_size_bound(&element->triples[i]);
  Publisher *pub = survey->pub;
  if (element == pub->input.elements.list.items)
    progress_show(&pub->progress, "checking", input_fraction(&pub->input));
  return (pub->replay.loops || element_check_skew(element, survey->now, survey->max_skew, err)) &&
         (!pub->discovery.template || template_check(pub->discovery.template, element, NULL, err));
}

// A file with an error sends nothing. One that takes several requests goes in time order, so that
// none of it is late.
static bool prepare_file(Publisher *pub, Error *err) {
  Survey survey = {clock_wall(), pub->discovery.max_skew, .pub = pub};
  if (!input_survey(&pub->input, inspect, &survey, err)) return false;
  return (survey.size < REQUEST_SIZE && pub->replay.speed == 0 && !pub->replay.loops) ||
         input_mend(&pub->input, err);
}

static bool discover(Publisher *pub, bool creates, Error *err) {
  FetchOptions request = discovery_request(pub->url);
  request.token = pub->token;
  if (creates) request.method = "PUT";
  if (fetch_now(&pub->fetch, &request, err) && discovery_read(&pub->discovery, pub->fetch, err))
    return true;
  // One who may only write is not shown the descriptor; the first POST will tell.
  pub->discovery.max_skew = TIME_MAX;
  if (err->code == ERROR_FORBIDDEN && !creates) return true;
  if (err->code == ERROR_NOT_FOUND && !creates)
    error_set(err, err->code, "%s; --create makes it", err->message);
  error_prefix(err, "%s", pub->url);
  return false;
}

// Raw input with no --mapping is lifted here by the stream's own.
static bool open_input(Publisher *pub, const Invocation *call, Files *files, Error *err) {
  const char *path = call_operand(call, 1, "-");
  const char *own = call_option(call, OPTION_MAPPING);
  TimeRules *rules = &files->time_rules;
  if (!rules->predicate.ptr) rules->predicate = pub->discovery.time_rules.predicate;
  if (!rules->zone) rules->zone = pub->discovery.time_rules.zone;
  if (own || !pub->discovery.mapping.ptr || path_is_rdf(path))
    return files_open_input(files, &pub->input, path, own, err);
  Mapping *mapping = mapping_new(
      pub->discovery.mapping, &(MappingOptions){.base = str_of(pub->url), files->conventions}, err);
  bool ok = mapping && input_open(&pub->input, path, &(ParserOptions){0}, rules, mapping, 0, err);
  mapping_release(mapping);
  return ok;
}

static bool publish(Publisher *pub, const Invocation *call, Files *files, Error *err) {
  if (!discover(pub, call_option(call, OPTION_CREATE), err) || !open_input(pub, call, files, err))
    return false;
  if (pub->replay.loops && !pub->input.is_file)
    return fail(err, ERROR_INVALID, "--loop needs a file, which it can read again");
  return (!pub->input.is_file || prepare_file(pub, err)) &&
         send_all(pub, call_option(call, OPTION_UNTIL), err);
}

static int run(const Invocation *call) {
  Error err;
  Publisher pub = {call->operands.items[0],
                   {&pub.input, .loops = call_option(call, OPTION_LOOP)},
                   .writer = {FORMAT_JSONLD, &pub.body},
                   .token = call_token(call)};
  const char *speed = call_option(call, OPTION_SPEED);
  if (!url_check(str_of(pub.url), &err) || !replay_read_speed(str_of(speed              ? speed
                                                                     : pub.replay.loops ? "1"
                                                                                        : "max"),
                                                              &pub.replay.speed, &err))
    return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  bool ok = publish(&pub, call, &files, &err);
  progress_end(&pub.progress);
  const int64_t *totals = pub.totals;
  if (ok || totals[0] || totals[1])
    log_line("%" PRId64 " accepted, %" PRId64 " duplicates, %" PRId64 " late (%" PRId64
             " missed a window)",
             totals[0], totals[1], totals[2], totals[3]);
  input_close(&pub.input);
  writer_free(&pub.writer);
  buf_free(&pub.body);
  discovery_free(&pub.discovery);
  fetch_free(pub.fetch);
  files_free(&files);
  return ok ? EXIT_SUCCESS : exit_bad_input(&err);
}

const Command pub_command = {
    "pub",
    "URL [FILE]",
    "send a file or standard input to a stream",
    "Sends JSON-LD, TriG or N-Quads elements to the stream at URL. A file is checked before any of "
    "it\n"
    "is sent, and may be gzipped. Requests that fail on the way are tried again, and taken "
    "once.\n\n"
    "  wesp pub http://127.0.0.1:9377/streams/readings readings.jsonl --create",
    1,
    2,
    {{OPTION_CREATE, "create the stream if it does not exist"},
     {OPTION_SPEED, "keep the gaps between timestamps, N times as fast (default: max)"},
     {OPTION_LOOP, "replay for ever, in real time by default, with times shifted to now"},
     {OPTION_MAPPING, MAPPING_HELP},
     {OPTION_TIMESTAMP, "the predicate of timestamps (default: the stream's)"},
     CONVENTION_OPTIONS,
     {OPTION_UNTIL, "afterwards close the windows up to this time, or 'now'"},
     {OPTION_BASE, BASE_HELP},
     TOKEN_OPTION,
     {OPTION_CONTEXT, CONTEXT_HELP}},
    run};
