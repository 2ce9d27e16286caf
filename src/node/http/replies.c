// Reading parameters and choosing syntaxes, as several routes do.
#include "node/http/routes.h"

#include "rdf/time.h"
#include "syntax/json_print.h"
#include "syntax/load.h"
#include "syntax/writer.h"

void reply_json(Request *request, int status, const char *type, json_t *json) {
  Buf text = {0};
  write_json_document(&text, json);
  reply(request, status, type, buf_str(&text));
  buf_free(&text);
}

Format request_choose_format(Request *request, const Format formats[], size_t count,
                             const char *alias) {
  const char **types = ARENA_ARRAY(&request->message.arena, const char *, count);
  for (size_t i = 0; i < count; i++)
    types[i] = i + 1 < count ? format_media_type(formats[i]) : alias;
  reply_header(request, "Vary", "Accept");
  return formats[request_choose(request, types, count)];
}

Format request_choose_syntax(Request *request, Format usual) {
  const Format formats[] = {usual,       FORMAT_JSONLD, FORMAT_TURTLE, FORMAT_NTRIPLES,
                            FORMAT_TRIG, FORMAT_NQUADS, FORMAT_JSONLD};
  return request_choose_format(request, formats, COUNT_OF(formats), "application/json");
}

static void send_graph(Request *request, int status, Format format, const Graph *graph) {
  Buf text = {0};
  write_graph(&text, format, graph);
  reply(request, status, format_media_type(format), buf_str(&text));
  buf_free(&text);
}

void reply_graph(Request *request, const Graph *graph) {
  send_graph(request, 200, request_choose_syntax(request, FORMAT_TURTLE), graph);
}

bool reply_description(Request *request, int status, json_t *document, Error *err) {
  Format format = request_choose_syntax(request, FORMAT_JSONLD);
  if (format == FORMAT_JSONLD) {
    reply_json(request, status, format_media_type(format), document);
    return true;
  }
  char *text = json_dumps(document, 0);
  Graph *graph = load_graph(&(ParserOptions){.format = FORMAT_JSONLD}, str_of(text), err);
  if (graph) send_graph(request, status, format, graph);
  graph_release(graph);
  free(text);
  json_decref(document);
  return graph != NULL;
}

bool request_format(const Request *request, Format *format, Error *err) {
  // What clients send when their user has named no type, and what a mapping may read.
  static const char *const vague[] = {"",
                                      "text/plain",
                                      "application/json",
                                      "application/x-ndjson",
                                      "application/jsonl",
                                      "text/csv",
                                      "text/tab-separated-values",
                                      "application/octet-stream",
                                      "application/x-www-form-urlencoded"};
  Str rest = request_header(request, "Content-Type");
  *format = syntax_of_media_type(rest);
  Str type = str_trim(str_cut(&rest, ';'));
  Str encoding = request_header(request, "Content-Encoding");
  if (encoding.len && !str_eq_nocase(encoding, STR("identity")))
    return fail(err, ERROR_UNSUPPORTED, "send the body without Content-Encoding");
  bool readable = *format;
  for (size_t i = 0; i < COUNT_OF(vague); i++) readable |= str_eq_nocase(type, str_of(vague[i]));
  return readable || fail(err, ERROR_UNSUPPORTED,
                          "cannot read '%.*s'; send application/ld+json, application/x-ndjson, "
                          "application/trig, application/n-quads or text/turtle",
                          STR_SHORT(type));
}

bool request_time(const Request *request, const char *name, const Stream *stream, Time *time,
                  Error *err) {
  Str given = request_parameter(request, name);
  if (!given.ptr) return true;
  // A zone's plus sign that was not escaped arrives as a space.
  char *text = str_dup(given);
  char *space = strrchr(text, ' ');
  if (space && space > strchr(text, ':') && strchr(text, ':') && is_digit(space[1])) *space = '+';
  if (str_is(given, "now")) *time = clock_wall();
  bool ok =
      str_is(given, "now") || timestamp_parse(str_of(text), stream->settings.timezone, time, err);
  if (!ok) error_prefix(err, "%s", name);
  free(text);
  return ok;
}
