// Reading a stream a page at a time.
#include <inttypes.h>

#include "node/http/routes.h"
#include "node/intake/rejects.h"
#include "node/sequencer.h"
#include "rdf/time.h"
#include "syntax/writer.h"

#define USUAL_LIMIT 10000
#define PAGE_SIZE (32 * MIB)
#define MOST_SKIPPED                                                                               \
  200000 // by `until` or a row rule in one page, so that a reply is never long in coming

static bool has_room(const Page *page) {
  return page->count < page->limit && page->text.len < page->size;
}

static void add_line(Page *page, Str line) {
  buf_add(&page->text, line);
  buf_add_char(&page->text, '\n');
  page->count++;
}

bool page_fill(Page *page, const Caller *caller, const Stream *stream, Error *err) {
  for (int64_t start = page->position; has_room(page) &&
                                       page->position < stream->log->durable.next &&
                                       page->position - start - page->count < MOST_SKIPPED &&
                                       (!page->end || page->position < page->end);) {
    Batch *batch = caller_read(caller, stream, page->position, err);
    if (!batch) return false;
    for (Str rest = batch_text_from(batch, page->position);
         rest.len && has_room(page) && (!page->end || page->position < page->end);
         page->position++) {
      Str line = str_cut(&rest, '\n');
      if (line.len && batch->stamps.items[page->position - batch->position].time <= page->until)
        add_line(page, line);
    }
    batch_release(batch);
  }
  return true;
}

static bool fill_with_envelopes(Page *page, const Caller *caller, const Stream *stream, Time begin,
                                Error *err) {
  envelope_write(&page->text,
                 &(Envelope){page->position, 0, WATERMARK_START, WATERMARK_START, begin});
  while (page->text.len < 4 * MIB && page->position < stream->log->durable.next) {
    Batch *batch = caller_read(caller, stream, page->position, err);
    if (!batch) return false;
    envelope_write(&page->text, &(Envelope){page->position, batch_end(batch) - page->position,
                                            batch->mark, batch->mark, TIME_MIN});
    buf_add(&page->text, batch_text_from(batch, page->position));
    page->position = batch_end(batch);
    batch_release(batch);
  }
  if (page->position == stream->log->durable.next)
    envelope_write(&page->text, &(Envelope){page->position, 0, stream->log->durable.mark,
                                            stream->log->durable.mark, TIME_MIN});
  return true;
}

// The page's position becomes that of its last element, or -1.
static bool fill_in_time_order(Page *page, const Caller *caller, const Stream *stream, Time since,
                               Str after, bool *has_more, Error *err) {
  Sequencer sequencer = sequencer_at(page->position, since);
  page->position = -1;
  bool ok =
      !after.ptr ||
      (((str_to_count(after, &page->position) && page->position < stream->log->durable.next) ||
        fail(err, ERROR_INVALID, "'after' is not the position of an element")) &&
       sequencer_after(&sequencer, caller, stream, page->position, err));
  for (Str line; ok && (ok = sequencer_next(&sequencer, caller, stream, &line, err));) {
    *has_more = line.ptr && sequencer.last.due <= page->until;
    if (!*has_more || !has_room(page)) break;
    add_line(page, line);
    page->position = sequencer.last.position;
  }
  sequencer_free(&sequencer);
  return ok;
}

static void link_to_next(const Exchange *x, const Page *page, bool by_time) {
  Buf url = {0};
  buf_printf(&url, "%s%.*s?%s=%" PRId64, x->base, STR_ARG(x->request->path),
             by_time ? "order=time&after" : "from", page->position);
  if (page->limit != USUAL_LIMIT) buf_printf(&url, "&limit=%" PRId64, page->limit);
  if (page->until != TIME_MAX) buf_printf(&url, "&until=%s", timestamp_text(page->until).text);
  reply_header(x->request, "Link", "<%s>; rel=\"next\"", buf_text(&url));
  buf_free(&url);
}

static bool answer_page(const Exchange *x, Stream *stream, Error *err) {
  Request *request = x->request;
  Log *log = stream->log;
  Page page = {.limit = USUAL_LIMIT, .size = PAGE_SIZE};
  Wishes wishes;
  if (!request_wishes(x, stream, STR("start"), &wishes, err)) return false;
  page.position = wishes.position;
  page.until = wishes.until;
  Str limit = request_parameter(request, "limit");
  Str after = request_parameter(request, "after");
  if (limit.ptr && (!str_to_count(limit, &page.limit) || !page.limit))
    return fail(err, ERROR_INVALID, "'limit' is a number from 1 up, not '%.*s'", STR_SHORT(limit));
  if (after.ptr && !wishes.by_time)
    return fail(err, ERROR_INVALID, "'after' goes with order=time; otherwise use 'from'");

  bool has_envelopes = str_is(request_header(request, "Accept"), PROTOCOL_TYPE);
  bool has_more = false;
  bool ok = wishes.by_time
                ? fill_in_time_order(&page, &x->caller, stream, wishes.since, after, &has_more, err)
            : has_envelopes ? fill_with_envelopes(&page, &x->caller, stream, wishes.begin, err)
                            : page_fill(&page, &x->caller, stream, err);
  if (ok) {
    if (wishes.by_time ? has_more : page.position < log->durable.next)
      link_to_next(x, &page, wishes.by_time);
    if (page.position >= 0)
      reply_header(request, wishes.by_time ? "Wesp-After" : "Wesp-Next", "%" PRId64, page.position);
    reply_header(request, "Wesp-Incarnation", "%s", log->incarnation);
    reply_header(request, "Vary", "Accept");
    reply(request, 200, has_envelopes && !wishes.by_time ? PROTOCOL_TYPE : LINES_TYPE,
          buf_str(&page.text));
  }
  buf_free(&page.text);
  return ok;
}

bool get_elements(const Exchange *x, Error *err) {
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  return stream && answer_page(x, stream, err);
}

bool get_rejects(const Exchange *x, Error *err) {
  const Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream) return false;
  Stream *rejects = rejects_of(stream);
  if (!rejects) reply(x->request, 200, LINES_TYPE, STR(""));
  return !rejects || answer_page(x, rejects, err);
}

bool get_element(const Exchange *x, Error *err) {
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream) return false;
  Page page = {.limit = 1, .size = PAGE_SIZE, .until = TIME_MAX};
  if (!str_to_count(x->part, &page.position) || page.position >= stream->log->durable.next)
    return fail(err, ERROR_NOT_FOUND, "'%s' has no element at position '%.*s'", x->name,
                STR_SHORT(x->part));
  Format format = request_choose_syntax(x->request, FORMAT_JSONLD);
  Elements elements = {0};
  Buf text = {0};
  Writer writer = {format, &text};
  page.end = page.position + 1;
  bool ok = page_fill(&page, &x->caller, stream, err) &&
            (page.count || fail(err, ERROR_NOT_FOUND, "'%s' has no element at position '%.*s'",
                                x->name, STR_SHORT(x->part))) &&
            (format == FORMAT_JSONLD || (elements_of_lines(buf_str(&page.text), &elements, err) &&
                                         writer_add_element(&writer, elements.list.items, err)));
  if (ok)
    reply(x->request, 200, format_media_type(format),
          buf_str(format == FORMAT_JSONLD ? &page.text : &text));
  writer_free(&writer);
  elements_free(&elements);
  buf_free(&text);
  buf_free(&page.text);
  return ok;
}
