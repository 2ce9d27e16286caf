embedded_files += files(
  'app.js',
  'board.js',
  'details.js',
  'dom.js',
  'editor.js',
  'explore.js',
  'format.js',
  'geometry.js',
  'http.js',
  'icon.svg',
  'index.html',
  'latest.js',
  'map.js',
  'matrix.js',
  'page.css',
  'pipeline.js',
  'rdf.js',
  'series.js',
  'stream.js',
  'subscription.js',
  'survey.js',
  'table.js',
  'views.css',
)

# Debian's packages of the libraries that the pages use.
javascript = '/usr/share/javascript'
embedded_files += files(
  javascript / 'chart.js/chart.min.js',
  javascript / 'leaflet/leaflet.min.js',
  javascript / 'leaflet/leaflet.css',
  javascript / 'codemirror/lib/codemirror.js',
  javascript / 'codemirror/lib/codemirror.css',
  javascript / 'codemirror/mode/sparql/sparql.js',
)
