#include "engine/ops/ops.h"

#include "base/hash.h"
#include "rdf/check.h"
#include "syntax/json.h"

#include <inttypes.h>

typedef struct {
  Op op;
  Service service;
  Str query;
  const Str *variables;
  bool silent;
} Remote;

static Str text_of(const Json *object, const char *key) {
  const Json *member = json_member(object, str_of(key));
  return member && member->kind == JV_STRING ? member->text : STR_NONE;
}

static bool read_term(const Json *json, Str endpoint, Arena *arena, Term *term) {
  Str type = text_of(json, "type");
  Str value = text_of(json, "value");
  Str language = text_of(json, "xml:lang");
  Str datatype = text_of(json, "datatype");
  if (str_is(type, "uri"))
    *term = term_iri(value);
  else if (str_is(type, "bnode"))
    *term = term_blank(arena_printf(arena, "s%" PRIx64, hash_bytes(value, hash_bytes(endpoint, 0))),
                       STR_NONE);
  else
    *term = language.len ? term_tagged(value, language) : term_literal(value, datatype);
  return value.ptr && term_check(term, &(Error){0});
}

static bool read_answer(Remote *remote, Evaluator *ev, TermId endpoint, Str answer, Arena *arena,
                        Error *err) {
  const Json *root = json_read_whole(answer, arena, err);
  const Json *results = root ? json_member(root, STR("results")) : NULL;
  const Json *bindings = results ? json_member(results, STR("bindings")) : NULL;
  if (!bindings) return fail(err, ERROR_SYSTEM, "the answer is not SPARQL Results JSON");
  Str url = dictionary_term(ev->dictionary, endpoint)->text;
  JSON_EACH(solution, bindings) {
    TermId *row = rows_add(&remote->op.out, 1);
    row[0] = endpoint;
    for (size_t i = 1; i < remote->op.out.width; i++) {
      const Json *cell = json_member(solution, remote->variables[i - 1]);
      Term term;
      if (cell && !read_term(cell, url, arena, &term))
        return fail(err, ERROR_SYSTEM, "the answer has an invalid term: %.*s",
                    STR_SHORT(cell->raw));
      row[i] = cell ? dictionary_add(ev->dictionary, &term) : 0;
    }
  }
  return true;
}

static void ask(Remote *remote, Evaluator *ev, TermId endpoint) {
  Str url = dictionary_term(ev->dictionary, endpoint)->text;
  Rows *out = &remote->op.out;
  size_t before = out->count;
  Buf answer = {0};
  Arena arena = {0};
  Error err;
  if (!remote->service.ask(remote->service.self, url, remote->query, &answer, &err) ||
      !read_answer(remote, ev, endpoint, buf_str(&answer), &arena, &err)) {
    out->count = before;
    TermId *row = memset(rows_add(out, 1), 0, out->width * sizeof(TermId));
    row[0] = endpoint;
    error_prefix(&err, "SERVICE <%.*s>", STR_SHORT(url));
    if (!remote->silent) meter_stop(ev->meter, &err);
  }
  arena_free(&arena);
  buf_free(&answer);
}

static void step(Op *op, Evaluator *ev) {
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && !ev->meter->stopped; i++) {
    if (dictionary_value(ev->dictionary, in->cells[i])->type == VALUE_IRI)
      ask((Remote *)op, ev, in->cells[i]);
    meter_poll(ev->meter);
  }
}

Op *op_service(const Workshop *shop, Op *endpoints, const Service *service, Str query,
               const Str *variables, size_t count, bool silent) {
  static const OpClass class = {"service", .step = step};
  Remote *remote = op_new(shop, &class, sizeof *remote, 1 + count);
  *remote = (Remote){remote->op, *service, query, variables, silent};
  op_connect(shop, &remote->op, endpoints);
  op_sign(&remote->op, hash_bytes(query, 1 + silent));
  return &remote->op;
}
