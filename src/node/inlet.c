#include "node/inlet.h"

#include "node/node.h"
#include "node/rejects.h"

#define MAX_WAITING (16 * MIB)

typedef struct Letter {
  struct Letter *next;
  Buf text;
  size_t size;
  Parsed *parsed; // which has taken over `text`, or NULL
  Format format;
  bool has_envelope;
  Envelope envelope;
  char *progress;
  Buf receipt;
  Error *refusal;
} Letter;

struct Inlet {
  Link link;
  Stream *stream; // NULL once abandoned
  char *source;
  const InletEvents *events; // NULL once closed
  void *self;

  Letter *first, *last;
  Letter *next; // to be appended
  size_t bytes, unanswered;
  size_t failures; // of the log, when it last started from `first`
  bool awaits_context, is_open;
};

static void drop_first(Inlet *inlet) {
  Letter *letter = inlet->first;
  inlet->first = letter->next;
  inlet->bytes -= letter->size;
  buf_free(&letter->text);
  buf_free(&letter->receipt);
  parsed_release(letter->parsed);
  free(letter->progress);
  free(letter->refusal);
  free(letter);
}

static bool is_stalled(const Inlet *inlet) {
  return !inlet->stream || inlet->failures != inlet->stream->log->failures;
}

bool inlet_is_backed_up(const Inlet *inlet) {
  return inlet->awaits_context || inlet->bytes > MAX_WAITING || is_stalled(inlet);
}

// Tells the source how things stand or, if it has gone and nothing is left to do, frees the inlet.
static void settle(Inlet *inlet) {
  if (inlet->events) {
    if (inlet->is_open == inlet_is_backed_up(inlet))
      inlet->events->flow(inlet->self, inlet->is_open = !inlet->is_open);
    return;
  }
  if (inlet->unanswered || (inlet->first && inlet->stream)) return;
  while (inlet->first) drop_first(inlet);
  list_remove(&inlet->link);
  free(inlet->source);
  free(inlet);
}

static void on_stored(void *self, const Error *failure) {
  Inlet *inlet = self;
  if (!failure && inlet->events && inlet->events->answered)
    inlet->events->answered(inlet->self, buf_str(&inlet->first->receipt), inlet->first->refusal);
  if (!failure) drop_first(inlet);
  inlet->unanswered--;
  settle(inlet);
}

// False if it must wait for a context.
static bool append(Inlet *inlet, Letter *letter, void (*retry)(void *self)) {
  Stream *stream = inlet->stream;
  Error err;
  stream->unanswered_source = inlet->events && inlet->events->answered ? NULL : inlet->source;
  letter->parsed = letter->has_envelope ? stream_parse_copy(stream, &letter->text, &err)
                                        : stream_parse(stream, letter->format, &letter->text, &err);
  stream->unanswered_source = NULL;
  if (!letter->parsed && contexts_retry(&stream->node->contexts, retry, inlet)) return false;
  Intake intake = {letter->parsed ? parsed_retain(letter->parsed) : NULL,
                   TIME_MIN,
                   letter->has_envelope ? &letter->envelope : NULL,
                   letter->progress,
                   .source = inlet->source,
                   .done = on_stored,
                   .self = inlet};
  inlet->unanswered++;
  if (intake.parsed && stream_take(stream, &intake, &letter->receipt, &err)) return true;
  if (intake.parsed && err.code == ERROR_SYSTEM) { // it is the store that failed, not the message
    inlet->unanswered--;
    inlet->failures--;
    return true;
  }

  letter->refusal = mem_copy(&err, sizeof err);
  rejects_add(stream, inlet->source,
              buf_str(letter->parsed ? &letter->parsed->source : &letter->text), &err);
  stream_pass(stream, &intake);
  return true;
}

static void drain(void *self) {
  Inlet *inlet = self;
  inlet->awaits_context = false;
  while (inlet->next && !is_stalled(inlet) && !inlet->awaits_context) {
    inlet->awaits_context = !append(inlet, inlet->next, drain);
    if (!inlet->awaits_context) inlet->next = inlet->next->next;
  }
  settle(inlet);
}

Inlet *inlet_new(Stream *stream, const char *source, const InletEvents *events, void *self) {
  Inlet *inlet = NEW(Inlet);
  *inlet = (Inlet){.stream = stream,
                   mem_strdup(source),
                   events,
                   self,
                   .failures = stream->log->failures,
                   .is_open = true};
  list_add(&stream->inlets, &inlet->link);
  return inlet;
}

void inlet_add(Inlet *inlet, Str text, Format format, const Envelope *envelope,
               const char *progress) {
  Letter *letter = NEW(Letter);
  *letter = (Letter){.size = text.len + 2 * KIB,
                     .format = format,
                     .has_envelope = envelope,
                     .progress = mem_strdup(progress)};
  if (envelope) letter->envelope = *envelope;
  buf_add(&letter->text, text);
  *(inlet->first ? &inlet->last->next : &inlet->first) = letter;
  inlet->last = letter;
  inlet->bytes += letter->size;
  if (!inlet->next) inlet->next = letter;
  if (inlet->awaits_context)
    settle(inlet);
  else
    drain(inlet);
}

static void abandon(Inlet *inlet) {
  if (inlet->stream) contexts_cancel(&inlet->stream->node->contexts, inlet);
  list_remove(&inlet->link);
  inlet->stream = NULL;
}

void inlet_close(Inlet *inlet, bool abandons) {
  if (!inlet) return;
  if (abandons) abandon(inlet);
  inlet->events = NULL;
  settle(inlet);
}

static void start_again(Inlet *inlet) {
  for (Letter *letter = inlet->first; letter != inlet->next; letter = letter->next) {
    if (letter->parsed) buf_add(&letter->text, buf_str(&letter->parsed->source));
    parsed_release(letter->parsed);
    free(letter->refusal);
    letter->parsed = NULL;
    letter->refusal = NULL;
    letter->receipt.len = 0;
  }
  inlet->next = inlet->first;
  inlet->failures = inlet->stream->log->failures;
  contexts_cancel(&inlet->stream->node->contexts, inlet);
  drain(inlet);
}

void inlets_tick(Stream *stream) {
  LIST_EACH(link, &stream->inlets) {
    Inlet *inlet = CONTAINER_OF(link, Inlet, link);
    if (is_stalled(inlet) && !inlet->unanswered) start_again(inlet);
  }
}

void inlets_abandon(Stream *stream) {
  LIST_EACH(link, &stream->inlets) {
    Inlet *inlet = CONTAINER_OF(link, Inlet, link);
    abandon(inlet);
    if (!inlet->events) settle(inlet);
  }
}
