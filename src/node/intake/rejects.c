#include "node/intake/rejects.h"

#include <openssl/evp.h>

#include "base/log.h"
#include "base/utf8.h"
#include "node/node.h"
#include "rdf/vocab.h"

#define MAX_KEPT (2 * MIB) // of one message, which then fits in an element however it is escaped

static char *name_for(const Stream *stream) {
  Str name = str_of(stream_name(stream));
  Str owner = str_cut(&name, '/');
  return mem_printf("%.*s" REJECTS_SUFFIX, STR_ARG(owner));
}

Stream *rejects_of(const Stream *stream) {
  char *name = name_for(stream);
  Stream *rejects = node_find_stream(stream->node, str_of(name));
  free(name);
  return rejects;
}

static Stream *create(const Stream *stream, Error *err) {
  char *name = name_for(stream);
  Settings settings = settings_default();
  Stream *rejects = settings_set(&settings, STR("max_size"), STR("256MiB"), err)
                        ? node_define_stream(stream->node, name, &settings, err)
                        : NULL;
  settings_free(&settings);
  free(name);
  return rejects;
}

static Term text_term(Arena *arena, Str text) {
  text = str_shorten(text, MAX_KEPT);
  if (!utf8_find_invalid(text)) return term_literal(arena_str(arena, text), STR_NONE);
  unsigned char *encoded = arena_alloc(arena, text.len * 2 + 4);
  size_t size = (size_t)EVP_EncodeBlock(encoded, (const unsigned char *)text.ptr, (int)text.len);
  return term_literal((Str){(char *)encoded, size}, STR(XSD "base64Binary"));
}

static bool keep(Stream *rejects, const char *source, Str message, const char *reason, Error *err) {
  Parsed *parsed = parsed_new();
  Arena *arena = &parsed->elements.arena;
  const Str fields[][2] = {{STR_INIT(NODE "reason"), str_of(reason)},
                           {STR_INIT(NODE "source"), str_of(source)},
                           {STR_INIT(NODE "message"), message}};
  Element element = {term_new(arena, term_blank(STR("reject"), STR_NONE)), NO_TIME,
                     ARENA_ARRAY(arena, Triple, COUNT_OF(fields)), COUNT_OF(fields),
                     COUNT_OF(fields)};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    element.triples[i] = (Triple){element.name, term_new(arena, term_iri(fields[i][0])),
                                  term_new(arena, text_term(arena, fields[i][1]))};
  vec_push(&parsed->elements.list, element);
  Buf receipt = {0};
  bool ok = stream_take(rejects, &(Intake){parsed, TIME_MIN}, &receipt, err);
  buf_free(&receipt);
  return ok;
}

void rejects_add(Stream *stream, const char *source, Str message, const Error *reason) {
  stream->rejected++;
  ErrorText text = error_text(reason);
  Error err;
  Stream *rejects = rejects_of(stream);
  if (!rejects) rejects = create(stream, &err);
  if (!rejects || !keep(rejects, source, message, text.text, &err))
    log_line("%s: a message that was refused cannot be kept: %s", stream_name(stream), err.message);
  else if (clock_steady() - stream->reject_logged > SECOND) {
    stream->reject_logged = clock_steady();
    log_line("%s: a message from %s was refused, and is at %s: %s", stream_name(stream), source,
             rejects->url, text.text);
  }
}
