air:
  title: Air quality
  note: Twelve sensors, their means by district, and an alert when one passes the limit.
  panels:
    - {kind: series, title: PM10, note: mean over 30 s, unit: µg/m³,
       stream: districts, value: meanPM10, by: subject, limit: 35, span: 5min}
    - kind: map
      title: Districts
      layers:
        # The query gives each district its outline, and the stream its colour.
        - query: |
            PREFIX geo: <http://www.opengis.net/ont/geosparql#>
            SELECT ?subject ?outline { ?subject geo:asWKT ?outline }
          stream: districts
          colour: meanPM10
          label: subject
          min: 15
          max: 45
    - {kind: table, title: Alerts, note: the latest for each district, stream: alerts,
       key: district, columns: [time, label]}
