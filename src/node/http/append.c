// POST to a stream.
#include "node/http/routes.h"

#include "base/log.h"
#include "node/intake/preparer.h"

#define MAX_KEY 255

typedef struct {
  Exchange x;
  Format format;
  Intake intake;
  Buf receipt;
} Posting;

static void on_stored(void *self, const Error *failure) {
  Posting posting = *(Posting *)self; // it lives in the request
  if (failure)
    reply_error(posting.x.request, 0, failure);
  else
    reply(posting.x.request, 200, "application/json", buf_str(&posting.receipt));
  buf_free(&posting.receipt);
}

static void reply_with_report(Request *request, const Error *err, Str report) {
  static const char *const types[] = {"application/problem+json", "text/turtle"};
  char *text = problem_text(err, 422);
  json_t *problem = json_loads(text, 0, NULL);
  json_object_set_new(problem, "report", json_stringn(report.ptr, report.len));
  if (request_choose(request, types, COUNT_OF(types)))
    reply(request, 422, types[1], report);
  else
    reply_json(request, 422, types[0], json_incref(problem));
  json_decref(problem);
  free(text);
}

static bool read_request(Posting *posting, const Stream *stream, Error *err) {
  const Request *request = posting->x.request;
  Str body = buf_str(&request->message.body);
  Str key = request_header(request, "Idempotency-Key");
  Intake *intake = &posting->intake;
  *intake = (Intake){.until = TIME_MIN,
                     .key = key.len ? key.ptr : NULL,
                     .digest = key.len ? hash_bytes(body, 0) : 0,
                     .done = on_stored,
                     .self = posting};
  if (key.len > MAX_KEY)
    return fail(err, ERROR_INVALID, "the Idempotency-Key is longer than the limit of %d bytes",
                MAX_KEY);
  return request_time(request, "until", stream, &intake->until, err) &&
         (!body.len || request_format(request, &posting->format, err)) &&
         (str_trim(body).len || intake->until > TIME_MIN ||
          fail(err, ERROR_INVALID, "the body is empty; send elements, or give 'until'"));
}

// False if it is for the caller to answer with the error.
static bool refuse(const Posting *posting, Stream *stream, const Error *err) {
  Request *request = posting->x.request;
  stream->rejected++;
  log_line("%s: a request from %s was refused: %s", stream_name(stream), request_peer(request).text,
           error_text(err).text);
  if (err->code != ERROR_NONCONFORMING) return false;
  Buf report = posting->receipt;
  reply_with_report(request, err, buf_str(&report));
  buf_free(&report);
  return true;
}

static bool take_body(Posting *posting, Stream *stream, Error *err) {
  Intake *intake = &posting->intake;
  if (!intake->parsed)
    intake->parsed = stream_parse(stream, posting->format, &posting->x.request->message.body, err);
  return (intake->parsed ? stream_take(stream, intake, &posting->receipt, err)
                         : routes_retry_for_context(&posting->x)) ||
         refuse(posting, stream, err);
}

static Stream *require_pushed(const Exchange *x, Error *err) {
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  return stream && stream_check_pushed(stream, err) ? stream : NULL;
}

static void on_prepared(void *self, Parsed *parsed, const Readied *readied, const Error *refusal,
                        bool is_cancelled) {
  Posting *posting = self;
  posting->intake.parsed = parsed;
  posting->intake.readied = readied;
  Error err;
  error_set(&err, ERROR_SYSTEM, "the node is stopping");
  Stream *stream = is_cancelled ? NULL : require_pushed(&posting->x, &err);
  if (stream && refusal) err = *refusal;
  if (!stream || !(refusal ? refuse(posting, stream, &err) : take_body(posting, stream, &err)))
    reply_error(posting->x.request, 0, &err);
}

bool post_stream(const Exchange *x, Error *err) {
  Stream *stream = require_pushed(x, err);
  if (!stream) return false;
  Posting *posting = arena_copy(&x->request->message.arena, &(Posting){*x}, sizeof *posting);
  if (!read_request(posting, stream, err)) return refuse(posting, stream, err);
  return preparer_start(stream, posting->format, &x->request->message.body, on_prepared, posting) ||
         take_body(posting, stream, err);
}
