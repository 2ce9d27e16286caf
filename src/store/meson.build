core_sources += files(
  'batch.c',
  'commit.c',
  'graphs.c',
  'log.c',
  'read.c',
  'sorter.c',
  'sql.c',
  'store.c',
)
