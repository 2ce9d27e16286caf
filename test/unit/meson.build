cmocka = dependency('cmocka', required: false, disabler: true)

foreach name : ['batches', 'json', 'numbers', 'repeats', 'watermark']
  sources = ['test_@0@.c'.format(name)] + (name == 'json' ? ['../fuzz/agreement.c'] : [])
  test(name, executable('test_' + name, sources, dependencies: [core, cmocka],
                        build_by_default: false))
endforeach
