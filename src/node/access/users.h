#pragma once
// The users that a configuration lists, and what each is granted.

#include "node/access/row_rule.h"

#define ANONYMOUS "anonymous"
#define EVERYTHING "*"

typedef struct {
  const char *name;    // a stream's, "graphs/" and a graph's, or EVERYTHING
  const char *pattern; // that an element must match to be seen, or NULL
  RowRule *rule;       // compiled from it when first wanted
  size_t line;
} Grant;

typedef VEC(Grant) Grants;

typedef struct {
  unsigned char bytes[32];
} TokenDigest;

typedef struct {
  const char *name;
  TokenDigest token;
  bool has_token, is_admin;
  Grants reads, writes, queries;
  bool limits_queries; // to `queries`; otherwise it may query whatever it reads
  int64_t rate;        // requests a second, or 0 for any number
  Time busy_until;     // by the steady clock, if its requests had come at that rate
} User;

typedef VEC(User) Users;

TokenDigest token_digest(Str token);
// Takes a token, or "sha256:" and its digest in hexadecimal.
MUST_USE bool user_set_token(User *user, Str given, Error *err);
// NULL if there is none. The time that it takes does not depend on the token.
User *users_with_token(const Users *users, const TokenDigest *token);
User *users_named(const Users *users, const char *name);
// Counts a request. False if it is past the user's rate, which allows a second's worth at once.
bool user_spend(User *user, Time now);
void users_free(Users *users);
