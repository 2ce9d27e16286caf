# The six plots of EnviroStream's web application, from what the rule programs report.
enviro:
  title: Weather
  note: What five rule programs conclude from four stations, as the readings arrive.
  panels:
    - {kind: series, title: PM10, note: mean over 10 min, unit: µg/m³, stream: air,
       where: {pollutant: PM10}, value: mean, by: station, min: 0, limit: 50, span: 90min}
    - {kind: series, title: PM2.5, note: mean over 10 min, unit: µg/m³, stream: air,
       where: {pollutant: PM2.5}, value: mean, by: station, min: 0, limit: 25, span: 90min}
    - {kind: series, title: Noise, note: readings over the limit in 1 h,
       stream: noise, value: noisyReadings, by: station, min: 0, absent: 0, span: 90min}
    - {kind: series, title: Humidex, note: current level, stream: heat, value: heatLevel,
       by: station, step: true, min: 0, max: 4, absent: 0, span: 90min}
    - {kind: series, title: Rain, note: total over 1 h, unit: mm, stream: rain,
       value: rainfall, by: station, min: 0, span: 90min}
    - {kind: series, title: Wind, note: Beaufort level over 10 min, stream: wind,
       value: beaufort, by: station, step: true, min: 0, limit: 7, span: 90min}
