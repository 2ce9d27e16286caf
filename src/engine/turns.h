// Things in order of time, and then of position in a log.
#pragma once

#include "base/clock.h"
#include "base/vec.h"

typedef struct {
  Time due;
  int64_t position;
} Turn;

static inline int turn_compare(Turn a, Turn b) {
  return a.due != b.due ? COMPARE(a.due, b.due) : COMPARE(a.position, b.position);
}

typedef struct {
  Turn key;
  void *item;
} Queued;

// A heap, least key first.
typedef VEC(Queued) TurnQueue;

void queue_push(TurnQueue *queue, Turn key, void *item);
void *queue_pop(TurnQueue *queue);

static inline bool queue_is_due(const TurnQueue *queue, Time time) {
  return queue->len && queue->items[0].key.due <= time;
}
