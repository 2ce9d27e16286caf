// What an engine may spend. State is allocated through the meter and loops report their work to
// it. Once it has stopped, loops end early, and the engine reports the error and is of no more use.
#pragma once

#include "base/error.h"
#include "rdf/dictionary.h"

typedef struct {
  size_t memory_limit; // 0 for none
  // Asked now and then during a report; gives a reason and returns true to stop it. May be NULL.
  bool (*should_stop)(void *self, Error *reason);
  void *self;
} Limits;

typedef struct {
  Limits limits;
  const Dictionary *dictionary;
  size_t bytes;
  uint32_t work;
  bool stopped;
  Error reason;
} Meter;

// Like realloc; a size of 0 frees.
void *meter_resize(Meter *meter, void *block, size_t old_size, size_t new_size);
size_t meter_used(const Meter *meter);
// Stops the meter if `more` bytes would pass the limit. False once it has stopped.
bool meter_allows(Meter *meter, size_t more);
void meter_stop(Meter *meter, const Error *reason);
PRINTF(3, 4) void meter_fail(Meter *meter, ErrorCode code, const char *format, ...);
void meter_poll(Meter *meter);

// Counts a block of at most a few hundred small pieces of work. False once the meter has stopped.
static inline bool meter_spend(Meter *meter, size_t pieces) {
  uint32_t before = meter->work;
  meter->work += (uint32_t)pieces;
  if (UNLIKELY((before ^ meter->work) >> 10)) meter_poll(meter);
  return !meter->stopped;
}

// Counts one small piece of work. False once the meter has stopped.
static inline bool meter_tick(Meter *meter) {
  if (UNLIKELY(!(++meter->work & 0x3FF))) meter_poll(meter);
  return !meter->stopped;
}
