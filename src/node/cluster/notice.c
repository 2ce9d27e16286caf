// What a worker says of itself with its lease.
#include "node/cluster/cluster.h"

#include "node/node.h"
#include "node/queries/task.h"

// It must fit in one message, however much is wrong.
#define MAX_TROUBLES 200

static json_t *tell_of(const Stream *stream) {
  const Task *task = stream->task;
  if (!task) {
    const char *trouble = stream_origin_trouble(stream);
    return trouble ? json_pack("{ss}", "trouble", trouble) : NULL;
  }
  Error reason;
  task_status(task, &reason);
  if (!reason.code && !task->violation.code) return NULL;
  return json_pack("{si ss sb ss}", "code", reason.code, "trouble", reason.message, "stopped",
                   task->stopped, "violation", task->violation.message);
}

json_t *notice_write(const Cluster *cluster) {
  json_t *troubles = json_object();
  VEC_EACH(stream, &cluster->node->streams)
    if ((*stream)->log->held && json_object_size(troubles) < MAX_TROUBLES)
      json_object_set_new(troubles, (*stream)->log->incarnation, tell_of(*stream));
  return json_pack("{ss sb so}", "url", cluster->url, "leaving", cluster->is_leaving, "troubles",
                   troubles);
}

static Error error_told(const json_t *told, ErrorCode code, const char *key) {
  Error err = {0};
  Str message = str_of(json_string_value(json_object_get(told, key)));
  if (message.len) error_set(&err, code, "%s", message.ptr);
  return err;
}

void notices_read(const Cluster *cluster) {
  VEC_EACH(entry, &cluster->node->streams) {
    Stream *stream = *entry;
    if (stream->log->held) continue;
    const Worker *holder = roster_find(cluster->roster, stream->log->holder);
    const json_t *told = json_object_get(
        json_object_get(holder ? holder->notice : NULL, "troubles"), stream->log->incarnation);
    mem_replace(&stream->duty.trouble, json_string_value(json_object_get(told, "trouble")));
    Task *task = stream->task;
    if (!task || !task->query) continue;
    json_int_t code = json_integer_value(json_object_get(told, "code"));
    task->error = error_told(
        told, code >= 0 && code < ERROR_SYSTEM ? (ErrorCode)code : ERROR_SYSTEM, "trouble");
    task->violation = error_told(told, ERROR_INVALID, "violation");
    task->stopped = json_is_true(json_object_get(told, "stopped"));
  }
}
