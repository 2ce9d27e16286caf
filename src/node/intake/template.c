#include "node/intake/template.h"

#include "node/intake/rejects.h"
#include "syntax/load.h"
#include "syntax/writer.h"

#define MAX_REPORTED 1000

Shacl *template_compile(Str text, Str base, Error *err) {
  Graph *graph = load_graph(&(ParserOptions){.base = base}, text, err);
  Shacl *shacl = graph ? shacl_new(graph, err) : NULL;
  graph_release(graph);
  if (!shacl || shacl_has_targets(shacl)) return shacl;
  error_set(err, ERROR_INVALID,
            "no shape has a target, such as sh:targetClass, so nothing would be checked");
  shacl_release(shacl);
  return NULL;
}

bool template_is_valid(Str text, Str base, Error *err) {
  Shacl *shacl = template_compile(text, base, err);
  shacl_release(shacl);
  return shacl != NULL;
}

bool template_check(Shacl *shacl, const Element *element, Buf *report, Error *err) {
  Findings findings = {0};
  bool ok = shacl_validate(shacl, element->triples, element->graph_size, &findings);
  if (!ok) {
    shacl_describe(&findings, err);
    error_prefix(err, "an element does not fit the stream's shapes");
    err->code = ERROR_NONCONFORMING;
    err->line = element->line;
    findings.len = MIN(findings.len, MAX_REPORTED);
    if (report) shacl_write_report(shacl, &findings, report);
  }
  if (findings.items) vec_free(&findings);
  return ok;
}

static void reject(Stream *stream, const char *source, const Element *element,
                   const Error *reason) {
  Buf text = {0};
  Writer writer = {FORMAT_JSONLD, &text};
  Error err;
  rejects_add(stream, source,
              writer_add_element(&writer, element, &err) ? str_trim(buf_str(&text)) : STR(""),
              reason);
  writer_free(&writer);
  buf_free(&text);
}

static bool enforce(Stream *stream, Shacl *shacl, const Intake *intake, Buf *report, Error *err) {
  Elements *elements = &intake->parsed->elements;
  size_t kept = 0;
  VEC_EACH(element, &elements->list) {
    if (template_check(shacl, element, intake->source ? NULL : report, err)) {
      elements->list.items[kept++] = *element;
      continue;
    }
    if (!intake->source) return false;
    reject(stream, intake->source, element, err);
    intake->parsed->is_verbatim = false;
  }
  elements->list.len = kept;
  return true;
}

bool template_enforce(Stream *stream, const Intake *intake, Buf *report, Error *err) {
  return (!stream->template || enforce(stream, stream->template, intake, report, err)) &&
         (!stream->source_template ||
          enforce(stream, stream->source_template, intake, report, err));
}
