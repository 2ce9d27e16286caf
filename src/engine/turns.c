#include "engine/turns.h"

void queue_push(TurnQueue *queue, Turn key, void *item) {
  vec_reserve(queue, 1);
  size_t at = queue->len++;
  for (; at && turn_compare(key, queue->items[(at - 1) / 2].key) < 0; at = (at - 1) / 2)
    queue->items[at] = queue->items[(at - 1) / 2];
  queue->items[at] = (Queued){key, item};
}

void *queue_pop(TurnQueue *queue) {
  void *least = queue->items[0].item;
  Queued last = vec_pop(queue);
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < queue->len; at = child) {
    child += child + 1 < queue->len &&
             turn_compare(queue->items[child + 1].key, queue->items[child].key) < 0;
    if (turn_compare(last.key, queue->items[child].key) <= 0) break;
    queue->items[at] = queue->items[child];
  }
  queue->items[at] = last;
  return least;
}
