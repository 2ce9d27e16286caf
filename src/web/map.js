// Geometries on a map, in layers. There are no tiles, so it needs no other server.
import {h, setChildren, swatch, themeColour} from './dom.js';
import {byName, formatNumber, palette, rampColour} from './format.js';
import {geometryTerm, readGeometry} from './geometry.js';
import {Latest} from './latest.js';
import {field, labelOf, localPart, numberOf} from './rdf.js';

const MOST_KEYS = 12; // in a layer's legend
const MOST_LABELS = 40; // that are always shown; with more, each is shown under the pointer

/** Returns how to colour the rows, and the legend that says so. */
function colouring(options, rows, colourOf, plain) {
  const {colour, colours = {}} = options;
  const terms = colour ? rows.map(row => field(row, colour)).filter(Boolean) : [];
  const numbers = terms.map(numberOf).filter(Number.isFinite);
  const title = colour && h('li', h('b', localPart(colour)));
  if (numbers.length && !options.colours) {
    const {min = numbers.reduce((a, b) => Math.min(a, b)),
           max = numbers.reduce((a, b) => Math.max(a, b))} = options;
    const ramp = [0, 1, 2].map(stop => rampColour(stop, 0, 2)).join();
    return {
      of(row) {
        const number = numberOf(field(row, colour));
        return Number.isNaN(number) ? plain : rampColour(number, min, max);
      },
      legend: [title, h('li', formatNumber(min),
                        h('span.ramp', {style: {background: `linear-gradient(90deg,${ramp})`}}),
                        formatNumber(max))],
    };
  }
  const named = name => Object.hasOwn(colours, name) ? colours[name] : colourOf(name);
  const names = [...new Set(terms.map(labelOf))].sort(byName).slice(0, MOST_KEYS);
  return {
    of: row => colour && field(row, colour) ? named(labelOf(field(row, colour))) : plain,
    legend: names.length ? [title, names.map(name => h('li', swatch(named(name)), name))] : [],
  };
}

const describe = row => h('dl.facts', h('dt', 'subject'), h('dd', labelOf(row.subject)),
  row.values.filter(([, term]) => term !== geometryTerm(row)).slice(0, 12)
    .map(([predicate, term]) => [h('dt', localPart(predicate)), h('dd', labelOf(term))]));

class Layer {
  stale = true;
  legend = [];
  #options;
  #features = new Map(); // by key: {text, shape, row, colour, label, permanent}
  #colourOf = palette();

  constructor(options, changed) {
    this.#options = options;
    const wants = row => options.mark || this.#geometryOf(row) ||
      (options.query && field(row, options.colour ?? options.label ?? 'subject'));
    this.latest = new Latest(options, wants, () => {
      this.stale = true;
      changed();
    });
  }

