// The store of a node that stands alone: one SQLite database.
#pragma once

#include "store/backend.h"
#include "store/sql.h"

#define DATABASE_FORMAT 2
#define BATCH_IS_INTACT                                                                            \
  "sum = checksum(log, position, count, watermark, live_since, arrival, latest, bytes, "           \
  "text_size, stamps)"

typedef struct {
  Store store;
  int lock_file;
  Sql reader;
  // Whoever reads an element or a small page is likely to ask for the next.
  Batch *last_read;
  int64_t last_log;

  uv_mutex_t writing; // guards `writer`
  Sql writer;
  Buf compressed;
  int64_t commits, changes; // in all, and the rows that this connection had changed by the last
  int witness;              // a file with the first

  bool has_litter; // deleted logs' rows remain
  Time swept;
} Database;

static inline Database *database_of(Store *store) { return (Database *)store; }
static inline Sql *reader_of(const Log *log) { return &database_of(log->store)->reader; }

// integrity.c
// Opens a connection that has the SQL function checksum(), of any values.
MUST_USE bool integrity_connect(Sql *sql, const char *path, Error *err);
// Checks all that is small enough, and keeps its sums from then on.
MUST_USE bool integrity_start(Database *database, const char *folder, Error *err);
MUST_USE bool integrity_commit(Database *database, Error *err);

// write.c. A transaction is made at once, on the calling thread.
Sql *transaction_begin(Store *store);
MUST_USE bool transaction_end(Store *store, Error *err);
void database_commit(Store *store, Writes *group);
void database_retain(Log *log, Retention retention);

// read.c

Batch *database_read(Log *log, int64_t position, Error *err);
bool database_search(Log *log, SearchKey key, Time value, int64_t *position, Time *mark,
                     Error *err);
bool database_recall(Log *log, Repeats *repeats, Error *err);
bool database_find_reply(Log *log, const char *key, char **reply, Error *err);

// graphs.c
bool database_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, Error *err);
bool database_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err);
bool database_write_graph(Store *store, const char *name, Str text, Error *err);
bool database_forget_graph(Store *store, const GraphVersion *version, Error *err);
