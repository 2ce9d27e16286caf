core_sources += files(
  'batch.c',
  'commit.c',
  'cursors.c',
  'graphs.c',
  'log.c',
  'read.c',
  'sorter.c',
  'sql.c',
  'store.c',
)
