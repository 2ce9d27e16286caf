#include "node/queries/task.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/node.h"
#include "node/queries/runner.h"
#include "node/sources/mirror.h"

#define RETRY_DELAY (2 * SECOND)

Fill fill_for(const Query *query, size_t input, Time moment) {
  Fill fill = {.moment = moment};
  VEC_EACH(spec, &query->windows) {
    if (spec->input == input && spec->unit == WINDOW_TIME)
      fill.span = MAX(fill.span, spec->range + spec->step);
    else if (spec->input == input)
      fill.count = MAX(fill.count, spec->range);
  }
  return fill;
}

// A rule program's memories follow its progress, on a second line.
const char *task_memories(const Task *task) {
  const char *stored = task->output->log->head.progress;
  const char *newline = stored ? strchr(stored, '\n') : NULL;
  return newline ? newline + 1 : NULL;
}

void task_advance(Task *task, const Progress *progress, const char *memories, Batches *batches,
                  Watermark mark) {
  Stream *output = task->output;
  task->progress = *progress;
  task->has_progress = true;
  char *text = progress_write(progress, task->query, &task->violation, output->log->revision);
  if (memories) {
    char *both = mem_printf("%s\n%s", text, memories);
    free(text);
    text = both;
  }

  log_append(output->log,
             &(Append){*batches, output->log->head.mark, mark, clock_wall(), .progress = text});
  *batches = (Batches){0};
  free(text);
}

void task_fail(Task *task, const Error *err) {
  bool passing = err->code == ERROR_SYSTEM;
  if (strcmp(task->error.message, err->message) != 0)
    log_line("%s: the query %s: %s", stream_name(task->output),
             passing ? "is waiting" : "has stopped", error_text(err).text);
  task->error = *err;
  task->stopped = !passing;
  task->retry_at = clock_steady() + RETRY_DELAY;
}

static bool starts_at_start(const Task *task) {
  return str_is(str_of(task->output->settings.start), "start");
}

// The hidden stream that copies a remote input. In a cluster, NULL without an error until it is
// where the query is.
static Stream *open_mirror(Task *task, size_t input, Error *err) {
  const Stream *output = task->output;
  char *name = mem_printf("%s/%zu", stream_name(output), input);
  char *registered = mem_printf("%" PRId64, output->registered);
  Stream *stream = node_find_stream(output->node, str_of(name));
  Settings settings = settings_default();
  if (!stream && output->log->held &&
      settings_set(&settings, STR("from"), task->query->streams.items[input].iri, err) &&
      settings_set(&settings, STR("description"), str_of(registered), err) &&
      settings_set(&settings, STR("retain"), STR("10s"), err))
    stream = node_define_stream(output->node, name, &settings, err);
  settings_free(&settings);
  free(registered);
  free(name);
  if (!stream || !stream_is_copy_for(stream, output) || stream->log->held != output->log->held)
    return NULL;
  Fill fill = fill_for(task->query, input, output->registered);
  if (stream->log->held && !stream->mirror)
    mirror_start(stream, starts_at_start(task) ? NULL : &fill);
  return stream;
}

static bool open_inputs(Task *task, Error *err) {
  Node *node = task->output->node;
  for (size_t i = task->inputs.len; i < task->query->streams.len; i++) {
    Str name = references_stream_name(node->base, task->query->streams.items[i].iri);
    Stream *input = name.ptr ? node_require_stream(node, name, err) : open_mirror(task, i, err);
    if (!input) return false;
    vec_push(&task->inputs, input);
    vec_push(&input->readers, task);
  }
  return true;
}

// A new query reports the closes that its inputs had not passed when it was registered. False
// without an error while a remote input has yet to say.
static bool find_begin(const Task *task, Time *begin, Error *err) {
  Time local = TIME_MAX;
  *begin = TIME_MIN;
  VEC_EACH(input, &task->inputs) {
    Time mark = TIME_MIN;
    bool remote = stream_is_hidden(*input);
    if (remote ? !mirror_begin((*input)->mirror, &mark)
               : !log_find_mark((*input)->log, task->output->registered, &mark, err))
      return false;
    if (remote)
      *begin = MAX(*begin, mark); // it has sent nothing for earlier windows
    else if (mark > TIME_MIN)
      local = MIN(local, mark);
  }
  if (local < TIME_MAX) *begin = MAX(*begin, local);
  return true;
}

static bool make_first_progress(Task *task, Error *err) {
  Time begin = TIME_MIN;
  if (!starts_at_start(task) && !find_begin(task, &begin, err)) return false;
  Progress progress = {checkpoint_starting_at(begin), task->output->node->graphs.epoch};
  Caller caller = caller_behind(task->output);
  for (size_t i = 0; i < task->inputs.len; i++)
    if (!caller_find_fill(&caller, task->inputs.items[i], begin, fill_for(task->query, i, 0),
                          &progress.checkpoint.replay_from[i], err))
      return false;
  task_advance(task, &progress, NULL, &(Batches){0}, task->output->log->head.mark);
  return true;
}

