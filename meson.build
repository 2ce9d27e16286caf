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

libraries = []
foreach name : ['m', 'http_parser', 'wslay', 'csv']
  libraries += cc.find_library(name)
endforeach
foreach name : [
  'threads', 'libuv', 'serd-0', 'raptor2', 'jansson', 'sqlite3', 'liblz4', 'zlib', 'yaml-0.1',
  'libcurl', 'openssl', 'libmosquitto', 'libxxhash', 'liburiparser', 'libpcre2-8', 'libutf8proc',
]
  libraries += dependency(name, include_type: 'system')
endforeach

embedded = custom_target('embedded.c',
  input: files(
    'descriptors/context.jsonld', 'descriptors/service.jsonld', 'src/store/schema.sql',
    'src/mapping/suggestion.ttl',
    'examples/air/wesp.yaml', 'examples/air/sensors.ttl', 
    'examples/air/districts.rq', 'examples/air/alerts.rq',
    'examples/enviro/wesp.yaml', 'examples/enviro/weather.rml.ttl', 'examples/enviro/air.rules',
    'examples/enviro/noise.rules', 'examples/enviro/heat.rules', 'examples/enviro/rain.rules',
    'examples/enviro/wind.rules',
  ),
  output: 'embedded.c',
  command: [find_program('tools/embed.py'), '@OUTPUT@', meson.project_source_root(), '@INPUT@'],
)

subdir('src')
wesp = executable('wesp', cli_sources, dependencies: core, install: true)
subdir('packaging')
subdir('test/unit')
subdir('test/install')
