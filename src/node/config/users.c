// A configuration's users, and its tokens for other nodes. No message here quotes a token.

#include "net/url.h"
#include "node/config/reading.h"

static bool add_grant(Reading *reading, Grants *grants, Str name, const char *pattern, size_t line,
                      Error *err) {
  Arena *arena = &reading->config->arena;
  Str bare = str_starts(name, STR("graphs/")) ? str_from(name, strlen("graphs/")) : name;
  if (pattern && bare.len < name.len)
    return fail(err, ERROR_INVALID, "a graph is granted whole, with 'all'");
  arena_push(arena, grants, (Grant){arena_str(arena, name).ptr, pattern, .line = line});
  return str_is(name, EVERYTHING) || name_check(bare, err);
}

static bool read_grant(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                       void *self, Error *err) {
  const char *pattern = NULL;
  return read_text_value(reading, value, &pattern, err) &&
         add_grant(reading, self, text_of_node(key), strcmp(pattern, "all") ? pattern : NULL,
                   key->start_mark.line + 1, err);
}

// `all`, `none`, names, or a mapping from names to `all` or a pattern.
static bool read_grants(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  Str word = text_of_node(value);
  Names names = {0};
  if (value->type == YAML_MAPPING_NODE) return each_member(reading, value, read_grant, field, err);
  if (str_is(word, "none") || str_is(word, "false")) return true;
  if (str_is(word, "all") || str_is(word, "true"))
    return add_grant(reading, field, STR(EVERYTHING), NULL, 0, err);
  bool ok = read_name_list(reading, value, &names, err);
  VEC_EACH(name, &names) ok = ok && add_grant(reading, field, str_of(*name), NULL, 0, err);
  return ok;
}

static bool read_whole_grants(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  if (!read_grants(reading, value, field, err)) return false;
  VEC_EACH(grant, (Grants *)field)
    if (grant->pattern)
      return fail(err, ERROR_INVALID, "only 'read' takes a pattern; give '%s: all'", grant->name);
  return true;
}

static bool read_queries(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  User *user = field;
  user->limits_queries = true;
  return read_whole_grants(reading, value, &user->queries, err);
}

static bool read_token(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  const char *token = NULL;
  return read_text_value(reading, value, &token, err) && user_set_token(field, str_of(token), err);
}

static bool read_admin(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  const char *text = NULL;
  return read_text_value(reading, value, &text, err) && setting_read_flag(str_of(text), field, err);
}

static bool read_rate(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  const char *text = NULL;
  if (!read_text_value(reading, value, &text, err)) return false;
  Str count = str_of(text);
  if (str_ends(count, STR("/s"))) count.len -= 2;
  return (str_to_count(count, field) && *(int64_t *)field) ||
         fail(err, ERROR_INVALID, "expected a number of requests a second, such as 100/s");
}

static bool read_user(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                      UNUSED void *self, Error *err) {
  static const Key keys[] = {{"token", read_token, 0},
                             {"admin", read_admin, offsetof(User, is_admin)},
                             {"read", read_grants, offsetof(User, reads)},
                             {"write", read_whole_grants, offsetof(User, writes)},
                             {"query", read_queries, 0},
                             {"rate", read_rate, offsetof(User, rate)},
                             {0}};
  Config *config = reading->config;
  User user = {arena_str(&config->arena, text_of_node(key)).ptr};
  size_t complaints = reading->complaints->count;
  if (!name_check(text_of_node(key), err) ||
      !each_member(reading, value, read_section_key, &(Section){keys, &user}, err))
    return false;
  const User *twin = user.has_token ? users_with_token(&config->users, &user.token) : NULL;
  if (twin)
    return fail(err, ERROR_INVALID, "'%s' has the same token as '%s'", user.name, twin->name);
  arena_push(&config->arena, &config->users, user);
  return user.has_token != !strcmp(user.name, ANONYMOUS) ||
         complaints < reading->complaints->count ||
         fail(err, ERROR_INVALID, "every user but '" ANONYMOUS "' has a 'token'");
}

bool read_users(Reading *reading, const yaml_node_t *value, UNUSED void *field, Error *err) {
  reading->config->has_users = true;
  return each_member(reading, value, read_user, NULL, err);
}

static bool read_upstream(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                          UNUSED void *self, Error *err) {
  Config *config = reading->config;
  UpstreamToken upstream = {arena_str(&config->arena, text_of_node(key)).ptr};
  if (!url_check(str_of(upstream.url), err) ||
      !read_text_value(reading, value, &upstream.token, err))
    return false;
  arena_push(&config->arena, &config->tokens, upstream);
  return token_check(upstream.token, err);
}

bool read_upstream_tokens(Reading *reading, const yaml_node_t *value, UNUSED void *field,
                          Error *err) {
  return each_member(reading, value, read_upstream, NULL, err);
}

const char *config_token_for(const Config *config, Str url) {
  VEC_EACH(upstream, &config->tokens)
    if (url_is_same_server(str_of(upstream->url), url)) return upstream->token;
  return NULL;
}
