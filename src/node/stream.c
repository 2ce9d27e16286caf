#include "node/stream.h"

#include "base/log.h"
#include "node/node.h"
#include "node/queries/task.h"
#include "node/sources/mirror.h"

#include "node/activity.h"
#include "node/intake/inlet.h"
#include "node/intake/preparer.h"
#include "node/intake/template.h"
#include "node/outlets/outlet.h"
#include "node/queries/runner.h"
#include "node/sources/player.h"
#include "rdf/vocab.h"

#include <inttypes.h>

// In a cluster, each worker knows for itself what its file has.
static char *definition_of(const Node *node, const Settings *settings, bool configured,
                           Time registered, bool paused) {
  json_t *json =
      json_pack("{sb sO sb sI}", "paused", paused, "settings", settings->given, "configured",
                configured && !node->cluster, "registered", (json_int_t)registered);
  char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
  json_decref(json);
  return text;
}

static void restart_keeper(Stream *stream) {
  const LogState *head = &stream->log->head;
  stream->keeper = timekeeper_start(stream->settings.lateness, stream->settings.max_skew,
                                    head->mark, head->latest, instant_now());
  timekeeper_inherit(&stream->keeper, head->habits, instant_now());
  stream->failures = stream->log->failures;
}

static void forget_repeats(Stream *stream) {
  repeats_free(&stream->repeats);
  stream->repeats.horizon = (size_t)stream->settings.dedup;
  stream->remembers = false;
}

void stream_start_afresh(Stream *stream) {
  forget_repeats(stream);
  restart_keeper(stream);
  stream->is_led = false;
}

static void adopt(Stream *stream, Settings *settings) {
  if (settings->partitions != stream->settings.partitions ||
      !str_eq(str_of(settings->partition_by), str_of(stream->settings.partition_by)))
    VEC_EACH(task, &stream->readers) runner_retire((*task)->runner); // to be planned again
  stream->revision = stream->log->revision;
  settings_free(&stream->settings);
  stream->settings = *settings;
  *settings = (Settings){0};
  stream->time_rules = (TimeRules){str_of(stream->settings.timestamp), stream->settings.timezone};
  if (str_is(stream->time_rules.predicate, GENERATED_AT_TIME))
    stream->time_rules.predicate = STR_NONE;
  Arena scratch = {0};
  mem_replace(&stream->source, url_shown(&scratch, str_of(stream->settings.from)).ptr);
  arena_free(&scratch);
  reader_free(stream->lifter);
  stream->lifter = NULL;
  preparers_free(stream);
  stream->adoption = ++stream->node->adoptions;
  shacl_release(stream->template);
  Error err; // it compiled when it was set
  stream->template = stream->settings.shapes ? template_compile(str_of(stream->settings.shapes),
                                                                str_of(stream->url), &err)
                                             : NULL;
  stream->keeper.lateness = stream->settings.lateness;
  stream->keeper.max_skew = stream->settings.max_skew;
  if (stream->repeats.horizon != (size_t)stream->settings.dedup) forget_repeats(stream);
}

bool stream_reopen(Stream *stream, Error *err) {
  json_t *definition = json_loads(stream->log->definition, 0, NULL);
  Settings settings = settings_default();
  bool ok = settings_set_all(&settings, json_object_get(definition, "settings"), err);
  if (ok) {
    Time registered = json_integer_value(json_object_get(definition, "registered"));
    stream->configured |= json_is_true(json_object_get(definition, "configured"));
    stream->paused = json_is_true(json_object_get(definition, "paused"));
    adopt(stream, &settings);
    if (registered != stream->registered) stream_start_afresh(stream);
    stream->registered = registered;
  } else {
    error_prefix(err, "the stored stream '%s'", stream_name(stream));
  }
  settings_free(&settings);
  json_decref(definition);
  return ok;
}

Stream *stream_open(Node *node, Log *log, Error *err) {
  Stream *stream = NEW(Stream);
  *stream = (Stream){node, log, mem_printf("%s/streams/%s", node->base, log->name),
                     .registered = TIME_MIN, .activity.positions = {log->durable.next}};
  if (stream_reopen(stream, err)) return stream;
  stream_free(stream);
  return NULL;
}

Stream *stream_create(Node *node, const char *name, const Settings *settings, bool configured,
                      Error *err) {
  char *definition = definition_of(node, settings, configured, clock_wall(), false);
  Log *log = store_create_log(node->store, name, definition, err);
  free(definition);
  return log ? stream_open(node, log, err) : NULL;
}

