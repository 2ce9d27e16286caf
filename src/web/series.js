// A chart of numbers over time, with a line for each name.
import {h, setChildren, swatch, themeColour} from './dom.js';
import {byName, DAY, formatNumber, formatTick, formatTime} from './format.js';
import {field, labelOf, matches, numberOf} from './rdf.js';

const MOST_LINES = 12;
const MOST_POINTS = 3000; // of a line, before it is thinned
const STEPS = [1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200]
  .map(seconds => seconds * 1000);

/** Keeps the ends, and the lowest and highest point of each stretch of time, so spikes survive. */
function thin(points, stretches) {
  if (points.length <= 2 * stretches) return points;
  const width = (points.at(-1).x - points[0].x) / stretches || 1;
  const kept = [points[0]];
  for (let i = 1; i < points.length - 1;) {
    const stretch = Math.floor(points[i].x / width);
    let [low, high] = [i, i];
    for (; i < points.length - 1 && Math.floor(points[i].x / width) === stretch; i++) {
      if (points[i].y < points[low].y) low = i;
      if (points[i].y > points[high].y) high = i;
    }
    kept.push(points[Math.min(low, high)]);
    if (low !== high) kept.push(points[Math.max(low, high)]);
  }
  kept.push(points.at(-1));
  return kept;
}

const inOrder = points => points.sort((a, b) => a.x - b.x);

/** Puts ticks at round local times. */
function placeTicks(axis) {
  const least = (axis.max - axis.min) / Math.max(2, axis.chart.width / 90);
  const step = STEPS.find(each => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const zone = new Date(axis.min).getTimezoneOffset() * 60e3;
  axis.tickStep = step;
  axis.ticks = [];
  const first = Math.ceil((axis.min - zone) / step) * step + zone;
  for (let value = first; value <= axis.max; value += step) axis.ticks.push({value});
}

const limitLine = limit => ({
  id: 'limit',
  afterDatasetsDraw({ctx, chartArea, scales}) {
    const y = scales.y.getPixelForValue(limit);
    if (!(y >= chartArea.top && y <= chartArea.bottom)) return;
    ctx.save();
    const label = [`limit ${formatNumber(limit)}`, chartArea.left + 4, y - 5];
    Object.assign(ctx, {font: '11px system-ui, sans-serif', lineWidth: 4, lineJoin: 'round',
                        strokeStyle: themeColour('card'), fillStyle: themeColour('bad')});
    ctx.strokeText(...label);
    ctx.fillText(...label);
    Object.assign(ctx, {lineWidth: 1, strokeStyle: ctx.fillStyle});
    ctx.setLineDash([4, 4]);
    ctx.beginPath();
    ctx.moveTo(chartArea.left, y);
    ctx.lineTo(chartArea.right, y);
    ctx.stroke();
    ctx.restore();
  },
});

function makeChart(canvas, {limit, min, max, step}) {
  const grid = {color: () => themeColour('line'), drawBorder: false, tickLength: 4};
  const color = () => themeColour('quiet');
  return new Chart(canvas, {
    type: 'line',
    data: {datasets: []},
    plugins: limit == null ? [] : [limitLine(limit)],
    options: {
      animation: false, parsing: false, maintainAspectRatio: false,
      interaction: {mode: 'nearest', intersect: false},
      elements: {line: {borderWidth: 1.6, stepped: Boolean(step), borderJoinStyle: 'round'}},
      plugins: {
        legend: {display: false},
        tooltip: {callbacks: {title: ([item]) => formatTime(item?.parsed.x)}},
      },
      scales: {
        x: {type: 'linear', grid: {...grid, drawOnChartArea: false}, afterBuildTicks: placeTicks,
            ticks: {color, maxRotation: 0,
                    callback(time) { return formatTick(time, this.tickStep); }}},
        y: {grid, suggestedMin: min, suggestedMax: max ?? limit,
            ticks: {color, maxTicksLimit: 5, precision: step ? 0 : undefined}},
      },
    },
  });
}

export class SeriesPanel {
  stale = true;
  #options; #colourOf; #chart;
  #lines = new Map();
  #hasMore = false;
  #canvas = h('canvas', {role: 'img'});
  #legend = h('ul.legend');

  constructor(options, {signal, colourOf}) {
    this.#options = options;
    this.#colourOf = colourOf;
    this.#canvas.setAttribute('aria-label', `${options.title} over time; the latest values follow`);
    this.view = h('div', h('div.plot', this.#canvas), this.#legend);
    this.sinks = [{stream: options.stream, add: element => this.#add(element),
                   reset: () => this.#reset()}];
    signal.addEventListener('abort', () => this.#chart?.destroy());
  }

  #reset() {
    this.#lines.clear();
    this.#hasMore = false;
    this.stale = true;
  }

  #add({time, rows}) {
    const {value, by = [], where, absent} = this.#options;
    const seen = new Set();
    for (const row of rows) {
      const number = numberOf(field(row, value));
      if (Number.isNaN(number) || !matches(row, where)) continue;
      const name = by.map(each => labelOf(field(row, each))).join(' · ') || value;
      seen.add(name);
      this.plot(name, time, number);
    }
    if (absent == null) return;
    for (const name of this.#lines.keys()) if (!seen.has(name)) this.plot(name, time, absent);
  }

  /** Makes room, if a line has been silent for a minute and for ten of its usual intervals. */
  #dropEndedLine(now) {
    for (const [name, points] of this.#lines) {
      const interval = (points.at(-1).x - points[0].x) / (points.length - 1) || DAY;
      if (now - points.at(-1).x > Math.max(60e3, 10 * interval)) return this.#lines.delete(name);
    }
    return false;
  }

  plot(name, x, y) {
    if (!this.#lines.has(name)) {
      if (this.#lines.size === MOST_LINES && !this.#dropEndedLine(x)) {
        this.#hasMore = true;
        return;
      }
      this.#lines.set(name, []);
    }
    const points = this.#lines.get(name);
    points.push({x, y});
    if (points.length > MOST_POINTS) this.#lines.set(name, thin(inOrder(points), MOST_POINTS / 4));
    this.stale = true;
  }

  /** Drops what is older than the span, and returns the times that are left. */
  #trim() {
    const end = Math.max(...[...this.#lines.values()].map(points => inOrder(points).at(-1).x));
    const cutoff = end - (this.#options.span ?? Infinity);
    let start = end - 1000;
    for (const [name, points] of this.#lines) {
      const first = points.findIndex(point => point.x >= cutoff);
      if (first < 0) this.#lines.delete(name);
      else start = Math.min(start, points[first].x);
      points.splice(0, first);
    }
    return {min: start, max: end};
  }

  draw() {
    this.view.classList.toggle('empty', !this.#lines.size);
    if (!this.#lines.size) return setChildren(this.#legend);
    this.#chart ??= makeChart(this.#canvas, this.#options);
    Object.assign(this.#chart.options.scales.x, this.#trim());
    const lines = [...this.#lines].sort(([a], [b]) => byName(a, b));
    this.#chart.data.datasets = lines.map(([label, points], index) =>
      Object.assign(this.#chart.data.datasets[index] ?? {}, {
        label, data: [...thin(points, 150)], pointRadius: points.length < 20 ? 2 : 0,
        borderColor: this.#colourOf(label), backgroundColor: this.#colourOf(label),
      }));
    this.#chart.update();
    setChildren(this.#legend,
      lines.map(([name, points]) =>
        h('li', swatch(this.#colourOf(name)), name, ' ', h('b', formatNumber(points.at(-1).y)))),
      this.#hasMore && h('li', `no more than ${MOST_LINES} are drawn`));
  }
}
