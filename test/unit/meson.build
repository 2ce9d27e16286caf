cmocka = dependency('cmocka', required: false, disabler: true)

foreach name : ['json', 'numbers', 'repeats', 'watermark']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [core, cmocka],
                        build_by_default: false))
endforeach
