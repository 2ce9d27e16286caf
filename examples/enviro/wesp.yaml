# The ten queries of the EnviroStream benchmark  over weather stations.
# `wesp demo enviro` runs this, with simulated stations feeding `weather`. Those report every five
# seconds, not every five minutes, so the programs' time points are brought closer to match.
title: The weather demo
boards: boards.yaml

streams:
  weather:
    title: Readings from four weather stations
    mapping: weather.rml.ttl
    lateness: 1s
    retain: 3h
  air:   {title: Particulate matter, rules: air.rules,   unit: 5s, start: start, retain: 3h}
  noise: {title: Noise pollution,    rules: noise.rules, unit: 5s, start: start, retain: 3h}
  heat:  {title: Heat and humidity,  rules: heat.rules,  unit: 5s, start: start, retain: 3h}
  rain:  {title: Rain,               rules: rain.rules,  unit: 5s, start: start, retain: 3h}
  wind:  {title: Wind force,         rules: wind.rules,  unit: 5s, start: start, retain: 3h}