  #geometryOf(row) {
    return this.#options.geometry ? field(row, this.#options.geometry) : geometryTerm(row);
  }

  get shapes() { return [...this.#features.values()].map(each => each.shape).filter(Boolean); }

  get isMarks() { return Boolean(this.#options.mark); }

  /** A mark has the place of what has its key in a layer below. */
  #placeOf(key, row, below) {
    if (!this.isMarks) return this.#geometryOf(row)?.value;
    return below.map(layer => layer.#features.get(key)?.text).find(Boolean);
  }

  /** Moves a point, and makes anything else anew. */
  #place(feature, text, map, renderer) {
    const geometry = readGeometry(text);
    feature.text = text;
    if (geometry?.type === 'Point' && feature.shape?.setLatLng) {
      feature.shape.setLatLng([geometry.coordinates[1], geometry.coordinates[0]]);
      return;
    }
    feature.shape?.remove();
    feature.shape = feature.colour = feature.label = null;
    if (!geometry) return;
    const dot = (_, place) => L.circleMarker(place, {renderer, radius: this.isMarks ? 11 : 5});
    const isArea = geometry.type.endsWith('Polygon');
    feature.shape = L.GeoJSON.geometryToLayer(geometry, {renderer, pointToLayer: dot});
    feature.shape.setStyle({weight: geometry.type.endsWith('LineString') ? 3 : 1.5,
                            fillOpacity: isArea ? 0.45 : 0.9});
    if (this.isMarks) feature.shape.setStyle({weight: 3, fill: false});
    // Leaflet would take a string for markup, so it is only ever given elements.
    feature.shape.bindPopup(() => describe(feature.row)).addTo(map);
  }

  /** Returns whether it has added a shape. */
  draw(map, renderer, below) {
    const rows = new Map([...this.latest.rows]
      .filter(([key, row]) => this.#placeOf(key, row, below) != null));
    const plain = this.isMarks ? 'bad' : this.#options.query ? 'quiet' : 'link';
    const colours = colouring(this.#options, [...rows.values()], this.#colourOf, themeColour(plain));
    let hasAdded = false;
    for (const [key, feature] of this.#features) {
      if (rows.has(key)) continue;
      feature.shape?.remove();
      this.#features.delete(key);
    }
    for (const [key, row] of rows) {
      const feature = this.#features.get(key) ?? {};
      const before = feature.shape;
      this.#features.set(key, Object.assign(feature, {row}));
      const text = this.#placeOf(key, row, below);
      if (text !== feature.text) this.#place(feature, text, map, renderer);
      if (!feature.shape) continue;
      hasAdded ||= feature.shape !== before;
      const colour = colours.of(row);
      if (colour !== feature.colour) feature.shape.setStyle({color: feature.colour = colour});
    }
    const unread = this.#features.size - this.shapes.length;
    this.legend = [colours.legend, unread > 0 && h('li', `${unread} cannot be drawn`)];
    this.stale = false;
    return hasAdded;
  }

  /** Comes after the map is fitted, since Leaflet finds a shape's centre from its pixels. */
  label() {
    const {label: name, mark} = this.#options;
    if (!name && !mark) return;
    const permanent = this.#features.size <= MOST_LABELS;
    for (const feature of this.#features.values()) {
      const label = name ? labelOf(field(feature.row, name)) : mark;
      if (!feature.shape || (label === feature.label && permanent === feature.permanent)) continue;
      Object.assign(feature, {label, permanent});
      const direction = feature.shape.setLatLng ? 'top' : 'center';
      feature.shape.unbindTooltip();
      const offset = [0, mark ? -12 : 0]; // clear of the ring
      if (label) feature.shape.bindTooltip(h('span', label), {permanent, direction, offset});
    }
  }
}

export class MapPanel {
  stale = true;
  #layers; #map; #fitted; #signal;
  #renderer = L.canvas({tolerance: 4});
  #isSteered = false; // once it is, the view is the user's
  #box = h('div.map', {role: 'group'});
  #legend = h('ul.legend');

  constructor({title, layers}, {signal}) {
    this.#signal = signal;
    this.#layers = layers.map(options => new Layer(options, () => { this.stale = true; }));
    this.sinks = this.#layers.map(layer => layer.latest.sink);
    this.#box.setAttribute('aria-label', `${title}: a map, moved with the arrow keys`);
    for (const event of ['pointerdown', 'keydown'])
      this.#box.addEventListener(event, () => { this.#isSteered = true; }, true);
    this.view = h('div', this.#box, this.#legend);
  }

  #makeMap() {
    this.#map = L.map(this.#box, {attributionControl: false, scrollWheelZoom: false, zoomSnap: 0,
                                  zoomAnimation: false, fadeAnimation: false, trackResize: false,
                                  maxZoom: 22});
    this.#map.setView([0, 0], 1);
    L.control.scale({imperial: false}).addTo(this.#map);
    const observer = new ResizeObserver(() => {
      this.#map.invalidateSize();
      this.#fitted = null;
      this.stale = true;
    });
    observer.observe(this.#box);
    this.#signal.addEventListener('abort', () => {
      observer.disconnect();
      // Removing the shapes asks for a redraw, which must find the canvas still there.
      requestAnimationFrame(() => {
        this.#map.eachLayer(layer => layer !== this.#renderer && layer.remove());
        requestAnimationFrame(() => this.#map.remove());
      });
    });
  }

  #fit(shapes) {
    const bounds = L.latLngBounds([]);
    for (const shape of shapes) bounds.extend(shape.getBounds?.() ?? shape.getLatLng());
    if (this.#isSteered || !bounds.isValid() || this.#fitted?.contains(bounds)) return;
    this.#fitted = bounds.pad(0.08);
    this.#map.fitBounds(this.#fitted, {animate: false, maxZoom: 19});
  }

  draw() {
    if (!this.#map) this.#makeMap();
    let isCovered = false; // by a shape that was added to a lower layer
    for (const [index, layer] of this.#layers.entries()) {
      const hasAdded = (layer.stale || layer.isMarks) &&
        layer.draw(this.#map, this.#renderer, this.#layers.slice(0, index));
      if (isCovered) layer.shapes.forEach(shape => shape.bringToFront());
      isCovered ||= hasAdded;
    }
    const shapes = this.#layers.flatMap(layer => layer.isMarks ? [] : layer.shapes);
    this.#fit(shapes);
    for (const layer of this.#layers) layer.label();
    setChildren(this.#legend, this.#layers.map(layer => layer.legend),
                h('li', `${formatNumber(shapes.length)} on the map`));
  }
}
