// What RSP Services adds to a query's URL: pausing it, and its observers.
#include "base/hash.h"
#include "node/http/routes.h"
#include "node/outlets/observer.h"
#include "node/queries/task.h"

#include <inttypes.h>

static json_t *describe(const Exchange *x, const Outlet *outlet) {
  return json_pack("{so ss sI ss*}", "id",
                   json_sprintf("%s/queries/%s/%s", x->base, x->name, outlet->name), "callback",
                   log_find_cursor(outlet->stream->log, outlet->name)->detail, "next",
                   (json_int_t)outlet->settled, "trouble", observer_trouble(outlet));
}

bool get_observers(const Exchange *x, Error *err) {
  const Stream *stream = require_query(x, err);
  if (!stream) return false;
  json_t *list = json_array();
  LIST_EACH(link, &stream->outlets) {
    const Outlet *outlet = CONTAINER_OF(link, Outlet, link);
    if (str_starts(str_of(outlet->name), STR(OBSERVER_PREFIX)))
      json_array_append_new(list, describe(x, outlet));
  }
  reply_json(x->request, 200, "application/json", list);
  return true;
}

static Outlet *require_observer(const Exchange *x, Error *err) {
  const Stream *stream = require_query(x, err);
  if (!stream) return NULL;
  Outlet *outlet = outlet_find(
      stream, arena_concat(&x->request->message.arena, STR(OBSERVER_PREFIX), x->part).ptr);
  if (!outlet)
    error_set(err, ERROR_NOT_FOUND, "'%s' has no observer '%.*s'", x->name, STR_SHORT(x->part));
  return outlet;
}

bool get_observer(const Exchange *x, Error *err) {
  const Outlet *outlet = require_observer(x, err);
  if (outlet) reply_json(x->request, 200, "application/json", describe(x, outlet));
  return outlet;
}

bool delete_observer(const Exchange *x, Error *err) {
  Outlet *outlet = require_observer(x, err);
  if (!outlet || !outlet_remove(outlet, err)) return false;
  reply(x->request, 204, NULL, STR_NONE);
  return true;
}

// Its id follows from its URL, so a request that is repeated adds one.
static bool add_observer(const Exchange *x, Stream *stream, Str url, Error *err) {
  Arena *arena = &x->request->message.arena;
  const char *name = arena_printf(arena, OBSERVER_PREFIX "%016" PRIx64, hash_bytes(url, 0)).ptr;
  if (!url_check(url, err) || !observer_add(stream, name, arena_str(arena, url).ptr, err))
    return false;
  reply_header(x->request, "Location", "%s/queries/%s/%s", x->base, x->name, name);
  reply_json(x->request, 201, "application/json", describe(x, outlet_find(stream, name)));
  return true;
}

// The body is a URL by itself, or fields as a form or JSON has them.
static void read_fields(Request *request) {
  Arena *arena = &request->message.arena;
  Str body = str_trim(buf_str(&request->message.body));
  json_t *json = json_loadb(body.ptr, body.len, 0, NULL);
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(json, key, value)
    arena_push(
        arena, &request->parameters,
        (Field){arena_str(arena, str_of(key)), arena_str(arena, str_of(json_string_value(value)))});
  if (str_starts(body, STR("http")))
    arena_push(arena, &request->parameters, (Field){STR("callback"), body});
  else if (!json)
    request_add_parameters(request, body);
  json_decref(json);
}

bool post_query(const Exchange *x, Error *err) {
  static const char *const callbacks[] = {"callback", "callbackUrl", "url"};
  Stream *stream = require_query(x, err);
  if (!stream) return false;
  read_fields(x->request);
  for (size_t i = 0; i < COUNT_OF(callbacks); i++) {
    Str url = request_parameter(x->request, callbacks[i]);
    if (url.ptr)
      return x->is_admin ? add_observer(x, stream, url, err)
                         : caller_refuse(&x->caller, "add an observer", NULL, err);
  }
  Str action = request_parameter(x->request, "action");
  if (!str_is(action, "pause") && !str_is(action, "restart"))
    return fail(err, ERROR_INVALID, "send a callback's URL, action=pause or action=restart");
  if (!task_set_paused(stream->task, str_is(action, "pause"), err)) return false;
  reply_json(x->request, 200, "application/json", query_status(x, stream));
  return true;
}
