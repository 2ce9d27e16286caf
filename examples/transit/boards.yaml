transit:
  title: Where passengers go
  note: Sign in with the token north-demo or south-demo to see one depot's buses.
  panels:
    - {kind: matrix, title: Trips between stops, note: in the last five minutes, stream: matrix,
       from: origin, to: destination, value: trips, keep: report}
    - {kind: series, title: Boardings, note: in the last minute, stream: passengers, value: "on", by: stop, span: 5min}
    - {kind: table, title: Offences at zebra crossings, note: the latest for each bus, stream: alerts,
       key: bus, columns: [time, bus, offence]}
