core_sources += files(
  'allowance.c',
  'cells.c',
  'jsonpath.c',
  'lift.c',
  'lineage.c',
  'mapping.c',
  'records.c',
  'respell.c',
  'rml/term_maps.c',
  'rml/triples_maps.c',
  'rml/vocabulary.c',
  'suggest.c',
  'table.c',
  'terms.c',
  'triples.c',
)
embedded_files += files('suggestion.ttl')
