# tools/fuzz builds it with libFuzzer. Any other build gives a program that replays files.
has_libfuzzer = '-DFUZZING' in get_option('c_args')
executable('fuzz',
  'agreement.c', 'batches.c', 'evaluate.c', 'graft.c', 'json.c', 'mappings.c', 'protocol.c',
  'queries.c', 'reading.c', 'rules.c', 'targets.c', 'time.c', 'turtle.c',
  has_libfuzzer ? [] : 'replay.c',
  dependencies: core,
  link_args: has_libfuzzer ? '-fsanitize=fuzzer' : [],
  build_by_default: get_option('b_sanitize') != 'none',
)
