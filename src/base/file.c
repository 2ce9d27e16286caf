#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *file_label(const char *path) { return strcmp(path, "-") ? path : "standard input"; }

bool file_read(const char *path, size_t limit, Buf *out, Error *err) {
  int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
  ssize_t got = fd < 0 ? -1 : 1;
  while (got > 0 && out->len <= limit) {
    got = read(fd, buf_reserve(out, 64 * KIB), 64 * KIB);
    if (got > 0) out->len += (size_t)got;
  }
  int cause = errno;
  if (fd >= 0) close(fd);
  if (got < 0) return fail(err, ERROR_SYSTEM, "cannot read %s: %s", file_label(path), strerror(cause));
  if (got > 0) return fail(err, ERROR_LIMIT, "%s is larger than the limit of %zu MiB", file_label(path), limit / MIB);
  return true;
}

bool file_write(int fd, Str bytes, Error *err) {
  while (bytes.len) {
    ssize_t done = write(fd, bytes.ptr, bytes.len);
    if (done >= 0) bytes = str_from(bytes, (size_t)done);
    else if (errno != EINTR) return fail(err, ERROR_SYSTEM, "cannot write: %s", strerror(errno));
  }
  return true;
}

const char *file_temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

int file_temporary(Error *err) {
  char *path = mem_printf("%s/wesp-XXXXXX", file_temporary_folder());
  int fd = mkostemp(path, O_CLOEXEC);
  if (fd >= 0) unlink(path);
  else error_set(err, ERROR_SYSTEM, "cannot create a file in %s: %s", file_temporary_folder(), strerror(errno));
  free(path);
  return fd;
}

char *file_beside(const char *file, const char *path) {
  const char *slash = strrchr(file, '/');
  if (!slash || path[0] == '/') return mem_strdup(path);
  return mem_printf("%.*s/%s", (int)(slash - file), file, path);
}
