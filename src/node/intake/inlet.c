#include "node/intake/inlet.h"

#include "node/intake/letters.h"
#include "node/intake/rejects.h"
#include "node/node.h"

#define MAX_WAITING (16 * MIB)

struct Inlet {
  Link link;
  uv_check_t turn_end; // until which letters gather
  Stream *stream;      // NULL once abandoned
  char *source;
  const InletEvents *events; // NULL once closed
  void *self;

  Letter *first, *last;
  Letter *next;     // to be appended
  Letter *unparsed; // the first
  size_t bytes, unanswered;
  size_t failures; // of the log, when it last started from `first`
  bool awaits_context, is_open;
};

static void drop_first(Inlet *inlet) {
  Letter *letter = inlet->first;
  inlet->first = letter->next;
  inlet->bytes -= letter->size;
  letter_free(letter);
}

static bool is_stalled(const Inlet *inlet) {
  return !inlet->stream || inlet->failures != inlet->stream->log->failures;
}

bool inlet_is_backed_up(const Inlet *inlet) {
  return inlet->awaits_context || inlet->bytes > MAX_WAITING || is_stalled(inlet);
}

static void on_closed(uv_handle_t *handle) {
  Inlet *inlet = handle->data;
  free(inlet->source);
  free(inlet);
}

static bool has_receipts(const Inlet *inlet) { return inlet->events && inlet->events->answered; }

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
  uv_close((uv_handle_t *)&inlet->turn_end, on_closed);
}

static void on_stored(void *self, const Error *failure) {
  Inlet *inlet = self;
  for (bool more = !failure; more;) {
    if (has_receipts(inlet))
      inlet->events->answered(inlet->self, buf_str(&inlet->first->receipt), inlet->first->refusal);
    more = !inlet->first->ends_run;
    drop_first(inlet);
  }
  inlet->unanswered--;
  if (!inlet->first && inlet->events && inlet->events->emptied) inlet->events->emptied(inlet->self);
  settle(inlet);
}

static void drain(void *self);

// False if it must wait for a context.
static bool parse(Inlet *inlet, Letter *letter) {
  Stream *stream = inlet->stream;
  Error err;
  stream->unanswered_source = has_receipts(inlet) ? NULL : inlet->source;
  letter->parsed = letter->has_envelope ? stream_parse_copy(stream, &letter->text, &err)
                                        : stream_parse(stream, letter->format, &letter->text, &err);
  stream->unanswered_source = NULL;
  if (letter->parsed) return true;
  if (contexts_retry(&stream->node->contexts, drain, inlet)) return false;
  letter->refusal = mem_copy(&err, sizeof err);
  return true;
}

static bool take_run(Inlet *inlet, Letter *first, Letter *last, Error *err) {
  Intake intake = {letters_join(first, last),
                   TIME_MIN,
                   first->has_envelope ? &first->envelope : NULL,
                   last->progress,
                   .source = inlet->source,
                   .done = on_stored,
                   .self = inlet,
                   .is_run = first != last};
  Parsed *joined = parsed_retain(intake.parsed);
  int64_t position = inlet->stream->log->head.next;
  Time watermark = inlet->stream->keeper.mark.time;
  bool ok = stream_take(inlet->stream, &intake, &first->receipt, err);
  if (ok && first != last && has_receipts(inlet))
    letters_write_receipts(inlet->stream, first, last, joined, position, watermark);
  parsed_release(joined);
  return ok;
}

static void refuse(Inlet *inlet, const Letter *letter) {
  Stream *stream = inlet->stream;
  rejects_add(stream, inlet->source,
              buf_str(letter->parsed ? &letter->parsed->source : &letter->text), letter->refusal);
  stream_pass(stream, &(Intake){.progress = letter->progress,
                                .source = inlet->source,
                                .done = on_stored,
                                .self = inlet});
}

static void append_run(Inlet *inlet) {
  Letter *first = inlet->next;
  stream_recover(inlet->stream);
  Letter *last = letters_end_of_run(inlet->stream, first, has_receipts(inlet));
  Error err;
  if (first->parsed && !take_run(inlet, first, last, &err)) {
    if (err.code == ERROR_SYSTEM) { // it is the store that failed, not the message
      inlet->failures--;
      return;
    }
    // Only one at a time shows which is at fault.
    for (Letter *letter = first; letter != last->next; letter = letter->next)
      letter->goes_alone = true;
    if (first != last) return;
    first->refusal = mem_copy(&err, sizeof err);
  }
  if (first->refusal) refuse(inlet, first);
  last->ends_run = true;
  inlet->unanswered++;
  inlet->next = last->next;
}

static void append_all(Inlet *inlet) {
  uv_check_stop(&inlet->turn_end);
  while (inlet->unparsed && !is_stalled(inlet) && !inlet->awaits_context) {
    inlet->awaits_context = !parse(inlet, inlet->unparsed);
    if (!inlet->awaits_context) inlet->unparsed = inlet->unparsed->next;
  }
  while (inlet->next != inlet->unparsed && !is_stalled(inlet)) append_run(inlet);
}

static void drain(void *self) {
  Inlet *inlet = self;
  inlet->awaits_context = false;
  append_all(inlet);
  settle(inlet);
}

static void on_turn_end(uv_check_t *handle) {
  append_all(handle->data);
  settle(handle->data);
}

Inlet *inlet_new(Stream *stream, const char *source, const InletEvents *events, void *self) {
  Inlet *inlet = NEW(Inlet);
  *inlet = (Inlet){.stream = stream,
                   mem_strdup(source),
                   events,
                   self,
                   .failures = stream->log->failures,
                   .is_open = true};
  uv_check_init(stream->node->loop, &inlet->turn_end);
  inlet->turn_end.data = inlet;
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
  if (!inlet->unparsed) inlet->unparsed = letter;
  uv_check_start(&inlet->turn_end, on_turn_end);
  if (envelope) append_all(inlet);
  settle(inlet);
}

static void abandon(Inlet *inlet) {
  if (inlet->stream) contexts_cancel(&inlet->stream->node->contexts, inlet);
  list_remove(&inlet->link);
  inlet->stream = NULL;
}

void inlet_close(Inlet *inlet, bool abandons) {
  if (!inlet) return;
  if (inlet->stream && !inlet->stream->node->stopping) append_all(inlet);
  if (abandons) abandon(inlet);
  inlet->events = NULL;
  settle(inlet);
}

static void start_again(Inlet *inlet) {
  for (Letter *letter = inlet->first; letter != inlet->unparsed; letter = letter->next)
    letter_reset(letter);
  inlet->next = inlet->unparsed = inlet->first;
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
