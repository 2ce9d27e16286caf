#include "net/jetstream.h"

#include <inttypes.h>
#include <jansson.h>
#include <openssl/evp.h>

#define ATTEMPT (1 * SECOND)
#define PAUSE_MS 100

// JetStream's own error codes.
enum {
  NO_ANSWER = -1,
  NOT_AVAILABLE = 10008,
  NO_MESSAGE = 10037,
  NAME_IN_USE = 10058,
  NO_STREAM = 10059,
  WRONG_LAST_SEQUENCE = 10071,
  NO_REPLICAS_ALONE = 10074,
  STREAM_OFFLINE = 10118,
};

static void release_json(void *json) { json_decref(json); }

// The reply lives in the arena. Returns 0, or the code of the error that it sets.
static int read_reply(Jet jet, Str answer, json_t **reply, Error *err) {
  *reply = answer.ptr ? json_loadb(answer.ptr, answer.len, 0, NULL) : NULL;
  if (!*reply) {
    error_set(err, ERROR_SYSTEM, "JetStream does not answer");
    return NO_ANSWER;
  }
  arena_defer(jet.arena, release_json, *reply);
  const json_t *error = json_object_get(*reply, "error");
  if (!error) return 0;
  int code = (int)json_integer_value(json_object_get(error, "err_code"));
  error_set(err, code == NO_STREAM ? ERROR_NOT_FOUND : ERROR_SYSTEM, "JetStream refuses: %.*s",
            STR_SHORT(str_of(json_string_value(json_object_get(error, "description")))));
  return code ? code : NO_ANSWER;
}

static bool may_pass(int code) {
  return code == NO_ANSWER || code == NOT_AVAILABLE || code == STREAM_OFFLINE;
}

static bool pause_to_retry(Jet jet, Time started) {
  if (bus_is_closed(jet.bus) || clock_steady() - started >= jet.patience) return false;
  uv_sleep(PAUSE_MS);
  return true;
}

// Takes over `request`, which may be NULL. The error code that is `harmless` counts as success.
static int call_api(Jet jet, const char *verb, const char *stream, json_t *request, json_t **reply,
                    int harmless, Error *err) {
  Error trouble;
  char *text = request ? json_dumps(request, JSON_COMPACT) : NULL;
  json_decref(request);
  const char *subject = arena_printf(jet.arena, "$JS.API.STREAM.%s.%s", verb, stream).ptr;
  int code = 0;
  Time started = clock_steady();
  do {
    BusCall call = {subject, str_of(text)};
    bus_exchange(jet.bus, &call, 1, MIN(jet.patience, ATTEMPT), jet.arena);
    code = read_reply(jet, call.answer, reply, &trouble);
  } while (may_pass(code) && pause_to_retry(jet, started));
  free(text);
  if (!code || code == harmless) return 0;
  *err = trouble;
  return code;
}

static int create(Jet jet, const JetStreamSpec *spec, int replicas, Error *err) {
  json_t *config =
      json_pack("{ss s[s] ss si sI sI sb sb}", "name", spec->name, "subjects", spec->subjects,
                "storage", "file", "num_replicas", replicas, "max_msgs_per_subject",
                (json_int_t)(spec->is_bucket ? 1 : -1), "max_age", (json_int_t)spec->max_age * 1000,
                "allow_direct", true, "allow_rollup_hdrs", spec->is_bucket);
  json_t *reply = NULL;
  return call_api(jet, "CREATE", spec->name, config, &reply, NAME_IN_USE, err);
}

bool jet_find_end(Jet jet, const char *stream, int64_t *sequence, Error *err) {
  json_t *reply = NULL;
  if (call_api(jet, "INFO", stream, NULL, &reply, 0, err)) return false;
  *sequence = json_integer_value(json_object_get(json_object_get(reply, "state"), "last_seq"));
  return true;
}

bool jet_ensure(Jet jet, const JetStreamSpec *spec, Error *err) {
  int64_t end = 0;
  Time started = clock_steady();
  Error trouble;
  while (!jet_find_end(jet, spec->name, &end, &trouble)) {
    int code = trouble.code == ERROR_NOT_FOUND ? create(jet, spec, 3, &trouble) : NO_ANSWER;
    if (code == NO_REPLICAS_ALONE) code = create(jet, spec, 1, &trouble);
    if (!code) break;
    // The servers of a cluster that is starting may not all have met.
    if (pause_to_retry(jet, started)) continue;
    *err = trouble;
    return false;
  }
  return true;
}

