#include "node/queries/progress.h"

#include <jansson.h>

char *progress_write(const Progress *progress, const Query *query, const Error *violation,
                     int64_t revision) {
  const Checkpoint *checkpoint = &progress->checkpoint;
  json_t *turns = json_array();
  json_t *replay = json_array();
  for (size_t i = 0; i < query->windows.len; i++)
    json_array_append_new(turns, json_pack("[II]", (json_int_t)checkpoint->turns[i].due,
                                           (json_int_t)checkpoint->turns[i].position));
  for (size_t i = 0; i < query->streams.len; i++)
    json_array_append_new(replay, json_integer(checkpoint->replay_from[i]));
  json_t *json = json_pack("{sI sI sI so so}", "time", (json_int_t)checkpoint->time, "stamp",
                           (json_int_t)checkpoint->stamp, "epoch", (json_int_t)progress->epoch,
                           "turns", turns, "replay", replay);
  if (violation->code)
    json_object_set_new(json, "violation",
                        json_pack("[Is]", (json_int_t)revision, violation->message));
  char *text = json_dumps(json, JSON_COMPACT);
  json_decref(json);
  return text;
}

Progress progress_read(const char *text) {
  json_t *json = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
  Progress progress = {{.time = json_integer_value(json_object_get(json, "time")),
                        .stamp = json_integer_value(json_object_get(json, "stamp"))},
                       json_integer_value(json_object_get(json, "epoch"))};
  for (size_t i = 0; i < QUERY_MAX_WINDOWS; i++) {
    const json_t *turn = json_array_get(json_object_get(json, "turns"), i);
    progress.checkpoint.turns[i] = (Turn){json_integer_value(json_array_get(turn, 0)),
                                          json_integer_value(json_array_get(turn, 1))};
    progress.checkpoint.replay_from[i] =
        json_integer_value(json_array_get(json_object_get(json, "replay"), i));
  }
  json_decref(json);
  return progress;
}

bool progress_read_violation(const char *text, int64_t revision, Error *violation) {
  json_t *json = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
  json_int_t stored = 0;
  const char *message = NULL;
  bool is_found =
      !json_unpack(json, "{s[Is]}", "violation", &stored, &message) && stored == revision;
  if (is_found) error_set(violation, ERROR_NONCONFORMING, "%s", message);
  json_decref(json);
  return is_found;
}
