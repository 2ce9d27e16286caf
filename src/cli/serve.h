// Running a node in the foreground, for `serve` and `demo`.
#pragma once

#include "cli/command.h"
#include "node/node.h"

#define LISTEN_HELP "the address (default: " DEFAULT_LISTEN "); port 0 picks a free one"

// Either function may be NULL.
typedef struct {
  void (*started)(void *self, Node *node);
  void (*stopping)(void *self);
  void *self;
} ServeHooks;

// Serves until SIGINT or SIGTERM, and returns the exit status. `path` may be NULL.
int serve(const Invocation *call, const char *path, const ServeHooks *hooks);