bool jet_purge(Jet jet, const char *stream, const char *subjects, int64_t before, Error *err) {
  if (before == 1) return true; // which JetStream would take for everything
  json_t *reply = NULL;
  int code = call_api(jet, "PURGE", stream,
                      json_pack("{ss sI}", "filter", subjects, "seq", (json_int_t)before), &reply,
                      NO_STREAM, err);
  return !code;
}

static Str decode_base64(Arena *arena, Str text) {
  unsigned char *bytes = arena_zeroed(arena, text.len + 1);
  int size = text.len ? EVP_DecodeBlock(bytes, (const unsigned char *)text.ptr, (int)text.len) : 0;
  size -= str_ends(text, STR("=")) + str_ends(text, STR("=="));
  return (Str){(char *)bytes, (size_t)MAX(size, 0)};
}

static bool get(Jet jet, const char *stream, json_t *request, JetMessage *message, Error *err) {
  json_t *reply = NULL;
  int code = call_api(jet, "MSG.GET", stream, request, &reply, NO_MESSAGE, err);
  const json_t *found = json_object_get(reply, "message");
  *message = (JetMessage){
      json_integer_value(json_object_get(found, "seq")),
      str_of(json_string_value(json_object_get(found, "subject"))),
      decode_base64(jet.arena, str_of(json_string_value(json_object_get(found, "data"))))};
  if (code) err->code = ERROR_SYSTEM;
  return !code;
}

bool jet_get_last(Jet jet, const char *stream, const char *subjects, JetMessage *message,
                  Error *err) {
  return get(jet, stream, json_pack("{ss}", "last_by_subj", subjects), message, err);
}

bool jet_get_next(Jet jet, const char *stream, const char *subjects, int64_t from,
                  JetMessage *message, Error *err) {
  return get(jet, stream, json_pack("{sI ss}", "seq", (json_int_t)from, "next_by_subj", subjects),
             message, err);
}

// Returns 0 if the item's fate is now known.
static int take_acknowledgement(Jet jet, JetItem *item, Str answer, Error *err) {
  json_t *reply = NULL;
  int code = read_reply(jet, answer, &reply, err);
  if (!code) item->sequence = json_integer_value(json_object_get(reply, "seq"));
  if (code != WRONG_LAST_SEQUENCE) return code;
  // What stands in its way may be the item itself, from an attempt whose answer was lost.
  JetMessage next;
  if (!jet_get_next(jet, item->stream, item->subject, item->after + 1, &next, err))
    return NO_ANSWER;
  bool is_own = next.sequence && str_eq(next.data, item->data);
  item->sequence = is_own ? next.sequence : JET_FENCED_OUT;
  return 0;
}

bool jet_put(Jet jet, JetItem *items, size_t count, Error *err) {
  BusCall *calls = ARENA_ARRAY(jet.arena, BusCall, count);
  int worst = 0;
  Error failure;
  Time started = clock_steady();
  do {
    for (size_t i = 0; i < count; i++) {
      calls[i] = (BusCall){items[i].sequence ? NULL : items[i].subject, items[i].data};
      if (!items[i].is_fenced) continue;
      calls[i].header = "Nats-Expected-Last-Subject-Sequence";
      calls[i].value = arena_printf(jet.arena, "%" PRId64, items[i].after).ptr;
    }
    bus_exchange(jet.bus, calls, count, MIN(jet.patience, ATTEMPT), jet.arena);
    worst = 0;
    for (size_t i = 0; i < count; i++) {
      Error trouble;
      int code =
          calls[i].subject ? take_acknowledgement(jet, &items[i], calls[i].answer, &trouble) : 0;
      if (!code || (worst && !may_pass(worst))) continue;
      worst = code;
      failure = trouble;
    }
  } while (may_pass(worst) && pause_to_retry(jet, started));
  if (worst) *err = failure;
  return !worst;
}

bool jet_fetch(Jet jet, JetItem *items, size_t count, Error *err) {
  BusCall *calls = ARENA_ARRAY(jet.arena, BusCall, count);
  for (size_t i = 0; i < count; i++)
    calls[i] = (BusCall){arena_printf(jet.arena, "$JS.API.DIRECT.GET.%s", items[i].stream).ptr,
                         arena_printf(jet.arena, "{\"seq\":%" PRId64 "}", items[i].sequence)};
  bus_exchange(jet.bus, calls, count, MIN(jet.patience, ATTEMPT) / 2, jet.arena);
  for (size_t i = 0; i < count; i++) {
    // The replica that was asked may lag, or be down.
    JetMessage message = {1, .data = calls[i].answer};
    if (!message.data.ptr &&
        !get(jet, items[i].stream, json_pack("{sI}", "seq", (json_int_t)items[i].sequence),
             &message, err))
      return false;
    items[i].data = message.sequence ? message.data : STR_NONE;
  }
  return true;
}
