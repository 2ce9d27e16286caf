#include "rdf/iri.h"

#include <unistd.h>
#include <uriparser/Uri.h>

bool iri_has_scheme(Str iri) {
  if (!iri.len || !is_letter(iri.ptr[0])) return false;
  for (size_t i = 1; i < iri.len; i++) {
    char c = iri.ptr[i];
    if (c == ':') return true;
    if (!is_alnum(c) && c != '+' && c != '-' && c != '.') return false;
  }
  return false;
}

size_t iri_clean_size(Str text) {
  return text.len ? (size_t)(scan_until(text.ptr, str_end(text), iri_forbids) - text.ptr) : 0;
}

bool iri_is_clean(Str iri) { return iri_clean_size(iri) == iri.len; }

// uriparser reads URIs, not IRIs. Other bytes pass through it as "~" and two hexadecimal digits.
static Str to_ascii(Arena *arena, Str iri) {
  char *text = arena_alloc(arena, iri.len * 3 + 1);
  size_t len = 0;
  for (size_t i = 0; i < iri.len; i++) {
    uint8_t c = (uint8_t)iri.ptr[i];
    bool plain = is_alnum(c) || is_one_of(c, "-._:/?#[]@!$&'()*+,;=");
    text[len++] = (char)(plain ? c : '~');
    if (plain) continue;
    text[len++] = "0123456789ABCDEF"[c >> 4];
    text[len++] = "0123456789ABCDEF"[c & 15];
  }
  return (Str){text, len};
}

static Str unescape(Arena *arena, Str text, char mark) {
  char *out = arena_alloc(arena, text.len + 1);
  size_t len = 0;
  for (size_t i = 0; i < text.len; i++) {
    bool escaped = text.ptr[i] == mark && i + 2 < text.len && hex_value(text.ptr[i + 1]) >= 0 &&
                   hex_value(text.ptr[i + 2]) >= 0;
    out[len++] = (char)(escaped ? hex_value(text.ptr[i + 1]) * 16 + hex_value(text.ptr[i + 2])
                                : text.ptr[i]);
    if (escaped) i += 2;
  }
  out[len] = '\0';
  return (Str){out, len};
}

static bool parse(Arena *arena, UriUriA *uri, Str iri) {
  Str ascii = to_ascii(arena, iri);
  return uriParseSingleUriExA(uri, ascii.ptr, str_end(ascii), NULL) == URI_SUCCESS;
}

static inline Bytes16 is_delimiter(Bytes16 c) { return (c == '?') | (c == '#'); }

static inline Bytes16 needs_care(Bytes16 c) {
  UnsignedBytes16 u = (UnsignedBytes16)c;
  return ~(((u | 0x20) - 'a' < 26) | (u - '/' < 11) | (c == '-') | (c == '_') | (c == '#'));
}

static bool has_dot_segment(Str iri) {
  for (const char *dot; (dot = memchr(iri.ptr + 1, '.', iri.len - 1));) {
    if (dot[-1] == '/') return true;
    iri = str_between(dot, str_end(iri));
  }
  return false;
}

// Whether the reference is a path that follows a folder as it is, with no dot segment in either.
static bool only_appends(Str base, Str reference) {
  return reference.len && is_alnum(reference.ptr[0]) && str_end(base)[-1] == '/' &&
         scan_until(reference.ptr, str_end(reference), needs_care) == str_end(reference) &&
         scan_until(base.ptr, str_end(base), is_delimiter) == str_end(base) &&
         !has_dot_segment(base);
}

NOINLINE static Str resolve(Arena *arena, Str base, Str reference) {
  UriUriA base_uri = {0};
  UriUriA relative = {0};
  UriUriA resolved = {0};
  int len = 0;
  Str result = reference;
  if (parse(arena, &base_uri, base) && parse(arena, &relative, reference) &&
      uriAddBaseUriA(&resolved, &relative, &base_uri) == URI_SUCCESS &&
      uriToStringCharsRequiredA(&resolved, &len) == URI_SUCCESS) {
    char *text = arena_alloc(arena, (size_t)len + 1);
    if (uriToStringA(text, &resolved, len + 1, NULL) == URI_SUCCESS)
      result = unescape(arena, str_of(text), '~');
  }
  uriFreeUriMembersA(&resolved);
  uriFreeUriMembersA(&relative);
  uriFreeUriMembersA(&base_uri);
  return result;
}

Str iri_resolve(Arena *arena, Str base, Str reference) {
  if (!base.len) return reference;
  if (only_appends(base, reference)) return arena_concat(arena, base, reference);
  return iri_has_scheme(reference) ? reference : resolve(arena, base, reference);
}

void iri_encode(Buf *out, Str text, const char *keep) {
  for (size_t i = 0; i < text.len; i++) {
    uint8_t c = (uint8_t)text.ptr[i];
    if (is_alnum(c) || is_one_of(c, "-._~") || is_one_of(c, keep))
      buf_add_char(out, (char)c);
    else
      buf_printf(out, "%%%02X", c);
  }
}

Str iri_decode(Arena *arena, Str text) { return unescape(arena, text, '%'); }

Str iri_of_file(Arena *arena, const char *path) {
  static const char kept[] = "/!$&'()*+,;=@";
  char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
  Buf encoded = {0};
  iri_encode(&encoded, str_of(folder), kept);
  if (folder && strcmp(folder, "/") != 0) buf_add_char(&encoded, '/');
  iri_encode(&encoded, str_of(path), kept);
  Str iri = iri_resolve(arena, STR("file:///"), arena_str(arena, buf_str(&encoded)));
  buf_free(&encoded);
  free(folder);
  return iri;
}

Str iri_to_file(Arena *arena, Str iri) {
  static const char *const starts[] = {"file://localhost/", "file:///", "file:/"};
  for (size_t i = 0; i < COUNT_OF(starts); i++) {
    if (!str_starts(iri, str_of(starts[i]))) continue;
    Str rest = str_from(iri, strlen(starts[i]) - 1);
    return iri_decode(arena, str_cut(&rest, '#'));
  }
  return STR_NONE;
}