bool query_is_allowed(const Caller *caller, const Query *query, Error *err) {
  if (caller_is_admin(caller)) return true;
  if (query->uses_service)
    return fail(err, ERROR_FORBIDDEN, "only an admin may have this node ask another with SERVICE");
  VEC_EACH(stream, &query->streams) {
    Str local = references_stream_name(caller->node->base, stream->iri);
    char name[MAX_NAME + 2];
    snprintf(name, sizeof name, "%.*s", STR_ARG(local));
    if (!local.ptr && caller->node->config->has_users)
      return caller_refuse(caller, "have this node read another", NULL, err);
    if (local.ptr && (!name_check(local, err) || (!caller_may(caller, RIGHT_QUERY, name) &&
                                                  !caller_refuse(caller, "query", name, err))))
      return false;
  }
  return true;
}

bool task_make_ready(Task *task) {
  bool is_held = task->output->log->held;
  if (!task->query || (is_held && (task->stopped || task->retry_at > clock_steady()))) return false;
  const char *stored = task->output->log->head.progress;
  task->has_progress = stored != NULL;
  if (stored) task->progress = progress_read(stored);
  Error err = {0};
  Caller caller = caller_behind(task->output);
  if (!query_is_allowed(&caller, task->query, &err) || !open_inputs(task, &err) || !is_held ||
      (stored && task->progress.epoch > task->output->node->graphs.epoch) ||
      !(stored || make_first_progress(task, &err))) {
    if (err.code && is_held) task_fail(task, &err);
    return false;
  }
  if (stored && !task->whole_for &&
      progress_read_violation(stored, task->output->log->revision, &err))
    task_run_whole(task, &err); // as its last holder did
  Arena arena = {0};
  task->is_split = task->output->node->cluster && task_split(task, task->query, &arena).part;
  arena_free(&arena);
  return !task->output->paused;
}

void task_start(Stream *output) {
  Task *task = output->task = NEW(Task);
  Error err;
  *task = (Task){output, .query = references_parse(output->node->config, output->node->base,
                                                   str_of(output->settings.query),
                                                   &output->settings, &err)};
  if (task->query)
    task_make_ready(task);
  else
    task_fail(task, &err);
}

void task_free(Task *task) {
  if (!task) return;
  runner_retire(task->runner);
  VEC_EACH(input, &task->inputs) {
    size_t at = 0;
    while ((*input)->readers.items[at] != task) at++;
    vec_remove(&(*input)->readers, at, 1);
  }
  vec_free(&task->inputs);
  query_free(task->query);
  task->output->task = NULL;
  free(task);
}

bool task_set_paused(Task *task, bool paused, Error *err) {
  if (!stream_set_paused(task->output, paused, err)) return false;
  if (paused) runner_retire(task->runner);
  if (task->query && !paused) {
    task->whole_until = 0;
    task->stopped = false;
    task->retry_at = 0;
    task->error = (Error){0};
  }
  tasks_schedule(task->output->node);
  return true;
}

Split task_split(const Task *task, const Query *query, Arena *arena) {
  if (task->violation.code) return (Split){.why = task->violation.message};
  if (task->inputs.len < query->streams.len)
    return (Split){.why = "it has yet to find its streams"};
  Caller caller = caller_behind(task->output);
  Str keys[QUERY_MAX_WINDOWS] = {0};
  for (size_t i = 0; i < task->inputs.len; i++) {
    const Stream *input = task->inputs.items[i];
    keys[i] = str_of(input->settings.partition_by);
    if (input->settings.partitions < 2)
      return (Split){.why = "it reads a stream that is not partitioned"};
    if (input->settings.partitions != task->inputs.items[0]->settings.partitions)
      return (Split){.why = "its streams have different numbers of partitions"};
    if (!caller_may(&caller, RIGHT_READ_ALL, stream_name(input)))
      return (Split){.why = "a row rule applies to its owner"};
  }
  return split_query(query, keys, arena);
}

void task_run_whole(Task *task, const Error *violation) {
  log_line("%s: %s", stream_name(task->output), violation->message);
  task->violation = *violation;
  task->whole_for = MIN(MAX(2 * task->whole_for, MINUTE), DAY);
  task->whole_until = clock_steady() + task->whole_for;
}

int64_t task_needs_from(const Task *task, const Stream *input) {
  int64_t needed = INT64_MAX;
  for (size_t i = 0; !task->stopped && i < task->inputs.len; i++) // by aliases, it may be several
    if (task->inputs.items[i] == input)
      needed = MIN(needed, task->has_progress ? task->progress.checkpoint.replay_from[i] : 0);
  return needed;
}

bool task_would_miss(const Task *task, const Stream *input, Time time, Time watermark) {
  VEC_EACH(spec, &task->query->windows)
    if (spec->input < task->inputs.len && task->inputs.items[spec->input] == input &&
        window_spec_is_missed(spec, time, watermark))
      return true;
  return false;
}

const char *task_status(const Task *task, Error *reason) {
  *reason = task->error;
  if (task->output->paused) return "paused";
  if (task->error.code) return task->stopped ? "stopped" : "waiting";
  VEC_EACH(entry, &task->inputs) {
    const Stream *input = *entry;
    const char *trouble = input->mirror ? mirror_trouble(input->mirror) : NULL;
    if (trouble)
      error_set(reason, ERROR_SYSTEM, "its input %s is disconnected: %s", input->source, trouble);
    else if (input->task && input->task->stopped)
      error_set(reason, ERROR_SYSTEM, "its input '%s' has stopped", stream_name(input));
    if (reason->code) return "waiting";
  }
  return "running";
}
