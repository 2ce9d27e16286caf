#include "node/access/caller.h"

#include <stdio.h>

#include "node/node.h"

#define GRAPHS "graphs/"

static const Users *users_of(const Caller *caller) { return &caller->node->config->users; }

bool caller_authenticate(Caller *caller, Node *node, Str token, Error *err) {
  *caller = (Caller){node, ANONYMOUS};
  if (!token.ptr || !node->config->has_users) return true;
  TokenDigest digest = token_digest(token);
  const User *user = users_with_token(users_of(caller), &digest);
  if (!user) return fail(err, ERROR_UNAUTHORIZED, "this node does not know that token");
  *caller = (Caller){node, .token = digest, .kind = CALLER_BEARER};
  snprintf(caller->name, sizeof caller->name, "%s", user->name);
  return true;
}

Caller caller_behind(const Stream *stream) {
  const char *owner = stream->settings.owner;
  Caller caller = {stream->node, .kind = owner ? CALLER_OWNER : CALLER_NODE};
  snprintf(caller.name, sizeof caller.name, "%s", owner ? owner : "");
  return caller;
}

User *caller_user(const Caller *caller) {
  User *user = users_named(users_of(caller), caller->name);
  bool is_stale = user && caller->kind == CALLER_BEARER &&
                  memcmp(&user->token, &caller->token, sizeof user->token) != 0;
  return is_stale ? NULL : user;
}

bool caller_is_admin(const Caller *caller) {
  if (caller->kind == CALLER_NODE) return true;
  const User *user = caller_user(caller);
  return caller->node->config->has_users ? user && user->is_admin : caller->node->on_loopback;
}

bool caller_owns(const Caller *caller, const Stream *stream) {
  return stream && caller->kind != CALLER_ANONYMOUS && caller_user(caller) &&
         str_is(str_of(stream->settings.owner), caller->name);
}

// The grant that names it, or else one for everything if that `covers` it.
static Grant *find_grant(const Grants *grants, const char *prefix, const char *name, bool covers) {
  Grant *general = NULL;
  VEC_EACH(grant, grants) {
    Str given = str_of(grant->name);
    if (str_starts(given, str_of(prefix)) && str_is(str_from(given, strlen(prefix)), name))
      return grant;
    if (covers && str_is(given, EVERYTHING)) general = grant;
  }
  return general;
}

static bool is_granted(const Caller *caller, Right right, const char *prefix, const char *name,
                       bool covered) {
  if (caller_is_admin(caller)) return true;
  if (!caller->node->config->has_users) return right != RIGHT_WRITE;
  const User *user = caller_user(caller);
  const Grant *grant =
      user ? find_grant(right == RIGHT_WRITE ? &user->writes : &user->reads, prefix, name, covered)
           : NULL;
  return grant && (right != RIGHT_READ_ALL || !grant->pattern) &&
         (right != RIGHT_QUERY || !user->limits_queries ||
          find_grant(&user->queries, prefix, name, true));
}

bool caller_may(const Caller *caller, Right right, const char *stream) {
  const Stream *known = node_find_stream(caller->node, str_of(stream));
  return (right != RIGHT_WRITE && caller_owns(caller, known)) ||
         is_granted(caller, right, "", stream, !known || !known->settings.owner);
}

// A grant of everything must not show, as a graph, an element that a row rule hides.
static bool is_hidden_element(const Caller *caller, const char *graph) {
  VEC_EACH(stream, &caller->node->streams) {
    const char *name = stream_name(*stream);
    size_t size = strlen(name);
    if ((*stream)->settings.replaces_graphs && !strncmp(graph, name, size) &&
        (!graph[size] || graph[size] == '.') && !caller_may(caller, RIGHT_READ_ALL, name))
      return true;
  }
  return false;
}

// A bare name means a graph unless it is a stream's that no user chose. A pattern grants no graph.
bool caller_may_use_graph(const Caller *caller, Right right, const char *graph) {
  const char *prefixes[] = {GRAPHS, ""};
  const Stream *namesake = node_find_stream(caller->node, str_of(graph));
  bool covered = !is_hidden_element(caller, graph);
  for (size_t i = 0; i < (namesake && !namesake->settings.owner ? 1 : 2); i++)
    if (is_granted(caller, right, prefixes[i], graph, covered) &&
        (right == RIGHT_WRITE || is_granted(caller, RIGHT_READ_ALL, prefixes[i], graph, covered)))
      return true;
  return false;
}

bool caller_refuse(const Caller *caller, const char *deed, const char *name, Error *err) {
  if (!caller->node->config->has_users)
    return fail(err, ERROR_FORBIDDEN, "this node listens beyond loopback, and so is read-only");
  bool is_anonymous = caller->kind == CALLER_ANONYMOUS;
  return fail(err, is_anonymous ? ERROR_UNAUTHORIZED : ERROR_FORBIDDEN, "'%s' may not %s%s%s%s%s",
              caller->name, deed, name ? " '" : "", name ? name : "", name ? "'" : "",
              is_anonymous ? "; send a token" : "");
}

static RowRule *prepare(Node *node, Grant *grant, Error *err) {
  if (!grant->rule)
    grant->rule = references_row_rule(node->config, node->base, grant->pattern, err);
  if (!grant->rule || !row_rule_lacks(grant->rule, node->graphs.epoch)) return grant->rule;
  Dataset dataset = {0};
  if (!graphs_dataset(&node->graphs, &(Caller){node, .kind = CALLER_NODE},
                      row_rule_query(grant->rule), node->graphs.epoch, &dataset, err))
    return NULL;
  row_rule_set_dataset(grant->rule, &dataset, node->graphs.epoch);
  return grant->rule;
}

Batch *caller_read(const Caller *caller, const Stream *stream, int64_t position, Error *err) {
  if (!caller->node->config->has_users || caller->kind == CALLER_NODE)
    return log_read(stream->log, position, err);
  // A stream's rejects go by its own rights.
  char name[MAX_NAME + 1];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(stream_name(stream), "/"), stream_name(stream));
  if (caller_may(caller, RIGHT_READ_ALL, name)) return log_read(stream->log, position, err);
  if (stream_is_hidden(stream) || !caller_may(caller, RIGHT_READ, name)) {
    caller_refuse(caller, "read", name, err);
    return NULL;
  }
  RowRule *rule =
      prepare(caller->node, find_grant(&caller_user(caller)->reads, "", name, true), err);
  Batch *batch = rule ? log_read(stream->log, position, err) : NULL;
  Batch *view = batch ? row_rule_apply(rule, batch, err) : NULL;
  batch_release(batch);
  return view;
}

bool caller_find_fill(const Caller *caller, Stream *stream, Time begin, Fill fill,
                      int64_t *position, Error *err) {
  if (!stream_find_fill(stream, begin, fill, position, err)) return false;
  if (!fill.count || caller_may(caller, RIGHT_READ_ALL, stream_name(stream))) return true;
  int64_t at = 0;
  if (!log_find_time(stream->log, begin, &at, err)) return false;
  for (int64_t seen = 0; seen < fill.count && at > stream->log->durable.first;) {
    Batch *batch = caller_read(caller, stream, at - 1, err);
    if (!batch) return false;
    Str rest = buf_str(&batch->text);
    for (int64_t i = batch->position; i < at; i++) seen += str_cut(&rest, '\n').len > 0;
    at = MAX(batch->position, stream->log->durable.first);
    batch_release(batch);
  }
  *position = MIN(*position, at);
  return true;
}
