// What can be shown of a stream with no set-up: charts of its numbers, a map, and its latest rows.
import {card, h, keepDrawn} from './dom.js';
import {palette} from './format.js';
import {geometryTerm} from './geometry.js';
import {MapPanel} from './map.js';
import {field, isBlank, labelOf, localPart, numberOf} from './rdf.js';
import {SeriesPanel} from './series.js';
import {columnsOf, fillTable, tableBox} from './table.js';

const MOST_CHARTS = 12;
const LATEST_ROWS = 40;
const SOURCE = /(sensor|station|device|vehicle)(id)?$|observedBy$/i;
const RESULT = /(hasSimpleResult|numericValue|hasValue)$/;

const sourceOf = row =>
  row.values.find(([predicate, term]) => SOURCE.test(predicate) && !isBlank(term))?.[1];

/** The values that tell a row from the others, where its subject does not. */
const traitsOf = row => row.values
  .filter(([predicate, term]) => !/(#type|observedProperty)$/.test(predicate) && !isBlank(term) &&
                                 (term.isResource || (!term.datatype && term.value.length <= 24)))
  .slice(0, 3).map(([, term]) => labelOf(term)).join(' · ');

class LatestRows {
  stale = true;
  view = tableBox('The latest elements');
  #rows = [];

  add(elements) {
    const rows = elements.slice(-LATEST_ROWS).reverse()
      .flatMap(element => element.rows.slice(0, LATEST_ROWS));
    this.#rows = [...rows, ...this.#rows].slice(0, LATEST_ROWS);
    this.stale = true;
  }

  draw() {
    // Held still while text in it is selected, so that it can be copied.
    const selection = getSelection();
    this.stale = !selection.isCollapsed && this.view.contains(selection.anchorNode);
    if (!this.stale) fillTable(this.view, this.#rows, ['time', ...columnsOf(this.#rows)]);
  }
}

export class Explorer {
  #shared; #map;
  #charts = new Map();
  #table = new LatestRows();
  #grid = h('div.panels');
  #subjects = new Set(); // of rows with numbers, until one comes again
  #subjectsRecur = false;

  constructor(signal) {
    this.#shared = {signal, colourOf: palette()};
    this.view = h('div.stack', this.#grid,
      card({title: 'Latest elements', note: 'a row for each subject'}, this.#table.view));
    keepDrawn(signal, () => [this.#table, this.#map, ...this.#charts.values()].filter(Boolean));
  }

  add(elements) {
    this.#table.add(elements);
    if (!this.#subjectsRecur) this.#watchSubjects(elements);
    for (const element of elements) {
      for (const row of element.rows) this.#plot(row);
      this.#locate(element);
    }
  }

  // A subject that comes again is a thing with a line of its own. One that does not is an event.
  #watchSubjects(elements) {
    if (this.#subjects.size > 20000) this.#subjects.clear();
    for (const row of elements.flatMap(element => element.rows)) {
      if (isBlank(row.subject) || sourceOf(row)) continue;
      if (row.values.every(([, term]) => Number.isNaN(numberOf(term)))) continue;
      this.#subjectsRecur ||= this.#subjects.has(row.subject.value);
      this.#subjects.add(row.subject.value);
    }
    if (this.#subjectsRecur) for (const chart of this.#charts.values()) chart.sinks[0].reset();
  }

  #lineOf(row) {
    if (this.#subjectsRecur && !isBlank(row.subject) && !sourceOf(row)) return labelOf(row.subject);
    return (!isBlank(row.subject) && labelOf(sourceOf(row))) || traitsOf(row) || 'value';
  }

  #plot(row) {
    let line;
    for (const [predicate, term] of row.values) {
      const number = numberOf(term);
      if (Number.isNaN(number) || SOURCE.test(predicate)) continue;
      const title = (RESULT.test(predicate) && labelOf(field(row, 'observedProperty'))) ||
                    localPart(predicate);
      this.#chart(title)?.plot(line ??= this.#lineOf(row), row.time, number);
    }
  }

  #chart(title) {
    if (!this.#charts.has(title) && this.#charts.size < MOST_CHARTS) {
      this.#charts.set(title, new SeriesPanel({title}, this.#shared));
      this.#grid.append(card({title}, this.#charts.get(title).view));
    }
    return this.#charts.get(title);
  }

  #locate(element) {
    const located = element.rows.filter(geometryTerm);
    if (!located.length) return;
    if (!this.#map) {
      this.#map = new MapPanel({title: 'Geometries', layers: [{}]}, this.#shared);
      const note = 'the latest place of each subject';
      this.#grid.prepend(card({title: 'Map', note}, this.#map.view));
    }
    const rows = located.map(row => ({...row, subject: sourceOf(row) ?? row.subject}));
    this.#map.sinks[0].add({time: element.time, rows});
  }
}
