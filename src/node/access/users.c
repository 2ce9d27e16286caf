#include "node/access/users.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

TokenDigest token_digest(Str token) {
  TokenDigest digest;
  SHA256((const unsigned char *)token.ptr, token.len, digest.bytes);
  return digest;
}

bool user_set_token(User *user, Str given, Error *err) {
  user->has_token = true;
  user->token = token_digest(given);
  size_t size = 0;
  return !str_starts(given, STR("sha256:")) ||
         (OPENSSL_hexstr2buf_ex(user->token.bytes, sizeof user->token, &size,
                                given.ptr + strlen("sha256:"), '\0') &&
          size == sizeof user->token) ||
         fail(err, ERROR_INVALID, "expected 64 hexadecimal digits after 'sha256:'");
}

User *users_with_token(const Users *users, const TokenDigest *token) {
  User *found = NULL;
  VEC_EACH(user, users)
    if (!CRYPTO_memcmp(&user->token, token, sizeof *token) && user->has_token) found = user;
  return found;
}

User *users_named(const Users *users, const char *name) {
  VEC_EACH(user, users)
    if (!strcmp(user->name, name)) return user;
  return NULL;
}

bool user_spend(User *user, Time now) {
  if (!user->rate) return true;
  Time until = MAX(user->busy_until, now) + SECOND / user->rate;
  if (until > now + SECOND) return false;
  user->busy_until = until;
  return true;
}

void users_free(Users *users) {
  VEC_EACH(user, users)
    VEC_EACH(grant, &user->reads) row_rule_free(grant->rule);
}
