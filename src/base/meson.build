core_sources += files(
  'arena.c',
  'buf.c',
  'clock.c',
  'error.c',
  'file.c',
  'hash.c',
  'log.c',
  'map.c',
  'memory.c',
  'random.c',
  'str.c',
  'utf8.c',
)
