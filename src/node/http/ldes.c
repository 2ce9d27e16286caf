// A stream as a Linked Data Event Stream: pages of TriG, each of which links to the next.
#include <inttypes.h>

#include "node/http/routes.h"
#include "rdf/iri.h"
#include "rdf/vocab.h"
#include "syntax/writer.h"

// A page ends at whichever comes first, so one that is full never changes.
#define PAGE_ELEMENTS 250
#define PAGE_SIZE (2 * MIB)

static bool write_members(Buf *out, const char *stream, Str lines, Error *err) {
  Elements elements = {0};
  Writer writer = {FORMAT_TRIG, out};
  bool ok = elements_of_lines(lines, &elements, err);
  VEC_EACH(element, &elements.list) {
    buf_printf(out, "\n<%s> tree:member <%.*s> .\n", stream, STR_ARG(element->name->text));
    ok = ok && writer_add_element(&writer, element, err);
  }
  writer_free(&writer);
  elements_free(&elements);
  return ok;
}

static Str page_url(const Exchange *x, const Stream *stream, int64_t position) {
  return arena_printf(&x->request->message.arena,
                      "%s/streams/%s/ldes?from=%" PRId64 "&incarnation=%s", x->base, x->name,
                      position, stream->log->incarnation);
}

bool get_ldes(const Exchange *x, Error *err) {
  Request *request = x->request;
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  Page page = {.limit = PAGE_ELEMENTS, .size = PAGE_SIZE, .until = TIME_MAX};
  if (!stream || !request_position(request, stream, STR("start"), &page.position, err))
    return false;
  bool is_fixed = str_ends(page_url(x, stream, page.position), request->message.target);
  if (!iri_is_clean(request->message.target))
    return fail(err, ERROR_INVALID, "the URL has a character that no IRI may have");
  bool ok = page_fill(&page, &x->caller, stream, err);
  bool is_full = page.count == PAGE_ELEMENTS || page.text.len >= PAGE_SIZE ||
                 page.position < stream->log->durable.next;

  const char *url = arena_printf(&request->message.arena, "%s/streams/%s", x->base, x->name).ptr;
  const char *view =
      arena_concat(&request->message.arena, str_of(x->base), request->message.target).ptr;
  Buf out = {0};
  buf_printf(&out,
             "@prefix ldes: <" LDES "> .\n@prefix tree: <https://w3id.org/tree#> .\n\n"
             "<%s> a ldes:EventStream ;\n  ldes:timestampPath <" GENERATED_AT_TIME
             "> ;\n  tree:view <%s> .\n<%s> a tree:Node .\n",
             url, view, view);
  if (is_full)
    buf_printf(&out, "<%s> tree:relation [ a tree:Relation ; tree:node <%s> ] .\n", view,
               page_url(x, stream, page.position).ptr);
  ok = ok && write_members(&out, url, buf_str(&page.text), err);
  if (ok) {
    reply_header(request, "Cache-Control",
                 x->node->config->has_users ? "private, no-cache"
                 : is_full && is_fixed      ? "public, max-age=604800, immutable"
                                            : "no-cache");
    reply(request, 200, format_media_type(FORMAT_TRIG), buf_str(&out));
  }
  buf_free(&out);
  buf_free(&page.text);
  return ok;
}
