#include "cli/output.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELD_IN_MEMORY MIB
// The kernel stores whole blocks of this size with much less work.
#define SPOOL_BLOCK (256 * KIB)
#define RESERVED_TOGETHER ((off_t)(8 * MIB))

static bool print(Str text, Error *err) {
  if (file_write(STDOUT_FILENO, text, err)) return true;
  if (errno == EPIPE) _exit(EXIT_SUCCESS);
  return false;
}

// A file that nothing else appends to can be written at once, and cut back if need be.
static bool can_take_back(off_t *start) {
  struct stat out;
  struct stat errors;
  *start = lseek(STDOUT_FILENO, 0, SEEK_CUR);
  return !fstat(STDOUT_FILENO, &out) && S_ISREG(out.st_mode) && out.st_size == *start &&
         !(fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) && !fstat(STDERR_FILENO, &errors) &&
         errors.st_ino != out.st_ino;
}

// A file system does much less for each block if it has set many aside. It need not be able to.
static bool write_spool(Output *output, Str text, Error *err) {
  output->spooled += (off_t)text.len;
  if (output->spooled > output->reserved && output->spooled > RESERVED_TOGETHER) {
    output->reserved = output->spooled + RESERVED_TOGETHER;
    fallocate(output->spool, FALLOC_FL_KEEP_SIZE, lseek(output->spool, 0, SEEK_CUR),
              (off_t)text.len + RESERVED_TOGETHER);
  }
  return file_write(output->spool, text, err);
}

void output_drain(void *self) {
  Output *output = self;
  Error err;
  if (output_flush(output, &err)) return;
  output->failure = err;
  output->text.len = 0;
}

bool output_flush(Output *output, Error *err) {
  if (output->failure.code) {
    *err = output->failure;
    return false;
  }
  if (output->holds && output->text.len < (output->has_spool ? SPOOL_BLOCK : HELD_IN_MEMORY))
    return true;
  if (output->holds && !output->has_spool) {
    output->spool = can_take_back(&output->start) ? STDOUT_FILENO : file_temporary(err);
    output->has_spool = output->spool >= 0;
    if (!output->has_spool) return false;
  }
  Str text = buf_str(&output->text);
  if (output->holds) text.len -= text.len % SPOOL_BLOCK;
  bool ok = output->holds ? write_spool(output, text, err) : print(text, err);
  buf_drop(&output->text, text.len);
  return ok;
}

static bool print_spool(int spool, Error *err) {
  off_t at = 0;
  // Whatever stops the kernel's copying, the loop below ends the job or meets the error.
  while (sendfile(STDOUT_FILENO, spool, &at, GIB) > 0) continue;
  for (char block[64 * KIB];;) {
    ssize_t got = pread(spool, block, sizeof block, at);
    if (got <= 0)
      return !got || fail(err, ERROR_SYSTEM, "cannot read a temporary file: %s", strerror(errno));
    if (!print((Str){block, (size_t)got}, err)) return false;
    at += got;
  }
}

bool output_release(Output *output, Error *err) {
  bool is_direct = output->has_spool && output->spool == STDOUT_FILENO;
  bool ok = (!output->has_spool || is_direct || print_spool(output->spool, err)) &&
            print(buf_str(&output->text), err);
  if (is_direct) {
    // Of what is cut back, that leaves only the room that was set aside.
    output->start = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    output->has_spool = output->reserved > 0;
  }

  output_discard(output);
  return ok;
}

void output_discard(Output *output) {
  if (output->has_spool && output->spool != STDOUT_FILENO)
    close(output->spool);
  else if (output->has_spool && !ftruncate(STDOUT_FILENO, output->start))
    lseek(STDOUT_FILENO, output->start, SEEK_SET);
  output->has_spool = false;
  output->spooled = output->reserved = 0;

  buf_free(&output->text);
}

bool output_is_terminal(void) { return isatty(STDOUT_FILENO); }
