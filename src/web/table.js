// Rows as a table.
import {h, setChildren} from './dom.js';
import {byName, formatNumber, shorten} from './format.js';
import {Latest} from './latest.js';
import {field, isBlank, labelOf, localPart, numberOf} from './rdf.js';

const MOST_ROWS = 100;
const MOST_COLUMNS = 12;

const isNumber = term => !Number.isNaN(numberOf(term));

/** Every field that some rows have. */
export function columnsOf(rows) {
  const columns = new Set(rows.some(row => !isBlank(row.subject)) ? ['subject'] : []);
  for (const row of rows.slice(0, MOST_ROWS))
    for (const [predicate] of row.values) columns.add(predicate);
  return [...columns];
}

function cell(row, column, isNumeric) {
  const all = row.values.filter(([predicate]) => predicate === column).map(([, term]) => term);
  const terms = all.length ? all.slice(0, 10) : [field(row, column)].filter(Boolean);
  return h(isNumeric ? 'td.number' : 'td',
           {title: terms.map(term => shorten(term.value, 1000)).join('\n')},
           terms.map(labelOf).join(', '), all.length > terms.length && ', …');
}

/** A box that scrolls, also by keyboard, and keeps its place when it is filled again. */
export const tableBox = label =>
  h('div.scroll', {tabindex: 0, role: 'region', 'aria-label': label});

export function fillTable(box, rows, allColumns) {
  const columns = allColumns.slice(0, MOST_COLUMNS);
  const shown = rows.slice(0, MOST_ROWS);
  const numeric = columns.map(column =>
    shown.map(row => field(row, column)).filter(Boolean).every(isNumber));
  const rest = [[rows.length - MOST_ROWS, 'rows'], [allColumns.length - MOST_COLUMNS, 'columns']]
    .filter(([count]) => count > 0).map(([count, what]) => `${formatNumber(count)} more ${what}`);
  box.classList.toggle('empty', !rows.length);
  if (!rows.length) return setChildren(box);
  box.replaceChildren(h('table',
    rest.length > 0 && h('caption', `and ${rest.join(' and ')}`),
    h('thead', h('tr', columns.map((column, i) =>
      h(numeric[i] ? 'th.number' : 'th', {scope: 'col', title: column}, localPart(column))))),
    h('tbody', shown.map(row => h('tr', columns.map((each, i) => cell(row, each, numeric[i])))))));
}

/** The latest values for each key, sorted by the first column; newest first if that is time. */
export class TablePanel {
  stale = true;
  #columns; #latest;

  constructor(options) {
    this.#columns = options.columns;
    const own = options.columns.filter(name => name !== 'time' && name !== 'subject');
    const wants = row => !own.length || own.some(name => field(row, name));
    this.#latest = new Latest(options, wants, () => { this.stale = true; });
    this.sinks = [this.#latest.sink];
    this.view = tableBox(options.title);
  }

  draw() {
    const [first] = this.#columns;
    const rows = [...this.#latest.rows.values()];
    rows.sort(first === 'time' ? (a, b) => b.time - a.time
      : (a, b) => byName(field(a, first)?.value ?? '', field(b, first)?.value ?? ''));
    fillTable(this.view, rows, this.#columns);
  }
}
