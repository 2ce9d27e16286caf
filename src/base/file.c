#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_label(const char *path) { return strcmp(path, "-") ? path : "standard input"; }

int file_open(const char *path, Error *err) {
  int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
  if (fd < 0) error_set(err, ERROR_SYSTEM, "cannot read %s: %s", file_label(path), strerror(errno));
  return fd;
}

bool file_read_some(gzFile file, const char *path, size_t size, Buf *out, Error *err) {
  out->len += gzfread(buf_reserve(out, size), 1, size, file);
  int code = Z_OK;
  const char *problem = gzerror(file, &code);
  if (code == Z_OK) return true;
  const char *colon = strstr(problem, ": "); // after zlib's own name for the file
  return fail(err, ERROR_SYSTEM, "cannot read %s: %s", file_label(path),
              colon ? colon + 2 : problem);
}

size_t file_stored_size(int fd) {
  struct stat status;
  return !fstat(fd, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
}

bool file_read(const char *path, size_t limit, Buf *out, Error *err) {
  int fd = file_open(path, err);
  if (fd < 0) return false;
  gzFile file = gzdopen(fd, "r");
  size_t least = file_stored_size(fd);
  bool ok = true;
  while (ok && !gzeof(file) && MAX(least, out->len) <= limit)
    ok = file_read_some(file, path, 64 * KIB, out, err);
  gzclose(file);
  return ok && (MAX(least, out->len) <= limit ||
                fail(err, ERROR_LIMIT, "%s is larger than the limit of %zu MiB", file_label(path),
                     limit / MIB));
}

bool file_write(int fd, Str bytes, Error *err) {
  while (bytes.len) {
    ssize_t done = write(fd, bytes.ptr, bytes.len);
    if (done >= 0)
      bytes = str_from(bytes, (size_t)done);
    else if (errno != EINTR)
      return fail(err, ERROR_SYSTEM, "cannot write: %s", strerror(errno));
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
  if (fd >= 0)
    unlink(path);
  else
    error_set(err, ERROR_SYSTEM, "cannot create a file in %s: %s", file_temporary_folder(),
              strerror(errno));
  free(path);
  return fd;
}

char *file_beside(const char *file, const char *path) {
  const char *slash = strrchr(file, '/');
  if (!slash || path[0] == '/') return mem_strdup(path);
  return mem_printf("%.*s/%s", (int)(slash - file), file, path);
}

void file_make_folders(const char *file) {
  char *path = mem_strdup(file);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  free(path);
}
