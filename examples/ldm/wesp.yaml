# A roadside node's Local Dynamic Map. `wesp demo ldm` runs this with a simulated T-junction. At a
# real one, give each input a source such as from: "mqtt://127.0.0.1:1883/vanetza/out/cam".
title: The intersection demo
boards: boards.yaml
ontology: ../../vocab/ldm.ttl

graphs:
  town: {file: town.ttl}

streams:
  cam:       {title: Vehicles,                 mapping: cam.rml.ttl,      lateness: 200ms, retain: 10min}
  phases:    {title: Signal phases,            mapping: spat.rml.ttl,     lateness: 1s,    retain: 10min}
  forecasts: {title: The signals' next phases, mapping: forecast.rml.ttl, forecast: true,  retain: 10min}
  maps:      {title: Lanes,                    mapping: map.rml.ttl,      replaces_graphs: true, retain: 10min}
  hazards:   {title: Hazard warnings,          mapping: denm.rml.ttl,     retain: 10min}

  topology:  {title: Links and faults in the map, rules: topology.rules, retain: 10min}
  signals:   {title: Each lane's signal,          query: signals.rq,     retain: 10min, start: start}
  straight:  {title: Fast and straight,           query: straight.rq,    retain: 10min, start: start}
  emergency: {title: Emergency vehicles coming,   query: emergency.rq,   retain: 10min, start: start}
  wrong-way: {title: Wrong-way drivers,           query: wrong-way.rq,   retain: 10min, start: start}
  red-light: {title: About to run a red light,    query: red-light.rq,   retain: 10min}
