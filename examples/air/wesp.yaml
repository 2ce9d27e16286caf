# Air quality in a small town. `wesp demo` runs this, with simulated sensors feeding `readings`.
title: The air-quality demo
boards: boards.yaml

graphs:
  sensors: {file: sensors.ttl}

streams:
  readings:
    title: PM10 readings from twelve sensors
    lateness: 1s
    retain: 1h
  districts:
    title: Mean PM10 in each district over the last 30 s
    query: districts.rq
    start: start
    retain: 1h
  alerts:
    title: Districts whose mean has just passed 35 µg/m³
    query: alerts.rq
    start: start
    retain: 1h
