SET 'parallelism.default' = '{parallelism}';
-- A sensor has about one reading a second, so aggregating first where it is read only adds work.
SET 'table.optimizer.agg-phase-strategy' = 'ONE_PHASE';

-- Windows in Flink hold their start and not their end, so a millisecond is taken off.
CREATE TABLE readings (
  id BIGINT, millis BIGINT, sensor INT, reading DOUBLE,
  stamp AS TO_TIMESTAMP_LTZ(millis - 1, 3),
  WATERMARK FOR stamp AS stamp - INTERVAL '0.001' SECOND
) WITH ('connector' = 'filesystem', 'path' = '{rows}', 'format' = '{syntax}');

CREATE TABLE rooms (sensor INT, room INT)
WITH ('connector' = 'filesystem', 'path' = '{rooms}', 'format' = 'csv');

CREATE TABLE results (closed TIMESTAMP(3), sensor INT, room INT, reading DOUBLE)
WITH ('connector' = 'filesystem', 'path' = '{results}', 'format' = 'csv');
