// An intrusive doubly linked list, for things that leave it in any order. All zeros is empty.
#pragma once

#include "base/common.h"

typedef struct Link {
  struct Link *next;
  struct Link **place; // what points here; NULL when in no list
} Link;

typedef struct {
  Link *first;
} List;

static inline void list_add(List *list, Link *link) {
  *link = (Link){list->first, &list->first};
  if (link->next) link->next->place = &link->next;
  list->first = link;
}

static inline void list_remove(Link *link) {
  if (!link->place) return;
  *link->place = link->next;
  if (link->next) link->next->place = link->place;
  *link = (Link){0};
}

// The body may remove the link that it is visiting, and no other.
#define LIST_EACH(link, list)                                                                      \
  for (Link *link = (list)->first, *following; link && (following = link->next, true);             \
       link = following)
