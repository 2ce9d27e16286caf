INSERT INTO results
SELECT window_end, sensor, CAST(NULL AS INT), AVG(reading)
FROM TABLE(HOP(TABLE readings, DESCRIPTOR(stamp), INTERVAL '1' SECOND, INTERVAL '{seconds}' SECOND))
GROUP BY window_start, window_end, sensor;
