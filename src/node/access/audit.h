#pragma once
// A record of changes and refusals on a node that has users: lines of JSON in audit.log, beside the
// store.

#include "node/access/caller.h"

// All zeros has yet to write anything.
typedef struct {
  Time second; // in which refusals are being counted
  int64_t refusals, unrecorded;
} Audit;

// `refusal` is NULL for something that was done.
void audit_note(const Caller *caller, const char *peer, const char *action, Str path,
                const Error *refusal);
