# A bus operator's node. `wesp demo transit` runs this with a simulated fleet. Anyone sees the totals
# and the alerts. Each depot also sees what its own buses report: sign in with the token north-demo or south-demo.
title: The transit demo
boards: boards.yaml

graphs:
  fleet: {file: fleet.ttl}

streams:
  taps:    {title: Card taps,          mapping: events.rml.ttl, lateness: 1s, retain: 3h, shapes: tap.ttl}
  doors:   {title: Door cameras,       mapping: events.rml.ttl, lateness: 1s, retain: 3h}
  driving: {title: Speed and crossings, mapping: events.rml.ttl, lateness: 1s, retain: 3h}

  card-trips:   {title: Trips by card,         query: card-trips.rq,   start: start, retain: 3h}
  camera-trips: {title: Trips by camera,       query: camera-trips.rq, start: start, retain: 3h}
  matrix:       {title: Trips between stops,   query: matrix.rq,       start: start, retain: 3h}
  passengers:   {title: Passengers at each stop, query: passengers.rq, start: start, retain: 3h}
  alerts:
    title: Offences at zebra crossings
    rules: crossings.rules
    start: start
    retain: 3h
    # webhook: https://safety.example.org/alerts

users:
  anonymous:
    read: [matrix, passengers, alerts]
  north:
    token: north-demo
    read:
      matrix: all
      passengers: all
      alerts: all
      taps: &north >
        PREFIX : <http://example.org/transit/>
        ?event :bus ?bus GRAPH <fleet> { ?bus :depot :north }
      doors: *north
      driving: *north
  south:
    token: south-demo
    read:
      matrix: all
      passengers: all
      alerts: all
      taps: &south >
        PREFIX : <http://example.org/transit/>
        ?event :bus ?bus GRAPH <fleet> { ?bus :depot :south }
      doors: *south
      driving: *south
