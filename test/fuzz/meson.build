# tools/fuzz builds it with libFuzzer. Any other build gives a program that replays files.
has_libfuzzer = '-DFUZZING' in get_option('c_args')
fuzz_link_args = has_libfuzzer ? ['-fsanitize=fuzzer'] : []
foreach name : ['bus_retain', 'bus_send', 'commits_queue', 'jet_fetch', 'roster_deal', 'roster_find']
  fuzz_link_args += '-Wl,--wrap=' + name # see worker.c
endforeach
executable('fuzz',
  'agreement.c', 'batches.c', 'cluster.c', 'evaluate.c', 'graft.c', 'json.c', 'mappings.c',
  'protocol.c', 'queries.c', 'reading.c', 'rules.c', 'targets.c', 'time.c', 'turtle.c', 'worker.c',
  has_libfuzzer ? [] : 'replay.c',
  dependencies: core,
  link_args: fuzz_link_args,
  build_by_default: get_option('b_sanitize') != 'none',
)
