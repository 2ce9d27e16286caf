#include "node/sources/player.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/intake/inlet.h"
#include "node/intake/rejects.h"
#include "node/node.h"
#include "node/sources/replay.h"
#include "rdf/iri.h"
#include "syntax/writer.h"

#define MAX_REFUSED 10000 // past which it is the mapping that is wrong

typedef struct {
  Str record;
  Error reason;
} Refused;

struct Player {
  Stream *stream; // NULL once it has been freed
  Inlet *inlet;
  uv_timer_t timer;
  uv_work_t work;
  bool busy, has_closed;
  size_t unanswered;

  // For the thread, while it is busy.
  Arena arena;
  Config config;
  ContextCache contexts;
  TimeRules rules;
  const char *path;
  Mapping *mapping;
  Input input;
  Replay replay;
  int64_t given, skipped; // it goes on from where it was before a restart
  Buf text;
  VEC(Refused) refused;
  bool is_surveying;
  Time wait;
  bool failed;
  ErrorText trouble;
};

// The file is read more than once, so its bad records are kept only from the first reading.
static bool keep_refused(void *self, Str record, const Error *reason) {
  Player *player = self;
  if (player->is_surveying && player->refused.len == MAX_REFUSED) return false;
  if (player->is_surveying && !player->skipped)
    vec_push(&player->refused, (Refused){arena_str(&player->arena, record), *reason});
  return true;
}

static bool survey(Player *player, Error *err) {
  player->is_surveying = true;
  bool ok = input_survey(&player->input, NULL, NULL, err);
  player->is_surveying = false;
  return ok;
}

static bool open_file(Player *player, Error *err) {
  if (player->mapping) mapping_on_refusal(player->mapping, keep_refused, player);
  ParserOptions options = {format_of_path(player->path), iri_of_file(&player->arena, player->path),
                           contexts_loader(&player->contexts)};
  return input_open(&player->input, player->path, &options, &player->rules, player->mapping, 0,
                    err) &&
         (player->input.is_file || fail(err, ERROR_INVALID, "%s is not a file", player->path)) &&
         survey(player, err) && input_mend(&player->input, err);
}

static void read_some(uv_work_t *work) {
  Player *player = work->data;
  Writer writer = {FORMAT_JSONLD, &player->text};
  Error err;
  bool ok = player->input.path || open_file(player, &err);
  double speed = player->replay.speed;
  for (Element *element = NULL; ok && player->text.len < MIB; player->given++) {
    player->replay.speed = player->given < player->skipped ? 0 : speed;
    if (player->given == player->skipped && player->skipped)
      player->replay.started.steady = player->skipped = 0;
    ok = replay_next(&player->replay, &element, &player->wait, &err);
    if (!ok || !element) break;
    ok = player->given < player->skipped || writer_add_element(&writer, element, &err);
  }
  player->replay.speed = speed;
  player->failed = !ok;
  if (!ok) player->trouble = error_text(&err);
  writer_free(&writer);
}

static void release(Player *player) {
  if (player->busy || !player->has_closed) return;
  input_close(&player->input);
  mapping_release(player->mapping);
  contexts_free(&player->contexts);
  arena_free(&player->arena);
  buf_free(&player->text);
  vec_free(&player->refused);
  free(player);
}

// Nothing more will come, so every window may close.
static void finish(Player *player) {
  if (player->busy || !player->replay.ended || player->unanswered) return;
  Error err;
  Buf receipt = {0};
  if (stream_take(player->stream, &(Intake){parsed_new(), clock_wall()}, &receipt, &err))
    log_line("%s: %s has been replayed", stream_name(player->stream), player->path);
  buf_free(&receipt);
}

static void on_timer(uv_timer_t *timer);

static void on_read(uv_work_t *work, UNUSED int status) {
  Player *player = work->data;
  player->busy = false;
  if (!player->stream) {
    release(player);
    return;
  }
  for (size_t i = 0; !player->failed && i < player->refused.len; i++)
    rejects_add(player->stream, player->path, player->refused.items[i].record,
                &player->refused.items[i].reason);
  vec_free(&player->refused);
  if (player->text.len) {
    char *progress = mem_printf("%" PRId64, player->replay.loops ? 0 : player->given);
    player->unanswered++;
    inlet_add(player->inlet, buf_str(&player->text), FORMAT_JSONLD, NULL, progress);
    player->text.len = 0;
    free(progress);
  }
  if (player->failed)
    log_line("%s: the replay has stopped: %s", stream_name(player->stream), player->trouble.text);
  else if (player->replay.ended)
    finish(player);
  else
    uv_timer_start(&player->timer, on_timer, (uint64_t)MAX(player->wait / MILLISECOND, 0), 0);
}

static void on_timer(uv_timer_t *timer) {
  Player *player = timer->data;
  player->busy = !inlet_is_backed_up(player->inlet) && !player->stream->node->drain_deadline;
  if (player->busy)
    uv_queue_work(timer->loop, &player->work, read_some, on_read);
  else
    uv_timer_start(timer, on_timer, 5, 0);
}

static void on_answered(void *self, UNUSED Str receipt, UNUSED const Error *refusal) {
  ((Player *)self)->unanswered--;
  finish(self);
}

static void ignore_flow(UNUSED void *self, UNUSED bool open) {}

void player_start(Stream *stream) {
  static const InletEvents events = {on_answered, ignore_flow};
  const Settings *settings = &stream->settings;
  Player *player = stream->player = NEW(Player);
  *player = (Player){stream, inlet_new(stream, stream->source, &events, player),
                     .contexts = {&player->config, .trusting = true, .may_block = true},
                     .replay = {&player->input, .loops = str_is(str_of(settings->loop), "true")}};
  Arena *arena = &player->arena;
  player->path = arena_str(arena, str_of(settings->from)).ptr;
  player->rules =
      (TimeRules){settings->timestamp ? arena_str(arena, stream->time_rules.predicate) : STR_NONE,
                  settings->timezone ? arena_str(arena, str_of(settings->timezone)).ptr : NULL};
  if (!player->rules.predicate.len) player->rules.predicate = STR_NONE;
  if (!str_to_count(str_of(stream->log->head.progress), &player->skipped)) player->skipped = 0;
  uv_timer_init(stream->node->loop, &player->timer);
  player->timer.data = player->work.data = player;

  Error err;
  player->failed = !replay_read_speed(str_of(settings->speed        ? settings->speed
                                             : player->replay.loops ? "1"
                                                                    : "max"),
                                      &player->replay.speed, &err) ||
                   (settings->mapping && !(player->mapping = stream_compile_mapping(stream, &err)));
  if (player->failed)
    player->trouble = error_text(&err);
  else
    uv_timer_start(&player->timer, on_timer, 0, 0);
}

static void on_closed(uv_handle_t *handle) {
  ((Player *)handle->data)->has_closed = true;
  release(handle->data);
}

void player_free(Player *player) {
  if (!player) return;
  inlet_close(player->inlet, true);
  player->stream->player = NULL;
  player->stream = NULL;
  uv_close((uv_handle_t *)&player->timer, on_closed);
}

const char *player_trouble(const Player *player) {
  return !player->busy && player->failed ? player->trouble.text : NULL;
}
