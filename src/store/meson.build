core_sources += files(
  'batch.c',
  'commit.c',
  'cursors.c',
  'log.c',
  'read.c',
  'sorter.c',
  'sql.c',
  'store.c',
  'sqlite/database.c',
  'sqlite/graphs.c',
  'sqlite/read.c',
  'sqlite/write.c',
)
