// What goes into a reply: its headers, its media type, and errors as RFC 9457 has them.
#include "net/server.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>

void reply_header(Request *request, const char *name, const char *format, ...) {
  char value[4096];
  va_list args;
  va_start(args, format);
  vsnprintf(value, sizeof value, format, args);
  va_end(args);
  value[strcspn(value, "\r\n")] = '\0'; // so that no value can start another header
  buf_printf(&request->reply_headers, "%s: %s\r\n", name, value);
}

static int status_of(const Error *err) {
  static const int statuses[] = {
      [ERROR_INVALID] = 400,      [ERROR_TRUNCATED] = 400,     [ERROR_LIMIT] = 413,
      [ERROR_UNSUPPORTED] = 415,  [ERROR_NONCONFORMING] = 422, [ERROR_NOT_FOUND] = 404,
      [ERROR_CONFLICT] = 409,     [ERROR_FORBIDDEN] = 403,     [ERROR_GONE] = 410,
      [ERROR_UNAUTHORIZED] = 401, [ERROR_TOO_OFTEN] = 429,     [ERROR_SYSTEM] = 503};
  return statuses[err->code];
}

char *problem_text(const Error *err, int status) {
  if (!status) status = status_of(err);
  json_t *problem = json_pack("{ss si ss}", "title", http_status_str((enum http_status)status),
                              "status", status, "detail", error_text(err).text);
  if (err->line) json_object_set_new(problem, "line", json_integer((json_int_t)err->line));
  if (err->column) json_object_set_new(problem, "column", json_integer((json_int_t)err->column));
  if (err->excerpt[0]) json_object_set_new(problem, "excerpt", json_string(err->excerpt));
  char *text = json_dumps(problem, 0);
  json_decref(problem);
  return text;
}

void reply_error(Request *request, int status, const Error *err) {
  char *text = problem_text(err, status);
  reply(request, status ? status : status_of(err), "application/problem+json",
        arena_concat(&request->message.arena, str_of(text), STR("\n")));
  free(text);
}

// The quality that the most specific matching range gives a type, and a little for being specific.
static double liking(Str accept, Str type) {
  double quality = 0;
  for (int best = 0; accept.ptr;) {
    Str parameters = str_cut(&accept, ',');
    Str range = str_trim(str_cut(&parameters, ';'));
    int specific = str_eq_nocase(range, type) ? 3 : str_is(range, "*/*");
    if (str_ends(range, STR("/*")) && str_starts(type, (Str){range.ptr, range.len - 1}))
      specific = 2;
    if (specific <= best) continue;
    best = specific;
    const char *q = str_find(parameters, STR("q="));
    quality = (q ? strtod(q + 2, NULL) : 1) * (1 + specific * 1e-6);
  }
  return quality;
}

size_t request_choose(const Request *request, const char *const *types, size_t count) {
  Str accept = request_header(request, "Accept");
  size_t best = 0;
  for (size_t i = 1; i < count; i++)
    if (liking(accept, str_of(types[i])) > liking(accept, str_of(types[best]))) best = i;
  return best;
}
