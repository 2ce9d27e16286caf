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

javascript = '/usr/share/javascript'
dashboard = files(
  'src/web/index.html', 'src/web/icon.svg', 'src/web/page.css', 'src/web/views.css',
  'src/web/app.js', 'src/web/board.js', 'src/web/details.js', 'src/web/dom.js',
  'src/web/editor.js', 'src/web/explore.js', 'src/web/format.js', 'src/web/geometry.js',
  'src/web/http.js', 'src/web/latest.js', 'src/web/map.js', 'src/web/matrix.js',
  'src/web/pipeline.js', 'src/web/rdf.js', 'src/web/series.js', 'src/web/stream.js',
  'src/web/subscription.js', 'src/web/survey.js', 'src/web/table.js',
  javascript / 'chart.js/chart.min.js',
  javascript / 'leaflet/leaflet.min.js', javascript / 'leaflet/leaflet.css',
  javascript / 'codemirror/lib/codemirror.js', javascript / 'codemirror/lib/codemirror.css',
  javascript / 'codemirror/mode/sparql/sparql.js',
)

embedded = custom_target('embedded.c',
  input: dashboard + files(
    'descriptors/context.jsonld', 'descriptors/service.jsonld', 'src/store/sqlite/schema.sql',
    'src/mapping/suggestion.ttl',
    'examples/air/boards.yaml', 'examples/enviro/boards.yaml',
    'examples/air/wesp.yaml', 'examples/air/sensors.ttl',
    'examples/air/districts.rq', 'examples/air/alerts.rq',
    'examples/enviro/wesp.yaml', 'examples/enviro/weather.rml.ttl', 'examples/enviro/air.rules',
    'examples/enviro/noise.rules', 'examples/enviro/heat.rules', 'examples/enviro/rain.rules',
    'examples/enviro/wind.rules',
    'examples/ldm/cam.rml.ttl', 'examples/ldm/denm.rml.ttl', 'examples/ldm/emergency.rq',
    'examples/ldm/forecast.rml.ttl', 'examples/ldm/map.rml.ttl', 'examples/ldm/red-light.rq',
    'examples/ldm/signals.rq', 'examples/ldm/spat.rml.ttl', 'examples/ldm/straight.rq',
    'examples/ldm/topology.rules', 'examples/ldm/wesp.yaml', 'examples/ldm/wrong-way.rq',
    'examples/ldm/town.ttl', 'examples/ldm/boards.yaml', 'vocab/ldm.ttl',
    'examples/transit/boards.yaml', 'examples/transit/camera-trips.rq',
    'examples/transit/card-trips.rq', 'examples/transit/crossings.rules',
    'examples/transit/events.rml.ttl', 'examples/transit/fleet.ttl', 'examples/transit/matrix.rq',
    'examples/transit/passengers.rq', 'examples/transit/tap.ttl', 'examples/transit/wesp.yaml',
  ),
  output: 'embedded.c',
  command: [find_program('tools/embed.py'), '@OUTPUT@', meson.project_source_root(), '@INPUT@'],
)

subdir('src')
wesp = executable('wesp', cli_sources, dependencies: core, install: true)
subdir('packaging')
subdir('test/unit')
subdir('test/fuzz')
subdir('test/install')
