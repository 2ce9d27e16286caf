transit:
  title: Where passengers go
  note: Totals and alerts are public. The tokens north-demo and south-demo also open one depot's own streams.
  panels:
    - {kind: matrix, title: Trips between stops, note: in the last five minutes, stream: matrix,
       from: origin, to: destination, value: trips, keep: report, wide: true}
    - {kind: series, title: Boardings, note: in the last minute, stream: passengers, value: "on", by: stop, span: 5min}
    - {kind: table, title: Offences at zebra crossings, note: the latest for each bus, stream: alerts,
       key: bus, columns: [time, bus, offence]}
