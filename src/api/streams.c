// Elements and watermarks. No clock is read, so the same calls always give the same reports.
#include "api/handle.h"

#include "rdf/iri.h"

static bool find_input(WespQuery *handle, const char *name, size_t *input, Error *err) {
  const References *streams = &handle->query->streams;
  if (handle->finished) return fail(err, ERROR_CONFLICT, "the streams have ended");
  if (!streams->len) return fail(err, ERROR_NOT_FOUND, "the query reads no streams");
  *input = 0;
  if (!name)
    return streams->len == 1 ||
           fail(err, ERROR_INVALID, "the query reads %zu streams; name one", streams->len);
  Nearest nearest = {.wanted =
                         iri_resolve(&handle->elements.arena, handle->query->base, str_of(name))};
  for (; *input < streams->len; ++*input)
    if (str_eq(streams->items[*input].iri, nearest.wanted)) return true;
  VEC_EACH(stream, streams) nearest_offer(&nearest, stream->iri);
  error_set(err, ERROR_NOT_FOUND, "the query reads no stream <%.*s>", STR_SHORT(nearest.wanted));
  error_suggest(err, &nearest);
  return false;
}

static void advance(WespQuery *handle, size_t input, Time time) {
  FedStream *stream = &handle->streams[input];
  stream->mark = MAX(stream->mark, time);
  engine_advance(handle->engine, input, (Watermark){stream->mark, TIME_MAX});
}

static bool check_timed(const Elements *elements, Error *err) {
  VEC_EACH(element, &elements->list) {
    if (element->time != NO_TIME) continue;
    error_set(err, ERROR_INVALID,
              "the element has no timestamp; give its graph a prov:generatedAtTime");
    err->line = element->line;
    return false;
  }
  return true;
}

static bool feed(WespQuery *handle, size_t input, Str data, Error *err) {
  FedStream *stream = &handle->streams[input];
  Elements *elements = &handle->elements;
  if (!reader_read_all(stream->reader, FORMAT_UNKNOWN, data, elements, err) ||
      !check_timed(elements, err))
    return false;
  size_t kept = 0;
  Time latest = TIME_MIN;
  VEC_EACH(element, &elements->list) {
    latest = MAX(latest, element->time);
    if (repeats_add(&stream->repeats, (Stamp){element->time, element_fingerprint(element)}))
      elements->list.items[kept++] = *element;
  }
  engine_push_all(handle->engine, input, elements->list.items, kept, stream->position);
  stream->position += (int64_t)kept;
  advance(handle, input, latest - handle->lateness);
  return true;
}

bool wesp_feed(WespQuery *query, const char *stream, const char *data, size_t size,
               WespError *error) {
  locale_t host = api_enter();
  Error err;
  size_t input = 0;
  bool ok = find_input(query, stream, &input, &err) &&
            feed(query, input, (Str){size ? data : "", size}, &err);
  elements_clear(&query->elements);
  api_drop_report(query);
  return api_leave(host, ok, &err, error);
}

bool wesp_advance(WespQuery *query, const char *stream, int64_t time, WespError *error) {
  locale_t host = api_enter();
  Error err;
  size_t input = 0;
  bool ok = find_input(query, stream, &input, &err);
  if (ok) advance(query, input, MIN(time, TIME_MAX - 1) + 1);
  elements_clear(&query->elements);
  api_drop_report(query);
  return api_leave(host, ok, &err, error);
}

void wesp_finish(WespQuery *query) {
  api_drop_report(query);
  query->finished = true;
  engine_finish(query->engine);
}
