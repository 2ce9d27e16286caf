test('library', executable('test_library', 'test_library.c', include_directories: '../../src',
                           link_with: libwesp, dependencies: cmocka, build_by_default: false))
