// Targets, paths, and the checking of a node against a shape.
#include "shacl/model.h"

#define FEW 8
#define MAX_DEPTH 2000 // of nodes that are being checked for each other's sake

#define BASE_STEPS 2000000
#define STEPS_PER_PAIR 100 // of a triple and a shape
#define STEPS_PER_FINDING 20

static void abandon(const Check *check, const char *limit) {
  Shacl *shacl = check->shacl;
  shacl->steps_left = 0;
  if (!shacl->abandoned.limit)
    shacl->abandoned = (Finding){check->shape, "Node", check->focus, .limit = limit};
}

bool check_spend(const Check *check, size_t steps) {
  if (steps >= check->shacl->steps_left)
    abandon(check, "on work for data of this size");
  else
    check->shacl->steps_left -= steps;
  return check->shacl->steps_left > 0;
}

// Distinct nodes in the order they were added. The set is used only once there are many.
typedef struct {
  Terms list;
  TermSet set;
} Nodes;

static void nodes_add(Nodes *nodes, Arena *arena, const Term *term) {
  if (nodes->list.len < FEW) {
    VEC_EACH(known, &nodes->list)
      if (term_eq(*known, term)) return;
  } else {
    while (nodes->set.terms.len < nodes->list.len)
      term_set_add(&nodes->set, nodes->list.items[nodes->set.terms.len]);
    if (term_set_add(&nodes->set, term) < nodes->list.len) return;
  }
  arena_push(arena, &nodes->list, term);
}

static Terms nodes_finish(Nodes *nodes) {
  if (nodes->set.cap) term_set_free(&nodes->set);
  return nodes->list;
}

static void follow(const Check *check, const Path *path, const Term *from, bool inverse,
                   Nodes *out) {
  Arena *arena = &check->shacl->scratch;
  if (!check_spend(check, 1)) return;
  if (path->kind == PATH_LINK) {
    INDEX_EACH(triple, check->data, from, path->iri, inverse) {
      check_spend(check, 1);
      nodes_add(out, arena, inverse ? triple->subject : triple->object);
    }
  } else if (path->kind == PATH_INVERSE) {
    follow(check, path->left, from, !inverse, out);
  } else if (path->kind == PATH_ALTERNATIVE) {
    follow(check, path->left, from, inverse, out);
    follow(check, path->right, from, inverse, out);
  } else {
    Nodes reached = {0};
    bool is_sequence = path->kind == PATH_SEQUENCE;
    if (path->kind == PATH_ZERO_OR_ONE || path->kind == PATH_ZERO_OR_MORE)
      nodes_add(out, arena, from);
    follow(check, is_sequence && inverse ? path->right : path->left, from, inverse, &reached);
    for (size_t i = 0; i < reached.list.len; i++) {
      const Term *node = reached.list.items[i];
      if (is_sequence)
        follow(check, inverse ? path->left : path->right, node, inverse, out);
      else
        nodes_add(out, arena, node);
      if (path->kind >= PATH_ZERO_OR_MORE) follow(check, path->left, node, inverse, &reached);
    }
    nodes_finish(&reached);
  }
}

Terms path_values(const Check *check, const Path *path, const Term *from) {
  Nodes nodes = {0};
  follow(check, path, from, false, &nodes);
  return nodes_finish(&nodes);
}

// Between an instance and its classes, or the other way.
static void follow_types(const Check *check, const Term *from, bool inverse, Nodes *out) {
  const Path type = {PATH_LINK, &check->shacl->type};
  const Path subclass = {PATH_LINK, &check->shacl->subclass};
  if (!index_has_predicate(check->data, subclass.iri))
    follow(check, &type, from, inverse, out);
  else
    follow(check,
           &(Path){PATH_SEQUENCE, .left = &type, &(Path){PATH_ZERO_OR_MORE, .left = &subclass}},
           from, inverse, out);
}

