core_sources += files(
  'cells.c',
  'jsonpath.c',
  'lift.c',
  'lineage.c',
  'records.c',
  'rml.c',
  'suggest.c',
  'table.c',
  'terms.c',
  'triples.c',
)
