core_sources += files(
  'build.c',
  'entailments.c',
  'lineage.c',
  'parse_expression.c',
  'parse_pattern.c',
  'parse_query.c',
  'parse_select.c',
  'parse_stream.c',
  'parse_triples.c',
  'parser.c',
  'query.c',
)
