// The file of the dashboard's saved boards.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Checks the YAML or JSON `text` of the file at `path`, and gives it as JSON in the arena.
// Durations become milliseconds, and a field where several may stand becomes a list.
MUST_USE bool boards_read(Arena *arena, const char *path, Str text, const char **json, Error *err);
