// Where a stream's fields come from, and what depends on them.

#include "node/http/routes.h"
#include "node/lineage/pedigree.h"
#include "node/queries/task.h"

// Nodes may read each other in a circle, so each request says how many more it may lead to.
#define HOPS_HEADER "Wesp-Hops"
#define MAX_HOPS 8

static const char *const types[LINEAGE_FORMATS] = {"application/json", "text/plain",
                                                   "text/vnd.graphviz", "text/turtle"};

typedef struct {
  Link link;
  Node *node;
  Request *request;
  Pedigree pedigree;
  LineageFormat format;
  int64_t hops;
  size_t asked; // of the remote streams
  Fetch *fetch;
} Inquiry;

static void finish(Inquiry *inquiry) {
  Buf text = {0};
  pedigree_write(&inquiry->pedigree, inquiry->format, &text);
  reply(inquiry->request, 200,
        arena_printf(&inquiry->pedigree.arena, "%s; charset=utf-8", types[inquiry->format]).ptr,
        buf_str(&text));
  buf_free(&text);
  fetch_free(inquiry->fetch);
  list_remove(&inquiry->link);
  arena_free(&inquiry->pedigree.arena);
  free(inquiry);
}

void inquiries_cancel(Node *node) {
  LIST_EACH(link, &node->inquiries) finish(CONTAINER_OF(link, Inquiry, link));
}

static void ask_next(Inquiry *inquiry);

static void on_answer(void *self, Fetch *fetch, const Error *failure) {
  Inquiry *inquiry = self;
  Pedigree *pedigree = &inquiry->pedigree;
  if (failure || !pedigree_add_json(pedigree, buf_str(fetch_body(fetch))))
    arena_push(&pedigree->arena, &pedigree->unknown, pedigree->remotes.items[inquiry->asked - 1]);
  fetch_free(fetch);
  inquiry->fetch = NULL;
  ask_next(inquiry);
}

static void ask_next(Inquiry *inquiry) {
  static const FetchEvents events = {.done = on_answer};
  Pedigree *pedigree = &inquiry->pedigree;
  if (!inquiry->hops || inquiry->asked == pedigree->remotes.len) {
    pedigree_keep_sources(pedigree);
    finish(inquiry);
    return;
  }
  Str stream = pedigree->remotes.items[inquiry->asked++];
  FetchOptions options = {
      arena_concat(&pedigree->arena, stream, STR("/lineage")).ptr,
      {arena_printf(&pedigree->arena, HOPS_HEADER ": %d", (int)inquiry->hops - 1).ptr},
      .deadline = 5 * SECOND,
      .token = config_token_for(inquiry->node->config, stream)};
  inquiry->fetch = fetch_start(inquiry->node->fetcher, &options, &events, inquiry);
}

typedef VEC(const Stream *) StreamList;

static void add_if_visible(const Exchange *x, StreamList *streams, const Stream *stream) {
  VEC_EACH(known, streams)
    if (*known == stream) return;
  if (!stream_is_hidden(stream) && caller_may(&x->caller, RIGHT_READ, stream_name(stream)))
    vec_push(streams, stream);
}

static void add_streams(const Exchange *x, Pedigree *pedigree, const Stream *subject,
                        bool downstream) {
  StreamList streams = {0};
  vec_push(&streams, subject);
  for (size_t i = 0; i < streams.len; i++) {
    const Stream *stream = streams.items[i];
    pedigree_add_stream(pedigree, stream);
    if (downstream)
      VEC_EACH(reader, &stream->readers) add_if_visible(x, &streams, (*reader)->output);
    else if (stream->task)
      VEC_EACH(input, &stream->task->inputs) add_if_visible(x, &streams, *input);
  }
  vec_free(&streams);
}

bool get_lineage(const Exchange *x, Error *err) {
  Request *request = x->request;
  const Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  LineageFormat format = (LineageFormat)request_choose(request, types, COUNT_OF(types));
  Str named = request_parameter(request, "format");
  Str field = request_parameter(request, "of");
  if (!stream || (named.ptr && !lineage_format_named(named, &format, err))) return false;
  reply_header(request, "Vary", "Accept");
  Inquiry *inquiry = NEW(Inquiry);
  *inquiry = (Inquiry){.node = x->node, request, .format = format};
  if (!str_to_count(request_header(request, HOPS_HEADER), &inquiry->hops) ||
      inquiry->hops > MAX_HOPS)
    inquiry->hops = MAX_HOPS;
  // What this node's token shows it of another node is not for every user.
  if (x->node->config->tokens.len && !x->is_admin) inquiry->hops = 0;
  Pedigree *pedigree = &inquiry->pedigree;
  pedigree->subject = arena_str(&pedigree->arena, str_of(stream->url));
  list_add(&x->node->inquiries, &inquiry->link);
  add_streams(x, pedigree, stream, field.ptr);
  if (field.ptr) pedigree_keep_dependents(pedigree, field, false);
  (field.ptr ? finish : ask_next)(inquiry);
  return true;
}
