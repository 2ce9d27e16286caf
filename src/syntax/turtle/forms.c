#include "syntax/turtle/forms.h"

#define CACHE_LIMIT (8 * MIB)

#define FOLLOWERS 4
// Debt is in bytes learnt from. Where forms never recur, one byte in so many still is.
#define MOST_DEBT ((int64_t)MIB)
#define LEARNING_SHARE 64

typedef struct Entry {
  Form *form;
  struct Entry *followers[FOLLOWERS]; // the latest first
} Entry;

void forms_free(Forms *forms) {
  cache_release(forms->cache);
  buf_free(&forms->outline);
  *forms = (Forms){.debt = forms->debt};
}

static void follow(Forms *forms, Entry *entry) {
  Entry **followers = forms->latest->followers;
  forms->latest = entry;
  Entry *moved = entry;
  for (size_t i = 0; i < FOLLOWERS && (!i || moved != entry); i++) {
    Entry *was = followers[i];
    followers[i] = moved;
    moved = was;
  }
}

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
  for (size_t i = 0; i < FOLLOWERS && forms->latest->followers[i]; i++) {
    Entry *entry = forms->latest->followers[i];
    if (!form_match(entry->form, scope, &forms->recent, piece, spent)) continue;

    follow(forms, entry);
    repay(forms, size - piece->text.len);
    return true;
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
  follow(forms, entry_for(forms, example));
  if (forms->cache->arena.size > CACHE_LIMIT) forms_free(forms);
}
