// A connection to NATS, on libnats. Any thread may use it. It reconnects by itself, and messages
// may be lost meanwhile.
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include "base/error.h"

#include <uv.h>

typedef struct Bus Bus;

// One or more URLs, separated by commas.
MUST_USE bool bus_check_urls(Str urls, Error *err);
MUST_USE Bus *bus_connect(const char *urls, Error *err);
Bus *bus_retain(Bus *bus);
void bus_release(Bus *bus);
// Sends what is waiting. Every exchange then ends at once, unanswered.
void bus_close(Bus *bus);
bool bus_is_closed(const Bus *bus);

// How much data one message may have.
size_t bus_capacity(const Bus *bus);
void bus_send(Bus *bus, const char *subject, Str data);

typedef struct {
  const char *subject; // NULL to leave this one out
  Str data;
  const char *header, *value; // or NULL
  Str answer;                 // absent if there was none, or it was only a status
} BusCall;

// Sends the requests side by side, and blocks until each is answered or nothing has come for
// `patience`. The answers live in the arena.
void bus_exchange(Bus *bus, BusCall *calls, size_t count, Time patience, Arena *arena);

typedef struct Listener Listener;
typedef void Hearing(void *self, Str subject, Str data);

// `hear` is called on the loop's thread, in order of arrival.
MUST_USE Listener *bus_listen(Bus *bus, uv_loop_t *loop, const char *subject, Hearing *hear,
                              void *self);
void listener_free(Listener *listener);
