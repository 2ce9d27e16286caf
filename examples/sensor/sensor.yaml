# Plain JSON from an MQTT topic becomes a described, validated RDF stream.
streams:
  climate:
    title: Temperatures
    from: mqtt://127.0.0.1:1883/sensors/#
    mapping: climate.rml.ttl
    shapes: observation.ttl
