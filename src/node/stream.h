// A stream: a log, its settings, and its sense of time.
#pragma once

#include "mapping/mapping.h"
#include "node/config/settings.h"
#include "node/intake/batching.h"
#include "node/protocol.h"
#include "shacl/shacl.h"
#include "store/store.h"
#include "syntax/reader.h"

typedef struct Node Node;
typedef struct Task Task;
typedef struct Mirror Mirror;
typedef struct Player Player;
typedef struct Forwarder Forwarder;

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

// A worker that writes through this one, and the number of its next offer.
typedef struct {
  int64_t worker, next;
} Sender;

// What a worker of a cluster has to do with a stream.
typedef struct {
  bool is_own;           // it has been acting as the log's holder
  int64_t holder, round; // who it last saw holding it, and since which round of the roster
  VEC(Sender) senders;
  char *trouble; // with the origin, as the holder tells it; or NULL
} Duty;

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

  int64_t revision; // of the log's definition, that `settings` are from
  Duty duty;
  Forwarder *forwarder; // or NULL

  TimeRules time_rules;
  Reader *reader, *copy_reader, *lifter;
  VEC(struct Preparer *) preparers; // that are idle
  uint64_t adoption;                // tells its settings from any others that the node has had
  const char *unanswered_source;    // of what is being parsed, if its bad records go to the rejects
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

// stream.c
MUST_USE Stream *stream_create(Node *node, const char *name, const Settings *settings,
                               bool configured, Error *err);
// On success it takes over `settings`, leaving them empty.
MUST_USE bool stream_redefine(Stream *stream, Settings *settings, bool configured, bool anew,
                              Error *err);
MUST_USE Stream *stream_open(Node *node, Log *log, Error *err);
// Takes the definition that another worker has given its log.
MUST_USE bool stream_reopen(Stream *stream, Error *err);
// Forgets all that it knew beyond its log.
void stream_start_afresh(Stream *stream);
// Whether a hidden stream was made for the query that `owner` now has.
bool stream_is_copy_for(const Stream *copy, const Stream *owner);
// Why its source or its file gives nothing, or NULL.
const char *stream_origin_trouble(const Stream *stream);
MUST_USE bool stream_set_paused(Stream *stream, bool paused, Error *err);
// Only a mapping in the configuration may read the files beside it.
MUST_USE Mapping *stream_compile_mapping(const Stream *stream, Error *err);
// It borrows from the stream.
Batching stream_batching(const Stream *stream);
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

// parse.c

// Takes over `source`, and on failure leaves it as it was.
MUST_USE Parsed *stream_parse(Stream *stream, Format format, Buf *source, Error *err);

// The same for what came in an envelope from another node.
MUST_USE Parsed *stream_parse_copy(Stream *stream, Buf *source, Error *err);

// intake.c

// A request's elements, if all have names and times, as they are stored unless some are repeats.
typedef struct {
  size_t count;
  Stamp *stamps;
  Batches batches;
} Readied;

typedef struct {
  Parsed *parsed;           // its reference is taken over
  Time until;               // to move the watermark past, or TIME_MIN
  const Envelope *envelope; // with the origin's watermarks, or NULL
  const char *progress, *key;
  uint64_t digest;    // of the request that has the key
  const char *source; // if there is nobody to answer: where it came from
  void (*done)(void *self, const Error *failure); // as for an Append
  void *self;
  const Readied *readied; // or NULL
  Batches *staged;        // in place of `parsed`: what another worker has stored,
  int64_t sender;         // and which
  bool is_run; // of messages that are each in time order, and count as requests of their own
} Intake;

// Appends all of the elements or, with an error, none. `reply` gets the receipt as JSON, or for
// ERROR_NONCONFORMING the validation report. If there is a callback, it must last until then.
MUST_USE bool stream_take(Stream *stream, const Intake *intake, Buf *reply, Error *err);
// The same for staged batches. The receipt is added to `note`, which is committed for the sender.
MUST_USE bool stream_take_staged(Stream *stream, const Intake *intake, Buf *note, Error *err);
// Appends nothing but the progress, and calls back in its turn.
void stream_pass(Stream *stream, const Intake *intake);
// Counts an element as late, and as having missed a window, if it is so behind this watermark.
void receipt_judge(Receipt *receipt, const Stream *stream, Time time, Time watermark);
// As JSON. `next` is the position after the elements that it counts.
void receipt_write(Buf *out, const Receipt *receipt, int64_t next);
