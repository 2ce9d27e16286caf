#include "node/intake/letters.h"

#include "node/cluster/forward.h"

void letter_free(Letter *letter) {
  buf_free(&letter->text);
  buf_free(&letter->receipt);
  parsed_release(letter->parsed);
  free(letter->progress);
  free(letter->refusal);
  free(letter);
}

void letter_reset(Letter *letter) {
  if (letter->parsed) buf_add(&letter->text, buf_str(&letter->parsed->source));
  parsed_release(letter->parsed);
  free(letter->refusal);
  letter->parsed = NULL;
  letter->refusal = NULL;
  letter->receipt.len = 0;
  letter->ends_run = false;
}

// A run arrives behind one watermark, `start`. So a letter goes with it unless it would, by itself,
// be late for a later one. `keeper` is told of no disorder, and so is never behind the stream's
// own.
static bool goes_on(const Letter *letter, Time start, Timekeeper *keeper, Instant now) {
  if (!letter || !letter->parsed || letter->has_envelope || letter->goes_alone) return false;
  Time latest = keeper->mark.time > start ? keeper->mark.time : TIME_MIN;
  VEC_EACH(element, &letter->parsed->elements.list) {
    Time time = element->time == NO_TIME ? MAX(now.wall, start) : element->time;
    if (time < latest) return false;
    latest = time;
  }
  latest = MAX(latest, keeper->latest);
  if (letter->parsed->elements.list.len) timekeeper_take(keeper, latest, latest, now);
  return true;
}

Letter *letters_end_of_run(const Stream *stream, Letter *first, bool have_receipts) {
  Instant now = instant_now();
  Timekeeper keeper = stream->keeper;
  Time start = keeper.mark.time;
  // Only a log's holder knows its repeats, and a receipt could not tell one from an element that
  // the shapes refused.
  if (!stream->log->held || forwarder_is_busy(stream->forwarder) ||
      stream->settings.replaces_graphs || (have_receipts && stream->template) ||
      !goes_on(first, start, &keeper, now))
    return first;
  Letter *last = first;
  for (size_t size = 0; size < BATCH_SIZE && goes_on(last->next, start, &keeper, now);
       last = last->next)
    size += last->parsed->source.len;
  return last;
}

static void release(void *parsed) { parsed_release(parsed); }

Parsed *letters_join(const Letter *first, const Letter *last) {
  if (first == last) return parsed_retain(first->parsed);
  Parsed *joined = parsed_new();
  for (const Letter *letter = first; letter != last->next; letter = letter->next) {
    arena_defer(&joined->elements.arena, release, parsed_retain(letter->parsed));
    VEC_EACH(element, &letter->parsed->elements.list) vec_push(&joined->elements.list, *element);
  }
  return joined;
}

void letters_write_receipts(const Stream *stream, Letter *first, const Letter *last,
                            const Parsed *joined, int64_t position, Time watermark) {
  size_t kept = 0;
  for (Letter *letter = first; letter != last->next; letter = letter->next) {
    Receipt receipt = {0};
    VEC_EACH(element, &letter->parsed->elements.list) {
      bool is_kept = kept < joined->elements.list.len &&
                     joined->elements.list.items[kept].triples == element->triples;
      if (is_kept)
        receipt_judge(&receipt, stream, joined->elements.list.items[kept++].time, watermark);
      ++*(is_kept ? &receipt.accepted : &receipt.duplicates);
    }
    letter->receipt.len = 0;
    receipt_write(&letter->receipt, &receipt, position + (int64_t)kept);
  }
}
