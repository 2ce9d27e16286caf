#include "node/intake/preparer.h"

#include "node/node.h"

// Below this, changing threads costs more than it saves.
#define LARGE_BODY (64 * KIB)

// It has its own copy of all that it needs, since the stream may change or go while it works.
typedef struct Preparer {
  uv_work_t work;
  Link link;
  Node *node; // NULL once cancelled
  uint64_t adoption;
  Arena arena;
  TimeRules rules;
  Batching batching;
  Reader *reader;
  bool lifts;

  Format format;
  Buf *body;
  Parsed *parsed;
  Readied readied;
  Error failure;
  Preparation *done;
  void *self;
} Preparer;

static void preparer_free(Preparer *preparer) {
  reader_free(preparer->reader);
  arena_free(&preparer->arena);
  free(preparer);
}

static Str copy_of(Arena *arena, Str text) { return text.ptr ? arena_str(arena, text) : text; }

static Preparer *preparer_new(const Stream *stream, bool lifts) {
  Preparer *preparer = NEW(Preparer);
  *preparer = (Preparer){
      .node = stream->node, stream->adoption, .batching = stream_batching(stream), .lifts = lifts};
  Arena *arena = &preparer->arena;
  preparer->rules = (TimeRules){copy_of(arena, stream->time_rules.predicate),
                                copy_of(arena, str_of(stream->settings.timezone)).ptr};
  preparer->batching.url = copy_of(arena, preparer->batching.url);
  preparer->batching.key.text = copy_of(arena, preparer->batching.key.text);
  Error err;
  Mapping *mapping = lifts ? stream_compile_mapping(stream, &err) : NULL;
  if (mapping) preparer->reader = mapping_reader(mapping, 0, &preparer->rules, &err);
  if (!lifts)
    preparer->reader =
        reader_new(FORMAT_UNKNOWN, preparer->batching.url, (Loader){0}, &preparer->rules);
  mapping_release(mapping);
  if (preparer->reader) return preparer;
  preparer_free(preparer);
  return NULL;
}

static void prepare(uv_work_t *work) {
  Preparer *preparer = (Preparer *)work;
  Parsed *parsed = parsed_new();
  Elements *elements = &parsed->elements;
  if (!reader_read_message(preparer->reader, preparer->format, buf_str(preparer->body), elements,
                           &preparer->failure)) {
    parsed_release(parsed);
    return;
  }
  preparer->parsed = parsed;
  VEC_EACH(element, &elements->list)
    if (element->time == NO_TIME || element->name->kind == TERM_BLANK) return;
  Readied *readied = &preparer->readied;
  readied->stamps = batching_stamp(&preparer->batching, elements, NO_TIME);
  if (batching_write(&preparer->batching, parsed, readied->stamps, 0, false, &readied->batches))
    readied->count = elements->list.len;
}

static Stream *stream_of(const Preparer *preparer) {
  VEC_EACH(stream, &preparer->node->streams)
    if ((*stream)->adoption == preparer->adoption) return *stream;
  return NULL;
}

static void finish(uv_work_t *work, UNUSED int status) {
  Preparer *preparer = (Preparer *)work;
  Node *node = preparer->node;
  Stream *stream = node ? stream_of(preparer) : NULL;
  Parsed *parsed = stream ? preparer->parsed : NULL;
  list_remove(&preparer->link);
  if (node) node->idle_cores++;
  if (parsed) {
    parsed->source = *preparer->body;
    *preparer->body = (Buf){0};
  } else {
    parsed_release(preparer->parsed);
  }
  bool is_refused = stream && !parsed && preparer->failure.code == ERROR_LIMIT;
  preparer->done(preparer->self, parsed,
                 parsed && preparer->readied.count ? &preparer->readied : NULL,
                 is_refused ? &preparer->failure : NULL, !node);
  batches_free(&preparer->readied.batches);
  preparer->readied.count = 0;
  preparer->parsed = NULL;
  if (stream)
    vec_push(&stream->preparers, preparer);
  else
    preparer_free(preparer);
}

bool preparer_start(Stream *stream, Format format, Buf *body, Preparation *done, void *self) {
  Node *node = stream->node;
  if (body->len < LARGE_BODY || !node->idle_cores) return false;
  bool lifts = !format && stream->settings.mapping;
  if (stream->preparers.len && vec_last(&stream->preparers)->lifts != lifts) preparers_free(stream);
  Preparer *preparer =
      stream->preparers.len ? vec_pop(&stream->preparers) : preparer_new(stream, lifts);
  if (!preparer) return false;
  preparer->format = format;
  preparer->body = body;
  preparer->done = done;
  preparer->self = self;
  node->idle_cores--;
  list_add(&node->preparers, &preparer->link);
  uv_queue_work(node->loop, &preparer->work, prepare, finish);
  return true;
}

void preparers_cancel(Node *node) {
  LIST_EACH(link, &node->preparers) {
    CONTAINER_OF(link, Preparer, link)->node = NULL;
    list_remove(link);
  }
}

void preparers_free(Stream *stream) {
  VEC_EACH(preparer, &stream->preparers) preparer_free(*preparer);
  vec_free(&stream->preparers);
}
