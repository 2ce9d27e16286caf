#include "query/entailments.h"

static void release(void *self) {
  Entailments *entailments = self;
  term_set_free(&entailments->properties.terms);
  term_set_free(&entailments->classes.terms);
}

Entailments *entailments_new(Arena *arena) {
  Entailments *entailments = ARENA_NEW(arena, Entailments);
  arena_defer(arena, release, entailments);
  return entailments;
}

void premises_add(Premises *premises, Arena *arena, const Term *term, Consequence consequence) {
  size_t number = term_set_add(&premises->terms, term);
  if (number == premises->lists.len) arena_push(arena, &premises->lists, (Consequences){0});
  arena_push(arena, &premises->lists.items[number], consequence);
}
