INSERT INTO results
SELECT window_end, r.sensor, room, reading
FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(stamp), INTERVAL '{seconds}' SECOND)) AS r
JOIN rooms ON rooms.sensor = r.sensor
WHERE reading > 90;
