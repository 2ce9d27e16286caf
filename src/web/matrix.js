// How much goes from each place to each other, as a shaded table.
import {h, setChildren} from './dom.js';
import {byName, formatNumber} from './format.js';
import {Latest} from './latest.js';
import {field, labelOf, numberOf} from './rdf.js';
import {tableBox} from './table.js';

const MOST_PLACES = 30; // on each side; those with the largest totals are shown

function busiest(cells, side) {
  const totals = new Map();
  for (const cell of cells) {
    const total = totals.get(cell[side].value) ?? {term: cell[side], amount: 0};
    total.amount += cell.amount;
    totals.set(cell[side].value, total);
  }
  const terms = [...totals.values()].sort((a, b) => b.amount - a.amount).slice(0, MOST_PLACES)
    .map(total => total.term).sort((a, b) => byName(labelOf(a), labelOf(b)));
  return {terms, isCut: totals.size > MOST_PLACES};
}

export class MatrixPanel {
  stale = true;
  #options; #latest;

  constructor(options) {
    const {from, to, value} = this.#options = options;
    // With a value, a cell has the latest. Without, it counts its rows.
    this.#latest = new Latest({...options, key: value ? [from, to] : undefined},
                              row => field(row, from) && field(row, to),
                              () => { this.stale = true; });
    this.sinks = [this.#latest.sink];
    this.view = tableBox(options.title);
    this.view.classList.add('matrix');
  }

  #cells() {
    const cells = new Map();
    for (const row of this.#latest.rows.values()) {
      const [from, to] = [field(row, this.#options.from), field(row, this.#options.to)];
      const amount = this.#options.value ? numberOf(field(row, this.#options.value)) : 1;
      if (!from || !to || Number.isNaN(amount)) continue;
      const key = `${from.value}\n${to.value}`;
      cells.set(key, {from, to, amount: amount + (cells.get(key)?.amount ?? 0)});
    }
    return cells;
  }

  draw() {
    const cells = this.#cells();
    this.view.classList.toggle('empty', !cells.size);
    if (!cells.size) return setChildren(this.view);
    const all = [...cells.values()];
    const [origins, destinations] = [busiest(all, 'from'), busiest(all, 'to')];
    const most = all.reduce((max, cell) => Math.max(max, cell.amount), 0) || 1;
    const cell = (from, to) => {
      const amount = cells.get(`${from.value}\n${to.value}`)?.amount;
      if (amount === undefined) return h('td');
      const shown = formatNumber(amount);
      const title = `${labelOf(from)} → ${labelOf(to)}: ${shown} ${this.#options.unit ?? ''}`;
      const background = `rgb(59 130 246 / ${0.06 + 0.64 * amount / most})`;
      return h('td', {title, style: {background}}, shown);
    };
    this.view.replaceChildren(h('table',
      (origins.isCut || destinations.isCut) && h('caption', `the busiest ${MOST_PLACES} a side`),
      h('thead', h('tr', h('th', 'from ↓ to →'),
                   destinations.terms.map(to => h('th', {scope: 'col'}, labelOf(to))))),
      h('tbody', origins.terms.map(from => h('tr', h('th', {scope: 'row'}, labelOf(from)),
                                             destinations.terms.map(to => cell(from, to)))))));
  }
}
