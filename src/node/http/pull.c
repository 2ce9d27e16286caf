// Reading a stream a page at a time.
#include "node/http/routes.h"

#include "rdf/time.h"

#include <inttypes.h>

#define USUAL_LIMIT 10000
#define PAGE_SIZE (32 * MIB)
#define MOST_SKIPPED 1000000 // by `until` in one page, so that a reply is never long in coming

bool request_position(const Request *request, Stream *stream, Str usual, int64_t *position,
                      Error *err) {
  const LogState *state = &stream->log->durable;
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

typedef struct {
  int64_t position, limit;
  Time until;
  Buf text;
} Page;

static bool fill_page(Page *page, Log *log, Error *err) {
  int64_t skipped = 0;
  for (int64_t count = 0; count < page->limit && page->position < log->durable.next &&
                          page->text.len < PAGE_SIZE && skipped < MOST_SKIPPED;) {
    Batch *batch = log_read(log, page->position, err);
    if (!batch) return false;
    for (Str rest = batch_text_from(batch, page->position); rest.len && count < page->limit;
         page->position++) {
      Str line = str_cut(&rest, '\n');
      bool wanted = batch->stamps.items[page->position - batch->position].time <= page->until;
      if (wanted) buf_add(&page->text, (Str){line.ptr, line.len + 1});
      ++*(wanted ? &count : &skipped);
    }
    batch_release(batch);
  }
  return true;
}

static void link_to_next(const Exchange *x, const Page *page) {
  Buf url = {0};
  buf_printf(&url, "%s/streams/%s/elements?from=%" PRId64, x->base, x->name, page->position);
  if (page->limit != USUAL_LIMIT) buf_printf(&url, "&limit=%" PRId64, page->limit);
  if (page->until != TIME_MAX) buf_printf(&url, "&until=%s", timestamp_text(page->until).text);
  reply_header(x->request, "Link", "<%s>; rel=\"next\"", buf_text(&url));
  buf_free(&url);
}

bool get_elements(const Exchange *x, Error *err) {
  Request *request = x->request;
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  Page page = {.limit = USUAL_LIMIT, .until = TIME_MAX};
  if (!stream || !request_position(request, stream, STR("start"), &page.position, err) ||
      !request_time(request, "until", stream, &page.until, err))
    return false;
  Str limit = request_parameter(request, "limit");
  if (limit.ptr && (!str_to_count(limit, &page.limit) || !page.limit))
    return fail(err, ERROR_INVALID, "'limit' is a number from 1 up, not '%.*s'", STR_SHORT(limit));
  bool ok = fill_page(&page, stream->log, err);
  if (ok) {
    if (page.position < stream->log->durable.next) link_to_next(x, &page);
    reply_header(request, "Wesp-Next", "%" PRId64, page.position);
    reply_header(request, "Wesp-Incarnation", "%s", stream->log->incarnation);
    reply(request, 200, "application/x-ndjson; charset=utf-8", buf_str(&page.text));
  }
  buf_free(&page.text);
  return ok;
}

bool get_element(const Exchange *x, Error *err) {
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream) return false;
  Str path = x->request->path;
  Str number = str_between((const char *)memrchr(path.ptr, '/', path.len) + 1, str_end(path));
  Page page = {.limit = 1, .until = TIME_MAX};
  if (!str_to_count(number, &page.position) || page.position >= stream->log->durable.next)
    return fail(err, ERROR_NOT_FOUND, "'%s' has no element at position '%.*s'", x->name,
                STR_SHORT(number));
  bool ok = fill_page(&page, stream->log, err);
  if (ok) reply(x->request, 200, format_media_type(FORMAT_JSONLD), buf_str(&page.text));
  buf_free(&page.text);
  return ok;
}
