-- Format 2. Times are microseconds since the Unix epoch. A `sum` is the checksum of the row's other
-- columns, which integrity.c keeps.

CREATE TABLE logs (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  name        TEXT UNIQUE,      -- NULL once deleted, until its batches have been removed
  definition  TEXT NOT NULL,
  incarnation TEXT NOT NULL,
  first       INTEGER NOT NULL DEFAULT 0,
  next        INTEGER NOT NULL DEFAULT 0,
  watermark   INTEGER NOT NULL,
  live_since  INTEGER NOT NULL,
  latest      INTEGER NOT NULL,
  arrival     INTEGER NOT NULL,
  bytes       INTEGER NOT NULL DEFAULT 0,
  progress    TEXT,
  sum         INTEGER
);

-- `arrival` and `latest` never fall as `position` rises, so both can be searched by position.
CREATE TABLE batches (
  log        INTEGER NOT NULL,
  position   INTEGER NOT NULL,
  count      INTEGER NOT NULL,
  watermark  INTEGER NOT NULL,  -- that these elements arrived behind
  live_since INTEGER NOT NULL,
  arrival    INTEGER NOT NULL,
  latest     INTEGER NOT NULL,
  bytes      INTEGER NOT NULL,  -- what the row counts towards its log's size
  text_size  INTEGER NOT NULL,
  sum        INTEGER NOT NULL,  -- leaves out the text, which goes before the rest
  text_sum   INTEGER NOT NULL,
  stamps     BLOB NOT NULL,     -- a little-endian timestamp and fingerprint for each element
  text       BLOB,              -- an LZ4 block of JSON-LD lines; NULL once retention has passed it
  UNIQUE (log, position)
);

CREATE TABLE requests (
  log     INTEGER NOT NULL,
  key     TEXT NOT NULL,
  arrival INTEGER NOT NULL,
  reply   TEXT NOT NULL,
  sum     INTEGER NOT NULL,
  UNIQUE (log, key)
);
CREATE INDEX requests_by_arrival ON requests (arrival);

CREATE TABLE graphs (
  name  TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER NOT NULL,
  sum   INTEGER,
  text  BLOB NOT NULL,          -- N-Triples
  UNIQUE (name, since)
);

-- 'commits', 'epoch', and a log's habits as 'disorder/ID' and 'delay/ID'. One that is absent is 0.
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL, sum INTEGER);

-- How far the node has sent a log to a broker or a webhook.
CREATE TABLE cursors (
  log      INTEGER NOT NULL,
  name     TEXT NOT NULL,
  detail   TEXT NOT NULL,
  position INTEGER NOT NULL,
  sum      INTEGER,
  UNIQUE (log, name)
);
