// Files that the build puts into the binary; meson.build lists them.
#pragma once

#include "base/str.h"

typedef struct {
  const char *path; // from the top of the source tree, or else system/NAME; NULL ends the table
  Str content;      // followed by a NUL
} EmbeddedFile;

extern const EmbeddedFile embedded_files[];

static inline Str embedded_file(const char *path) {
  const EmbeddedFile *file = embedded_files;
  while (file->path && strcmp(file->path, path) != 0) file++;
  return file->content;
}
