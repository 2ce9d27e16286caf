junction:
  title: The junction
  note: Thirteen lanes and three signal groups. Grey lanes lead away, and speeds are in m/s. Those who need watching are ringed.
  panels:
    - kind: map
      title: Lanes, signals and vehicles
      wide: true
      layers:
        - query: "SELECT ?subject ?line { ?subject a <urn:wesp:ldm:Road> ; <urn:wesp:ldm:hasLocation> ?line }"
        - query: "SELECT ?subject ?area { ?subject a <urn:wesp:ldm:LaneOut> ; <urn:wesp:ldm:hasLocation> ?area }"
        - {stream: signals, key: lane, geometry: area, colour: state,
           colours: {Go: "#2e9e5b", Stop: "#d64545", Caution: "#e0a100"}}
        - {stream: cam, key: of, geometry: position, colour: speed, min: 0, max: 15, expire: 1s}
        - {stream: red-light, key: vehicle, mark: red light, expire: 5s}
        - {stream: wrong-way, key: vehicle, mark: wrong way, expire: 5s}
        - {stream: emergency, key: vehicle, mark: emergency, expire: 5s}
    - {kind: table, title: About to run a red light, stream: red-light, key: vehicle, expire: 1min,
       columns: [time, vehicle, lane]}
    - {kind: table, title: Wrong-way drivers, stream: wrong-way, key: vehicle, expire: 1min,
       columns: [time, vehicle, lane]}
    - {kind: table, title: Emergency vehicles, stream: emergency, key: vehicle, expire: 1min,
       columns: [time, vehicle]}
