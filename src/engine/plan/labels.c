#include "engine/plan/planner.h"

#include "rdf/vocab.h"
#include "syntax/writer.h"

#define LONGEST_LABEL 400

static void write_atom(Buf *out, const Query *query, Atom atom) {
  Value value = atom.term ? value_of(atom.term) : VALUE_NONE;
  if (atom.term && (value_is_number(&value) || value.type == VALUE_BOOLEAN))
    buf_add(out, atom.term->text);
  else if (atom.term)
    write_term(out, atom.term);
  else if (variable_is_hidden(query, atom.var))
    buf_printf(out, "_:v%u", atom.var);
  else
    buf_printf(out, "?%.*s", STR_ARG(query->variables.items[atom.var]));
}

static void write_expr(Buf *out, const Query *query, const Expr *expr, bool nested) {
  if (expr->kind != EXPR_CALL) {
    if (expr->kind == EXPR_ATOM)
      write_atom(out, query, expr->atom);
    else
      buf_add_text(out, "EXISTS {...}");
    return;
  }
  bool infix = expr->args.len == 2 && !is_letter(expr->name.ptr[0]);
  Str name = str_starts(expr->name, STR("unary")) ? str_from(expr->name, 5) : expr->name;
  if (!infix) buf_printf(out, str_find(name, STR(":")) ? "<%.*s>" : "%.*s", STR_ARG(name));
  if (!infix || nested) buf_add_char(out, '(');
  for (size_t i = 0; i < expr->args.len && out->len < LONGEST_LABEL; i++) {
    if (i && infix)
      buf_printf(out, " %.*s ", STR_ARG(name));
    else if (i)
      buf_add_text(out, ", ");
    write_expr(out, query, expr->args.items[i], infix);
  }
  if (!infix || nested) buf_add_char(out, ')');
}

static Str finish(Planner *p, Buf *text) {
  Str label = str_shorten(str_trim(buf_str(text)), LONGEST_LABEL);
  label = arena_concat(p->arena, label, text->len > LONGEST_LABEL + 1 ? STR("...") : STR_NONE);
  buf_free(text);
  return label;
}

Str label_vars(Planner *p, const Vars *vars) {
  Buf text = {0};
  for (size_t i = 0; i < vars->len && text.len <= LONGEST_LABEL; i++) {
    write_atom(&text, p->query, (Atom){.var = vars->items[i]});
    buf_add_char(&text, ' ');
  }
  return finish(p, &text);
}

Str label_expr(Planner *p, const Expr *expr) {
  Buf text = {0};
  write_expr(&text, p->query, expr, false);
  return finish(p, &text);
}

// With no triple, it describes the names of the graphs.
Str label_triple(Planner *p, const TriplePattern *triple, const Scope *scope) {
  Buf text = {0};
  const Atom *atoms[] = {scope->in_graph ? &scope->graph : NULL, triple ? &triple->subject : NULL,
                         triple ? &triple->predicate : NULL, triple ? &triple->object : NULL};
  if (scope->in_graph) buf_add_text(&text, "GRAPH ");
  for (size_t i = 0; i < POSITIONS; i++) {
    if (!atoms[i]) continue;
    write_atom(&text, p->query, *atoms[i]);
    buf_add_char(&text, ' ');
  }
  const char *joint = "in";
  for (size_t i = 0; i < p->query->windows.len; i++) {
    if (!(scope->source.windows >> i & 1)) continue;
    buf_printf(&text, "%s window %zu ", joint, i + 1);
    joint = "and";
  }
  if (scope->source.statics) buf_printf(&text, "%s the static graphs", joint);
  return finish(p, &text);
}
