// Runs the engine of one task, or of several that have the same windows, on the thread pool.
#pragma once

#include "node/queries/task.h"

typedef struct Runner Runner;
typedef VEC(Task *) Tasks;

// The tasks stand at the same checkpoint. Any runners that they had are retired.
void runner_start(const Tasks *tasks);
// Parts it from its tasks at once, dropping whatever it has not appended. NULL is allowed.
void runner_retire(Runner *runner);
// Sets it to work if there is any.
void runner_kick(Runner *runner);

// Of the static graphs that its next report will use.
int64_t runner_epoch(const Runner *runner);
size_t runner_memory(const Runner *runner);
int64_t runner_invalid_geometries(const Runner *runner);
size_t runner_task_count(const Runner *runner);
// The next position of an input that it will load.
int64_t runner_position(const Runner *runner, size_t input);
bool runner_is_busy(const Runner *runner);
