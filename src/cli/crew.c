#include "cli/crew.h"

#include "base/clock.h"
#include "base/vec.h"

#include <pthread.h>
#include <stdatomic.h>
#include <uv.h>

#define MOST_HELPERS 7 // more would only wait for the one that evaluates
#define SPIN 40        // microseconds: about what falling asleep and being woken costs

typedef struct {
  Chore *chore;
  void *self;
} Assignment;

struct Crew {
  pthread_mutex_t lock;
  pthread_cond_t demand, progress;
  atomic_size_t tasks_done;
  VEC(Assignment) assignments;
  pthread_t helpers[MOST_HELPERS];
  size_t hired, numbered;
  Time last_wait; // after a long one, spinning is likely to be wasted

  bool dismissed;
};

void crew_lock(Crew *crew) { pthread_mutex_lock(&crew->lock); }
void crew_unlock(Crew *crew) { pthread_mutex_unlock(&crew->lock); }
void crew_wake(Crew *crew) { pthread_cond_broadcast(&crew->demand); }
size_t crew_size(const Crew *crew) { return crew->hired + 1; }

void crew_announce(Crew *crew) {
  crew->tasks_done++;
  pthread_cond_broadcast(&crew->progress);
}

static ChoreResult attempt(Crew *crew, Assignment assignment, size_t worker) {
  ChoreResult result = assignment.chore(assignment.self, worker);
  if (result == CHORE_DONE) crew_announce(crew);
  return result;
}

static void await_progress(Crew *crew) {
  size_t before = crew->tasks_done;
  Time start = clock_steady();
  if (crew->last_wait < 2 * SPIN) {
    crew_unlock(crew);
    while (crew->tasks_done == before && clock_steady() < start + SPIN) continue;
    crew_lock(crew);
  }
  while (crew->tasks_done == before && !crew->dismissed)
    pthread_cond_wait(&crew->progress, &crew->lock);
  crew->last_wait = clock_steady() - start;
}

void crew_help(Crew *crew, Chore *chore, void *self) {
  if (attempt(crew, (Assignment){chore, self}, 0) != CHORE_DONE) await_progress(crew);
}

static void *serve(void *self) {
  Crew *crew = self;
  crew_lock(crew);
  for (size_t worker = ++crew->numbered; !crew->dismissed;) {
    ChoreResult most = CHORE_IDLE;
    for (size_t i = 0; i < crew->assignments.len && !crew->dismissed; i++) {
      ChoreResult result = attempt(crew, crew->assignments.items[i], worker);
      most = MAX(most, result);
    }
    if (most == CHORE_BLOCKED) await_progress(crew);
    if (most == CHORE_IDLE) pthread_cond_wait(&crew->demand, &crew->lock);
  }
  crew_unlock(crew);
  return NULL;
}

Crew *crew_new(bool has_helpers) {
  Crew *crew = NEW(Crew);
  *crew = (Crew){PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER,
                 PTHREAD_COND_INITIALIZER};
  size_t wanted = has_helpers ? uv_available_parallelism() - 1 : 0;
  while (crew->hired < MIN(wanted, MOST_HELPERS) &&
         !pthread_create(&crew->helpers[crew->hired], NULL, serve, crew))
    crew->hired++;
  return crew;
}

void crew_assign(Crew *crew, Chore *chore, void *self) {
  crew_lock(crew);
  vec_push(&crew->assignments, (Assignment){chore, self});
  crew_wake(crew);
  crew_unlock(crew);
}

void crew_dismiss(Crew *crew) {
  if (!crew || crew->dismissed) return;
  crew_lock(crew);
  crew->dismissed = true;
  crew_wake(crew);
  pthread_cond_broadcast(&crew->progress);
  crew_unlock(crew);
  for (size_t i = 0; i < crew->hired; i++) pthread_join(crew->helpers[i], NULL);
}

void crew_free(Crew *crew) {
  if (!crew) return;
  crew_dismiss(crew);
  vec_free(&crew->assignments);
  free(crew);
}
