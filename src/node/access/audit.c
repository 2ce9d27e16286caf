#include "node/access/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "node/node.h"
#include "rdf/iri.h"
#include "rdf/time.h"

// Anyone can be refused, and must not be able to fill the disk that way.
#define REFUSALS_A_SECOND 100
#define MAX_SIZE (64 * MIB)

static void append(const char *folder, Str line) {
  char *path = mem_printf("%s/audit.log", folder);
  char *spare = mem_printf("%s.1", path);
  Error err;
  file_make_folders(path); // a worker of a cluster has nothing else there
  int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0 || !file_write(fd, line, &err)) log_line("cannot write %s: %s", path, strerror(errno));
  if (fd >= 0 && lseek(fd, 0, SEEK_CUR) > (off_t)MAX_SIZE) rename(path, spare);
  if (fd >= 0) close(fd);
  free(spare);
  free(path);
}

void audit_note(const Caller *caller, const char *peer, const char *action, Str path,
                const Error *refusal) {
  Node *node = caller->node;
  Audit *audit = &node->audit;
  Time now = clock_wall();
  if (!node->config->has_users) return;
  if (audit->second != now / SECOND) *audit = (Audit){now / SECOND, 0, audit->unrecorded};
  if (refusal && ++audit->refusals > REFUSALS_A_SECOND) {
    audit->unrecorded++;
    return;
  }
  Buf text = {0};
  iri_encode(&text, str_shorten(path, 300), "/%");
  json_t *entry = json_pack("{ss ss ss* ss ss ss*}", "time", timestamp_text(now).text, "user",
                            caller->name, "peer", peer, "action", action, "path", buf_text(&text),
                            "refused", refusal ? refusal->message : NULL);
  if (audit->unrecorded)
    json_object_set_new(entry, "refusals_left_out", json_integer(audit->unrecorded));
  audit->unrecorded = 0;
  char *line = json_dumps(entry, JSON_COMPACT);
  text.len = 0;
  buf_printf(&text, "%s\n", line);
  append(node->config->data, buf_str(&text));
  free(line);
  json_decref(entry);
  buf_free(&text);
}
