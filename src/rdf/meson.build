core_sources += files(
  'dictionary.c',
  'element.c',
  'fingerprint.c',
  'graph.c',
  'index.c',
  'iri.c',
  'number.c',
  'repeats.c',
  'term.c',
  'time.c',
  'value.c',
  'watermark.c',
)