bool stream_redefine(Stream *stream, Settings *settings, bool configured, bool anew, Error *err) {
  Time registered = anew ? clock_wall() : stream->registered;
  char *definition =
      definition_of(stream->node, settings, configured, registered, stream->paused && !anew);
  bool ok = !strcmp(definition, stream->log->definition) ||
            log_define(stream->log, definition, anew, err);
  free(definition);
  if (!ok) return false;
  stream->configured = configured;
  stream->registered = registered;
  stream->paused &= !anew;
  adopt(stream, settings);
  if (anew) restart_keeper(stream);
  if (anew) stream->is_led = false;
  return true;
}

bool stream_set_paused(Stream *stream, bool paused, Error *err) {
  char *definition = definition_of(stream->node, &stream->settings, stream->configured,
                                   stream->registered, paused);
  bool ok = log_define(stream->log, definition, false, err);
  if (ok) stream->paused = paused;
  stream->revision = stream->log->revision;
  free(definition);
  return ok;
}

bool stream_is_copy_for(const Stream *copy, const Stream *owner) {
  int64_t registered = 0;
  return !str_to_count(str_of(copy->settings.description), &registered) ||
         registered == owner->registered;
}

const char *stream_origin_trouble(const Stream *stream) {
  if (stream->mirror) return mirror_trouble(stream->mirror);
  return stream->player ? player_trouble(stream->player) : stream->duty.trouble;
}

Mapping *stream_compile_mapping(const Stream *stream, Error *err) {
  MappingOptions options = {.base = str_of(stream->url)};
  VEC_EACH(entry, &stream->node->config->streams)
    if (stream->configured && !strcmp(entry->name, stream_name(stream)))
      options.path = entry->mapping_file;
  return mapping_new(str_of(stream->settings.mapping), &options, err);
}

Batching stream_batching(const Stream *stream) {
  const Settings *settings = &stream->settings;
  bool is_spread = stream->node->cluster && settings->partitions > 1;
  return (Batching){str_of(stream->url), settings->dedup,
                    is_spread ? (size_t)settings->partitions : 0,
                    term_iri(str_of(settings->partition_by))};
}

bool stream_check_pushed(const Stream *stream, Error *err) {
  return (!stream->settings.query && !stream->settings.from) ||
         fail(err, ERROR_CONFLICT, "'%s' gets its elements from %s, and takes no others",
              stream_name(stream), stream->settings.query ? "a query" : "another stream");
}

void stream_free(Stream *stream) {
  inlets_abandon(stream);
  free(stream->source);
  settings_free(&stream->settings);
  reader_free(stream->reader);
  reader_free(stream->copy_reader);
  preparers_free(stream);
  reader_free(stream->lifter);
  shacl_release(stream->template);
  shacl_release(stream->source_template);
  repeats_free(&stream->repeats);
  vec_free(&stream->readers);
  vec_free(&stream->duty.senders);
  free(stream->duty.trouble);
  free(stream->url);
  free(stream);
}

void stream_recover(Stream *stream) {
  if (stream->failures == stream->log->failures) return;
  forget_repeats(stream);
  restart_keeper(stream);
}

bool stream_find_fill(Stream *stream, Time begin, Fill fill, int64_t *position, Error *err) {
  int64_t unreleased = 0;
  if (!log_find_time(stream->log, begin - fill.span, position, err) ||
      !log_find_time(stream->log, begin, &unreleased, err))
    return false;
  *position = MAX(MIN(*position, unreleased - fill.count), stream->log->durable.first);
  return true;
}

static void follow_clock(Stream *stream, Instant now, bool whole_second) {
  if (stream->settings.query || stream->is_led || !stream->log->held) return;
  stream_recover(stream);
  timekeeper_tick(&stream->keeper, !stream->mirror || mirror_is_current(stream->mirror), now);
  // Each record costs a sync, so they come less often if nothing waits for them.
  Watermark mark = stream->keeper.mark;
  if (mark.time > stream->log->head.mark.time &&
      (whole_second || stream->readers.len || stream->watermark_subscribers))
    log_append(stream->log, &(Append){.before = mark, .after = mark, .arrival = now.wall});
}

void stream_tick(Stream *stream, Instant now, bool whole_second) {
  follow_clock(stream, now, whole_second);
  if (!whole_second) return;
  inlets_tick(stream);
  activity_note(stream, now);
  outlets_save(stream);
  const Settings *settings = &stream->settings;
  Retention retention = {now.wall - settings->retain, INT64_MAX, settings->max_size,
                         settings->query || stream->is_led ? 0 : settings->dedup};
  VEC_EACH(task, &stream->readers) {
    int64_t needed = task_needs_from(*task, stream);
    retention.needed_from = MIN(retention.needed_from, needed);
  }
  log_retain(stream->log, retention);
}
