#pragma once

#include "base/buf.h"
#include "base/error.h"

#include <zlib.h>

// Opens a file, or standard input for "-"; -1 on failure.
MUST_USE int file_open(const char *path, Error *err);
// Appends up to `size` bytes, and none only at the end.
MUST_USE bool file_read_some(gzFile file, const char *path, size_t size, Buf *out, Error *err);
// Appends a whole file, gunzipped if need be, refusing more than `limit` bytes.
MUST_USE bool file_read(const char *path, size_t limit, Buf *out, Error *err);
MUST_USE bool file_write(int fd, Str bytes, Error *err);
// A file with no name, under $TMPDIR, that vanishes when it is closed; -1 on failure.
MUST_USE int file_temporary(Error *err);
const char *file_temporary_folder(void);
// `path` as seen from the folder that holds `file`. The caller frees it.
MUST_USE char *file_beside(const char *file, const char *path);
// Makes the folders that lead to a file, for the owner alone. Opening it tells whether that worked.
void file_make_folders(const char *file);
// What messages call a path.
const char *file_label(const char *path);
// How many bytes it has as it is stored, or 0 if it is no regular file.
size_t file_stored_size(int fd);
