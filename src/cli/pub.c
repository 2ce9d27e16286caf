// wesp pub
#include "base/log.h"
#include "base/random.h"
#include "cli/input.h"
#include "node/consumer/discovery.h"
#include "rdf/iri.h"
#include "rdf/number.h"
#include "syntax/writer.h"

#include <inttypes.h>

#define REQUEST_SIZE (4 * MIB)
#define KEEP_TRYING MINUTE

static const char *const counted[] = {"accepted", "duplicates", "late", "missed"};

typedef struct {
  const char *url;
  double speed; // 0 for as fast as possible
  Fetch *fetch;
  Discovery discovery;
  Input input;
  Buf body;
  Writer writer;
  Time first_time, started;
  int64_t totals[COUNT_OF(counted)];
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
                          {"Content-Type: application/x-ndjson", key},
                          "POST",
                          buf_str(&pub->body),
                          .deadline = 2 * MINUTE};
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

// Waits until the element is due, sending first what came before it.
static bool pace(Publisher *pub, const Element *element, Error *err) {
  if (pub->speed == 0 || element->time == NO_TIME) return true;
  if (!pub->started) pub->started = clock_steady(), pub->first_time = element->time;
  Time due = pub->started + (Time)MIN((double)(element->time - pub->first_time) / pub->speed, 1e17);
  if (due < clock_steady() + MILLISECOND) return true;
  if (!post(pub, NULL, err)) return false;
  sleep_for(MAX(due - clock_steady(), 0));
  return true;
}

static bool send_all(Publisher *pub, const char *until, Error *err) {
  Input *input = &pub->input;
  while (!input->ended) {
    if (!input_read(input, HOUR, err)) return false;
    VEC_EACH(element, &input->elements.list) {
      if (!pace(pub, element, err) || (pub->body.len >= REQUEST_SIZE && !post(pub, NULL, err)))
        return false;
      if (!writer_add_element(&pub->writer, element, err)) return input_blame(input, err);
    }
    if (!input->is_file && !input_has_more(input) && !post(pub, NULL, err)) return false;
  }
  return post(pub, until, err);
}

typedef struct {
  Time now, max_skew;
  size_t size;
} Survey;

static bool inspect(void *self, const Element *element, Error *err) {
  Survey *survey = self;
  survey->size += 2 * KIB;
  for (size_t i = 0; i < element->size && survey->size < REQUEST_SIZE; i++)
    survey->size += triple_size_bound(&element->triples[i]);
  return element_check_skew(element, survey->now, survey->max_skew, err);
}

// A file with an error sends nothing. One that takes several requests goes in time order, so that
// none of it is late.
static bool prepare_file(Publisher *pub, Error *err) {
  Survey survey = {clock_wall(), pub->discovery.max_skew};
  if (!input_survey(&pub->input, inspect, &survey, err)) return false;
  return (survey.size < REQUEST_SIZE && pub->speed == 0) || input_mend(&pub->input, err);
}

static bool discover(Publisher *pub, bool creates, Error *err) {
  FetchOptions request = discovery_request(pub->url);
  if (creates) request.method = "PUT";
  if (fetch_now(&pub->fetch, &request, err) && discovery_read(&pub->discovery, pub->fetch, err))
    return true;
  if (err->code == ERROR_NOT_FOUND && !creates)
    error_set(err, err->code, "%s; --create makes it", err->message);
  error_prefix(err, "%s", pub->url);
  return false;
}

static bool publish(Publisher *pub, const Invocation *call, Files *files, Error *err) {
  if (!input_open(&pub->input, files, call_operand(call, 1, "-"), err) ||
      !discover(pub, call_option(call, OPTION_CREATE), err))
    return false;
  pub->input.rules = pub->discovery.time_rules;
  return (!pub->input.is_file || prepare_file(pub, err)) &&
         send_all(pub, call_option(call, OPTION_UNTIL), err);
}

static bool read_speed(const char *text, double *speed, Error *err) {
  return !text || !strcmp(text, "max") || (double_parse(str_of(text), speed) && *speed > 0) ||
         fail(err, ERROR_INVALID, "--speed: expected a positive number or max, not '%s'", text);
}

static int run(const Invocation *call) {
  Error err;
  Publisher pub = {call->operands.items[0], .writer = {FORMAT_JSONLD, &pub.body}};
  if (!url_check(str_of(pub.url), &err) ||
      !read_speed(call_option(call, OPTION_SPEED), &pub.speed, &err))
    return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  bool ok = publish(&pub, call, &files, &err);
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
     {OPTION_UNTIL, "afterwards close the windows up to this time, or 'now'"},
     {OPTION_BASE, "resolve relative IRIs against this, not the file's own URL"},
     {OPTION_CONTEXT, CONTEXT_HELP}},
    run};