bool is_instance(const Check *check, const Term *node, const Term *class) {
  Nodes classes = {0};
  follow_types(check, node, false, &classes);
  size_t count = classes.list.len;
  nodes_add(&classes, &check->shacl->scratch, class);
  return nodes_finish(&classes).len == count;
}

void check_fail(Check *check, const Constraint *constraint, const Term *value,
                const Term *predicate) {
  check->conforms = false;
  if (check->findings && check_spend(check, STEPS_PER_FINDING))
    vec_push(check->findings,
             (Finding){check->shape, constraint->component->name, check->focus, value, predicate});
}

static bool run_checks(Check *check) {
  const Shape *shape = check->shape;
  check->values =
      shape->path ? path_values(check, shape->path, check->focus) : (Terms){&check->focus, 1, 1};
  VEC_EACH(constraint, &shape->constraints) {
    const Component *component = constraint->component;
    if (component->checks) component->checks(check, constraint);
    for (size_t i = 0; component->accepts && i < check->values.len && check_spend(check, 1); i++)
      if (!component->accepts(check, constraint, check->values.items[i]))
        check_fail(check, constraint, check->values.items[i], NULL);
    if (!check->conforms && !check->findings) break;
  }
  return check->conforms;
}

bool check_node(const Check *outer, const Shape *shape, const Term *focus, Findings *findings) {
  Shacl *shacl = outer->shacl;
  Check check = {shacl, outer->data, findings, shape, focus, .conforms = true};
  if (shacl->under_way.len > MAX_DEPTH) abandon(&check, "of 2000 shapes within each other");
  if (!check_spend(&check, 1 + shacl->under_way.len / 16)) return false;
  // A node that is met again while it is being checked is taken to conform.
  VEC_EACH(open, &shacl->under_way)
    if (open->shape == shape && term_eq(open->focus, focus)) return true;
  vec_push(&shacl->under_way, (Finding){shape, .focus = focus});
  bool conforms = run_checks(&check);
  shacl->under_way.len--;
  return conforms;
}

static Terms targets_of(const Check *check, const Shape *shape) {
  Arena *arena = &check->shacl->scratch;
  Nodes targets = {0};
  VEC_EACH(node, &shape->nodes) nodes_add(&targets, arena, *node);
  VEC_EACH(class, &shape->classes) follow_types(check, *class, true, &targets);
  for (size_t i = 0; shape->subjects_of.len + shape->objects_of.len && i < check->data->count;
       i++) {
    const Triple *triple = &check->data->triples[i];
    VEC_EACH(predicate, &shape->subjects_of)
      if (term_eq(*predicate, triple->predicate)) nodes_add(&targets, arena, triple->subject);
    VEC_EACH(predicate, &shape->objects_of)
      if (term_eq(*predicate, triple->predicate)) nodes_add(&targets, arena, triple->object);
  }
  return nodes_finish(&targets);
}

bool finding_is_violation(const Finding *finding) {
  return finding->limit || !finding->shape->severity ||
         term_is_iri(finding->shape->severity, STR(SH "Violation"));
}

bool shacl_validate(Shacl *shacl, const Triple *triples, size_t count, Findings *findings) {
  Index data = {triples, count};
  Check check = {shacl, &data};
  size_t before = findings->len;
  shacl->steps_left = BASE_STEPS + STEPS_PER_PAIR * count * shacl->shapes.len;
  shacl->abandoned = (Finding){0};
  VEC_EACH(shape, &shacl->targeting) {
    arena_reset(&shacl->scratch);
    check.shape = *shape;
    check.focus = (*shape)->node;
    Terms targets = targets_of(&check, *shape);
    VEC_EACH(focus, &targets) check_node(&check, *shape, *focus, findings);
  }
  index_free(&data);
  if (shacl->abandoned.limit) { // what could not be checked must not pass
    findings->len = before;
    vec_push(findings, shacl->abandoned);
  }
  for (size_t i = before; i < findings->len; i++)
    if (finding_is_violation(&findings->items[i])) return false;
  return true;
}
