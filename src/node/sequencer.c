#include "node/sequencer.h"

// Past this much text, elements are read from the log again when their turn comes.
#define MAX_HELD (64 * MIB)

typedef struct HeldLine {
  size_t len;
  char text[];
} HeldLine;

Sequencer sequencer_at(int64_t position, Time since) {
  return (Sequencer){position, {since, -1}, TIME_MIN};
}

bool sequencer_after(Sequencer *sequencer, const Caller *caller, const Stream *stream,
                     int64_t position, Error *err) {
  Batch *batch = caller_read(caller, stream, position, err);
  if (!batch) return false;
  *sequencer = (Sequencer){.last = {batch->stamps.items[position - batch->position].time, position},
                           .mark = TIME_MIN};
  batch_release(batch);
  return log_find_time(stream->log, sequencer->last.due, &sequencer->position, err);
}

void sequencer_free(Sequencer *sequencer) {
  VEC_EACH(entry, &sequencer->held) free(entry->item);
  vec_free(&sequencer->held);
  free(sequencer->given);
}

static HeldLine *hold(Sequencer *sequencer, Str line) {
  HeldLine *held = mem_alloc(sizeof *held + line.len);
  memcpy(held->text, line.ptr, held->len = line.len);
  sequencer->bytes += line.len;
  return held;
}

static bool has_due(const Sequencer *sequencer) {
  return queue_is_due(&sequencer->held, sequencer->mark - 1);
}

static void load(Sequencer *sequencer, const Batch *batch) {
  for (Str rest = batch_text_from(batch, sequencer->position); rest.len; sequencer->position++) {
    Str line = str_cut(&rest, '\n');
    Turn turn = {batch->stamps.items[sequencer->position - batch->position].time,
                 sequencer->position};
    if (!line.len) continue;
    if (turn_compare(turn, sequencer->last) > 0)
      queue_push(&sequencer->held, turn,
                 sequencer->bytes < MAX_HELD ? hold(sequencer, line) : NULL);
    else
      sequencer->left_out +=
          turn.position > sequencer->last.position && sequencer->last.position >= 0;
  }
}

bool sequencer_next(Sequencer *sequencer, const Caller *caller, const Stream *stream, Str *line,
                    Error *err) {
  *line = STR_NONE;
  while (!has_due(sequencer) && sequencer->position < stream->log->durable.next) {
    Batch *batch = caller_read(caller, stream, sequencer->position, err);
    if (!batch) return false;
    sequencer->mark = batch->mark.time;
    if (!has_due(sequencer)) load(sequencer, batch);
    batch_release(batch);
  }
  if (!has_due(sequencer)) sequencer->mark = stream->log->durable.mark.time;
  if (!has_due(sequencer)) return true;

  sequencer->last = sequencer->held.items[0].key;
  free(sequencer->given);
  sequencer->given = queue_pop(&sequencer->held);
  if (!sequencer->given) {
    Batch *batch = caller_read(caller, stream, sequencer->last.position, err);
    if (!batch) return false;
    Str rest = batch_text_from(batch, sequencer->last.position);
    sequencer->given = hold(sequencer, str_cut(&rest, '\n'));
    batch_release(batch);
  }
  sequencer->bytes -= sequencer->given->len;
  *line = (Str){sequencer->given->text, sequencer->given->len};
  return true;
}
