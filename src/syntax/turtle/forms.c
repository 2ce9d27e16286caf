#include "syntax/turtle/forms.h"

#define CACHE_LIMIT (8 * MIB)
#define MOST_TRIES 6
// Debt is in bytes learnt from. Where forms never recur, learning goes on at this share of the
// input.
#define MOST_DEBT ((int64_t)(4 * MIB))
#define LEARNING_SHARE 16
#define NEW_FORM_COST 16 // against that of an example of one that is known

typedef struct Entry {
  Form *form;
  struct Entry *first, *last; // to have followed it
  bool is_steady;             // the last did so twice running
} Entry;

void forms_free(Forms *forms) {
  cache_release(forms->cache);
  buf_free(&forms->outline);
  *forms = (Forms){.debt = forms->debt};
}

static void follow(Forms *forms, Entry *entry) {
  Entry *before = forms->latest;
  if (!before->first) before->first = entry;
  before->is_steady = before->last == entry;
  before->last = forms->latest = entry;
}

static Str key_of(const Fork *fork) { return (Str){(const char *)fork, sizeof *fork}; }

static void repay(Forms *forms, size_t bytes) {
  forms->debt = MAX(forms->debt - (int64_t)bytes, 0);
}

bool forms_match(Forms *forms, Scope *scope, Piece *piece, size_t *spent) {
  size_t size = piece->text.len;
  if (!forms->latest) return false;
  // An arena that has been reset has also given the cache back.
  if (cache_lend(forms->cache, piece->arena) || piece->arena != forms->borrower)
    forms->recent = (RecentIris){0};
  forms->borrower = piece->arena;
  // A search that always starts from the same form needs the fewest forks.
  Entry *entry = forms->latest->is_steady ? forms->latest->last : forms->latest->first;
  Fork *fork = &forms->dead_end;
  fork->entry = NULL;
  for (size_t i = 0; entry && i < MOST_TRIES; i++) {
    if (form_match(entry->form, scope, &forms->recent, piece, spent, &fork->parting)) {
      follow(forms, entry);
      repay(forms, size - piece->text.len);
      return true;
    }
    fork->entry = entry;
    entry = map_get(&forms->forks, key_of(fork));
  }
  return false;
}

bool forms_would_learn(const Forms *forms) { return forms->debt < MOST_DEBT; }

static Entry *entry_for(Forms *forms, const Example *example) {
  Arena *arena = &forms->cache->arena;
  Entry *entry = map_get(&forms->known, buf_str(&forms->outline));
  if (entry) {
    form_widen(entry->form, example);
    return entry;
  }
  forms->debt += (int64_t)(NEW_FORM_COST * example->text.len);
  entry = ARENA_NEW(arena, Entry);
  entry->form = form_new(arena, example);
  map_put(&forms->known, arena, arena_str(arena, buf_str(&forms->outline)), entry);
  return entry;
}

void forms_learn(Forms *forms, const Example *example) {
  size_t size = example->text.len;
  forms->outline.len = 0;
  if (!example->trace || size > LONGEST_TRACED || !form_outline(example, &forms->outline)) {
    repay(forms, size / LEARNING_SHARE + 1);
    forms->latest = forms->formless;
    return;
  }
  if (!forms->cache) {
    forms->cache = cache_new();
    forms->latest = forms->formless = ARENA_NEW(&forms->cache->arena, Entry);
  }

  forms->debt += (int64_t)size;
  Entry *entry = entry_for(forms, example);
  Arena *arena = &forms->cache->arena;
  if (forms->dead_end.entry && forms->dead_end.entry != entry)
    map_put(&forms->forks, arena, arena_str(arena, key_of(&forms->dead_end)), entry);
  follow(forms, entry);
  if (arena->size > CACHE_LIMIT) forms_free(forms);
}
