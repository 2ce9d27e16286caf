// Threads that help a command with its chores, one for each further core that it may use. Whoever
// waits for a chore's result lends a hand, so that with no helpers all is done just the same.
#pragma once

#include "base/common.h"

typedef struct Crew Crew;

typedef enum {
  CHORE_IDLE,    // there is nothing to do until crew_wake
  CHORE_BLOCKED, // there will be when another thread ends its task
  CHORE_DONE,    // one task
} ChoreResult;

// Does a task, if there is one. It is called, and returns, with the crew locked, but works
// unlocked. Worker 0 is the command's own thread.
typedef ChoreResult Chore(void *self, size_t worker);

MUST_USE Crew *crew_new(bool has_helpers);
// Lets the tasks in hand end. Only the command's own thread does any after that.
void crew_dismiss(Crew *crew);
void crew_free(Crew *crew);
// With the command's own thread.
size_t crew_size(const Crew *crew);

// `self` must last until the crew is dismissed.
void crew_assign(Crew *crew, Chore *chore, void *self);

void crew_lock(Crew *crew);
void crew_unlock(Crew *crew);

// With the crew locked:

void crew_wake(Crew *crew);
// Says that part of a task is done, for which others may be blocked.
void crew_announce(Crew *crew);
// Does one of a chore's tasks, or waits for another thread to end one.
void crew_help(Crew *crew, Chore *chore, void *self);
