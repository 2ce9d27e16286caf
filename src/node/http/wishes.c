// The parameters that say which part of a stream a reader wants.
#include <inttypes.h>

#include "node/http/routes.h"

bool position_check(const Stream *stream, int64_t position, Error *err) {
  const LogState *state = &stream->log->durable;
  if (position < state->first)
    return fail(err, ERROR_GONE,
                "retention has removed position %" PRId64 "; the stream now starts at %" PRId64,
                position, state->first);
  return position <= state->next ||
         fail(err, ERROR_INVALID, "position %" PRId64 " is past the stream's end, %" PRId64,
              position, state->next);
}

bool request_position(const Request *request, Stream *stream, Str usual, int64_t *position,
                      Error *err) {
  const LogState *state = &stream->log->durable;
  Str incarnation = request_parameter(request, "incarnation");
  if (incarnation.ptr && !str_is(incarnation, stream->log->incarnation))
    return fail(err, ERROR_GONE,
                "the stream was deleted and made again, so its positions have changed");
  Str from = request_parameter(request, "from");
  if (!from.ptr) from = usual;
  *position = str_is(from, "start") ? state->first : state->next;
  if (str_is(from, "start") || str_is(from, "now")) return true;
  if (str_to_count(from, position)) return position_check(stream, *position, err);
  Time time = TIME_MIN;
  if (request_time(request, "from", stream, &time, err))
    return log_find_time(stream->log, time, position, err);
  return fail(err, ERROR_INVALID,
              "'from' is start, now, a position or a time such as 2027-01-31T10:00:00Z, not '%.*s'",
              STR_SHORT(from));
}

static bool read_fill(const Caller *caller, Str text, Stream *stream, Wishes *wishes, Error *err) {
  Fill fill;
  if (!fill_read(text, &fill))
    return fail(err, ERROR_INVALID, "'fill' is three whole numbers: MOMENT,SPAN,COUNT");
  return log_find_mark(stream->log, fill.moment, &wishes->begin, err) &&
         caller_find_fill(caller, stream, wishes->begin, fill, &wishes->position, err);
}

bool request_wishes(const Exchange *x, Stream *stream, Str usual, Wishes *wishes, Error *err) {
  const Request *request = x->request;
  Str order = request_parameter(request, "order");
  Str fill = request_parameter(request, "fill");
  *wishes = (Wishes){
      .since = TIME_MIN, .until = TIME_MAX, .begin = TIME_MIN, .by_time = str_is(order, "time")};
  if (order.ptr && !wishes->by_time && !str_is(order, "arrival"))
    return fail(err, ERROR_INVALID, "'order' is arrival or time, not '%.*s'", STR_SHORT(order));
  Error not_a_time;
  if (!str_count(request_parameter(request, "from"), '-') ||
      !request_time(request, "from", stream, &wishes->since, &not_a_time))
    wishes->since = TIME_MIN;
  return request_position(request, stream, usual, &wishes->position, err) &&
         request_time(request, "until", stream, &wishes->until, err) &&
         (!fill.ptr || read_fill(&x->caller, fill, stream, wishes, err));
}
