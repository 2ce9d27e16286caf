project('wesp', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'optimization=3', 'debug=true', 'b_lto=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DWESP_VERSION="@0@"'.format(meson.project_version()),
  '-fno-plt', '-Wshadow', '-Wconversion', '-Wno-sign-conversion', '-Wno-missing-field-initializers',
  language: 'c',
)

# Without it, GCC fetches for reading what is about to be written. Older processors ignore it.
add_project_arguments(cc.get_supported_arguments('-mprfchw'), language: 'c')

libraries = []
foreach name : ['m', 'http_parser', 'csv']
  libraries += cc.find_library(name)
endforeach
foreach name : [
  'threads', 'libuv', 'raptor2', 'jansson', 'sqlite3', 'liblz4', 'zlib', 'yaml-0.1',
  'libcurl', 'openssl', 'libmosquitto', 'libxxhash', 'liburiparser', 'libpcre2-8', 'libutf8proc',
  'geos', 'libnats',
]
  libraries += dependency(name, include_type: 'system')
endforeach

embedded_files = []
subdir('descriptors')
subdir('examples')
subdir('src')
wesp = executable('wesp', cli_sources, dependencies: core, install: true)
subdir('packaging')
subdir('test/unit')
subdir('test/fuzz')
subdir('test/install')
