#pragma once
// Who is asking, and what they may do. Rights are looked up each time, so a reload takes effect at
// once. Every element that leaves a node for a user, or enters a user's query, comes through
// caller_read.

#include "node/access/users.h"
#include "node/stream.h"

// It is a value, and outlasts the configuration that it came from.
typedef struct {
  Node *node;
  char name[MAX_NAME + 1];
  TokenDigest token;
  enum { CALLER_ANONYMOUS, CALLER_BEARER, CALLER_OWNER, CALLER_NODE } kind;
} Caller;

// `token` is absent if none was given. A node without users ignores it.
MUST_USE bool caller_authenticate(Caller *caller, Node *node, Str token, Error *err);
// The one whose rights a stream's query has: its owner, or else the node itself.
Caller caller_behind(const Stream *stream);
// NULL if the node has no users, or none that is this caller.
User *caller_user(const Caller *caller);
bool caller_is_admin(const Caller *caller);
bool caller_owns(const Caller *caller, const Stream *stream);

typedef enum { RIGHT_READ, RIGHT_READ_ALL, RIGHT_QUERY, RIGHT_WRITE } Right;

// The stream or the graph need not exist.
bool caller_may(const Caller *caller, Right right, const char *stream);
bool caller_may_use_graph(const Caller *caller, Right right, const char *graph);
// Sets the error for something that it may not do, and is false.
bool caller_refuse(const Caller *caller, const char *deed, const char *name, Error *err);

// As log_read, but an element that the caller may not see is an empty line.
MUST_USE Batch *caller_read(const Caller *caller, const Stream *stream, int64_t position,
                            Error *err);
// As stream_find_fill, counting only the elements that the caller sees.
MUST_USE bool caller_find_fill(const Caller *caller, Stream *stream, Time begin, Fill fill,
                               int64_t *position, Error *err);
