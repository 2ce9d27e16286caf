#include "mapping/jsonpath.h"

#include "rdf/number.h"

enum { VISIT_COST = 16 };
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNLIKE = 8 };

typedef struct PathTest {
  JsonPath path;
  int accepts; // the outcomes of comparing that pass; 0 tests only that the path leads somewhere
  Json value;
  bool is_alternative; // `next` follows || and not &&
  struct PathTest *next;
} PathTest;

typedef struct {
  Str rest;
  Arena *arena;
  int depth;
} Scanner;

static bool take(Scanner *s, const char *text) {
  Str rest = str_trim(s->rest);
  if (!str_starts(rest, str_of(text))) return false;
  s->rest = str_from(rest, strlen(text));
  return true;
}

static Str take_until(Scanner *s, const char *stops) {
  Str run = {s->rest.ptr, 0};
  while (run.len < s->rest.len && !is_one_of(run.ptr[run.len], stops)) run.len++;
  s->rest = str_from(s->rest, run.len);
  return run;
}

static bool take_quoted(Scanner *s, Str *text) {
  const char *quote = take(s, "'") ? "'\\" : take(s, "\"") ? "\"\\" : NULL;
  if (!quote) return false;
  Buf plain = {0};
  for (; s->rest.len; s->rest = str_from(s->rest, 2)) {
    buf_add(&plain, take_until(s, quote));
    if (s->rest.len < 2 || s->rest.ptr[0] != '\\') break;
    buf_add_char(&plain, s->rest.ptr[1]);
  }
  *text = arena_str(s->arena, buf_str(&plain));
  buf_free(&plain);
  return take(s, quote[0] == '"' ? "\"" : "'");
}

static bool take_steps(Scanner *s, JsonPath *path, const char *stops);

static bool take_test(Scanner *s, PathTest *test) {
  static const struct {
    const char *symbol;
    int accepts;
  } operators[] = {{"==", EQUAL},        {"!=", LESS | GREATER | UNLIKE},
                   {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL},
                   {"<", LESS},          {">", GREATER}};
  if (++s->depth > MAX_NESTING || !take(s, "@") || !take_steps(s, &test->path, ".[]()=!<>&| "))
    return false;
  for (size_t i = 0; i < COUNT_OF(operators) && !test->accepts; i++)
    if (take(s, operators[i].symbol)) test->accepts = operators[i].accepts;
  test->value.kind = JV_STRING;
  if (test->accepts && !take_quoted(s, &test->value.text)) {
    Error err;
    const Json *value = json_read_whole(take_until(s, ")]&|"), s->arena, &err);
    if (!value) return false;
    test->value = *value;
  }
  test->is_alternative = take(s, "||");
  return !(test->is_alternative || take(s, "&&")) ||
         take_test(s, test->next = ARENA_NEW(s->arena, PathTest));
}

static bool take_selector(Scanner *s, PathStep *step) {
  if (take(s, "*")) {
    step->kind = STEP_ALL;
  } else if (take(s, "?")) {
    PathTest *test = ARENA_NEW(s->arena, PathTest);
    step->kind = STEP_FILTER;
    step->test = test;
    bool bracketed = take(s, "(");
    if (!take_test(s, test) || (bracketed && !take(s, ")"))) return false;
  } else if (!take_quoted(s, &step->name)) {
    bool negative = take(s, "-");
    step->kind = STEP_INDEX;
    if (!str_to_count(str_trim(take_until(s, "]")), &step->index)) return false;
    if (negative) step->index = -step->index;
  }
  return take(s, "]");
}

static bool take_steps(Scanner *s, JsonPath *path, const char *stops) {
  while (s->rest.len && is_one_of(s->rest.ptr[0], ".[")) {
    const char *start = s->rest.ptr;
    PathStep step = {.descends = take(s, "..")};
    if (!step.descends) take(s, ".");
    if (take(s, "[")) {
      if (!take_selector(s, &step)) return false;
    } else if (take(s, "*")) {
      step.kind = STEP_ALL;
    } else if (!(step.name = take_until(s, stops)).len) {
      return false;
    }
    step.spelling = str_between(start, s->rest.ptr);
    arena_push(s->arena, path, step);
  }
  return path->len <= MAX_NESTING;
}

bool jsonpath_parse(Str text, JsonPath *path, Arena *arena, Error *err) {
  bool is_rooted =
      text.len && is_one_of(text.ptr[0], "$^") && (text.len == 1 || is_one_of(text.ptr[1], ".["));
  Scanner s = {is_rooted ? str_from(text, 1) : arena_concat(arena, STR("."), text), arena};
  *path = (JsonPath){0};
  return (take_steps(&s, path, ".[]") && !s.rest.len) ||
         fail(err, ERROR_INVALID, "'%.*s' is not a JSONPath that can be read, at '%.*s'",
              STR_SHORT(text), STR_SHORT(s.rest));
}

const Json *jsonpath_open(const Json *json, Arena *arena) {
  Error err;
  const Json *inner =
      json->kind == JV_STRING && json->text.len && is_one_of(json->text.ptr[0], "[{")
          ? json_read_whole(json->text, arena, &err)
          : NULL;
  return inner ? inner : json;
}

static int compare(const Json *a, const Json *b) {
  double x = 0;
  double y = 0;
  if (b->kind == JV_NUMBER && double_parse(a->text, &x) && double_parse(b->text, &y))
    return 1 << (COMPARE(x, y) + 1);
  return a->kind == b->kind ? 1 << (str_compare(a->text, b->text) + 1) : UNLIKE;
}

static bool passes(const PathTest *test, const Json *json, Arena *arena, int64_t *allowance) {
  for (bool all = true; test; test = test->next) {
    JsonNodes found = {0};
    if (all) jsonpath_select(&test->path, 0, json, &found, arena, allowance);
    all = all && (test->accepts
                      ? (found.len ? compare(found.items[0], &test->value) : UNLIKE) & test->accepts
                      : found.len > 0);
    if (all && (test->is_alternative || !test->next)) return true;
    all |= test->is_alternative;
  }
  return false;
}

void jsonpath_select(const JsonPath *path, size_t first, const Json *root, JsonNodes *out,
                     Arena *arena, int64_t *allowance) {
  if (first == path->len) {
    arena_push(arena, out, root);
    return;
  }
  const PathStep *step = &path->items[first];
  if (root->kind == JV_STRING) {
    // Kept, so that a cell is parsed once however many paths go into it.
    if (!root->use) ((Json *)root)->use = jsonpath_open(root, arena);
    root = root->use;
  }
  bool is_single = step->kind <= STEP_INDEX && !step->descends;
  int64_t index = step->index;
  for (const Json *item = root->first; item && step->index < 0; item = item->next) index++;
  JSON_EACH(item, root) {
    if (!is_single && (*allowance -= VISIT_COST) < 0) return;
    bool chosen = step->kind == STEP_NAME ? item->key.ptr && str_eq(item->key, step->name)
                  : step->kind == STEP_INDEX
                      ? !item->key.ptr && index-- == 0
                      : step->kind == STEP_ALL || passes(step->test, item, arena, allowance);
    if (chosen) jsonpath_select(path, first + 1, item, out, arena, allowance);
    if (step->descends && item->first)
      jsonpath_select(path, first, item, out, arena, allowance);
    else if (chosen && is_single)
      return;
  }
}
