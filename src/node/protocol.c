#include "node/protocol.h"

#include <inttypes.h>
#include <jansson.h>

void envelope_write(Buf *out, const Envelope *e) {
  buf_printf(out,
             "{\"position\":%" PRId64 ",\"count\":%" PRId64 ",\"before\":[%" PRId64 ",%" PRId64
             "],\"after\":[%" PRId64 ",%" PRId64 "],\"begin\":%" PRId64 "}\n",
             e->position, e->count, e->before.time, e->before.live_since, e->after.time,
             e->after.live_since, e->begin);
}

bool envelope_read(Str *message, Envelope *envelope, Error *err) {
  Str line = str_cut(message, '\n');
  json_t *json = json_loadb(line.ptr, line.len, 0, NULL);
  json_int_t v[7] = {0};
  bool ok = json && !json_unpack(json, "{sI sI s[II] s[II] sI}", "position", &v[0], "count", &v[1],
                                 "before", &v[2], &v[3], "after", &v[4], &v[5], "begin", &v[6]);
  json_decref(json);
  for (size_t i = 0; i < COUNT_OF(v); i++)
    ok = ok && v[i] >= (i < 2 ? 0 : TIME_MIN) && v[i] <= TIME_MAX;
  *envelope = (Envelope){v[0], v[1], {v[2], v[3]}, {v[4], v[5]}, v[6]};
  return ok || fail(err, ERROR_INVALID, "a message is not valid " PROTOCOL_NAME);
}

void fill_write(Buf *out, Fill fill) {
  buf_printf(out, "%" PRId64 ",%" PRId64 ",%" PRId64, fill.moment, fill.span, fill.count);
}

bool fill_read(Str text, Fill *fill) {
  return str_to_count(str_cut(&text, ','), &fill->moment) &&
         str_to_count(str_cut(&text, ','), &fill->span) && str_to_count(text, &fill->count) &&
         fill->span < TIME_MAX;
}
