// A stream: a log, its settings, and its sense of time.
#pragma once

#include "mapping/mapping.h"
#include "node/protocol.h"
#include "node/settings.h"
#include "shacl/shacl.h"
#include "store/store.h"
#include "syntax/reader.h"

typedef struct Node Node;
typedef struct Task Task;
typedef struct Mirror Mirror;
typedef struct Player Player;

// What became of one request's elements.
typedef struct {
  int64_t accepted, duplicates;
  int64_t late,
      missed; // behind the watermark; and of those, too late for a window that would have held them
} Receipt;

typedef struct {
  int64_t positions[60]; // where the log ended, each second
  size_t seconds;
  Receipt logged;
} Activity;

typedef struct {
  Node *node;
  Log *log;
  char *url;
  char *source; // `from`, as it may be shown
  Settings settings;
  bool configured; // in the node's file, and so not to be changed over HTTP
  bool paused;     // its query is
  Time registered; // when it got its present origin
  Task *task;      // its origin, if that is a query
  Mirror *mirror;  // its origin, if that is another stream
  Player *player;  // its origin, if that is a file
  VEC(Task *) readers;
  List subscribers, publishers, inlets, outlets;
  size_t watermark_subscribers;

  TimeRules time_rules;
  Reader *reader, *copy_reader, *lifter;
  const char *unanswered_source; // of what is being parsed, if its bad records go to the rejects
  Shacl *template, *source_template; // or NULL
  Repeats repeats;
  bool remembers; // `repeats` has been loaded
  Timekeeper keeper;
  bool is_led;     // its watermarks come from its origin, and not from `keeper`
  size_t failures; // of the log, when `repeats` and `keeper` last agreed with it

  Receipt totals; // since the node started, but for `accepted`
  int64_t rejected;
  Time reject_logged;
  Activity activity;
} Stream;

static inline const char *stream_name(const Stream *stream) { return stream->log->name; }
// A query's own copy of a remote input is named QUERY/N. Such streams have no URL of their own.
static inline bool stream_is_hidden(const Stream *stream) {
  return strchr(stream_name(stream), '/');
}

// stream.c. On success these take over `settings`, leaving them empty.
MUST_USE Stream *stream_create(Node *node, const char *name, Settings *settings, bool configured,
                               Error *err);
MUST_USE bool stream_redefine(Stream *stream, Settings *settings, bool configured, bool anew,
                              Error *err);
MUST_USE Stream *stream_open(Node *node, Log *log, Error *err);
MUST_USE bool stream_set_paused(Stream *stream, bool paused, Error *err);
// Only a mapping in the configuration may read the files beside it.
MUST_USE Mapping *stream_compile_mapping(const Stream *stream, Error *err);
// Refuses a stream that has another origin.
MUST_USE bool stream_check_pushed(const Stream *stream, Error *err);
void stream_free(Stream *stream);

// Follows the clock, and once a second applies retention.
void stream_tick(Stream *stream, Instant now, bool whole_second);
// Forgets what it knew of appends that the store has since failed to commit.
void stream_recover(Stream *stream);
// Where to read from to fill windows that are to be reported from `begin` on.
MUST_USE bool stream_find_fill(Stream *stream, Time begin, Fill fill, int64_t *position,
                               Error *err);

// intake.c

// Takes over `source`, and on failure leaves it as it was.
MUST_USE Parsed *stream_parse(Stream *stream, Format format, Buf *source, Error *err);

// The same for what came in an envelope from another node.
MUST_USE Parsed *stream_parse_copy(Stream *stream, Buf *source, Error *err);

typedef struct {
  Parsed *parsed;           // its reference is taken over
  Time until;               // to move the watermark past, or TIME_MIN
  const Envelope *envelope; // with the origin's watermarks, or NULL
  const char *progress, *key;
  uint64_t digest;    // of the request that has the key
  const char *source; // if there is nobody to answer: where it came from
  void (*done)(void *self, const Error *failure); // as for an Append
  void *self;
} Intake;

// Appends all of the elements or, with an error, none. `reply` gets the receipt as JSON, or for
// ERROR_NONCONFORMING the validation report.
MUST_USE bool stream_take(Stream *stream, const Intake *intake, Buf *reply, Error *err);
