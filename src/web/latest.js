// The rows that a table, a matrix or a map's layer shows: the latest for each key from a stream,
// or those of a query, or those of a query with what a stream last said of each.
import {field, isBlank, matches} from './rdf.js';

const MOST_ROWS = 5000; // from the stream; the ones that changed longest ago go first

export class Latest {
  #options; #changed;
  #fixed = new Map();
  #live = new Map();
  #reportTime = -Infinity;
  #unnamed = 0;

  /** `wants(row)` says whether a stream's row is of use, and `changed()` is told of each change. */
  constructor(options, wants, changed) {
    this.#options = options;
    this.#changed = changed;
    this.sink = {
      stream: options.stream,
      query: options.query,
      add: element => this.#add(element, wants),
      answer: rows => this.#answer(rows),
      tick: clock => this.#expire(clock),
      reset: () => this.#startReport(-Infinity),
    };
  }

  /** Undefined if the row lacks part of it. */
  #keyOf(row) {
    const terms = (this.#options.key ?? ['subject']).map(name => field(row, name));
    if (terms.includes(undefined)) return undefined;
    // A blank node is new in each element, whatever its label.
    return terms.some(isBlank) ? `_:${this.#unnamed++}` : terms.map(term => term.value).join('\n');
  }

  #answer(rows) {
    this.#fixed = new Map(rows.map((row, index) => [this.#keyOf(row) ?? index, row]));
    this.#changed();
  }

  #startReport(time) {
    this.#reportTime = time;
    this.#live.clear();
    this.#changed();
  }

  #add({time, rows}, wants) {
    if (this.#options.keep === 'report') {
      if (time < this.#reportTime) return;
      if (time > this.#reportTime) this.#startReport(time); // a large one is several elements
    }
    for (const row of rows) {
      const key = wants(row) && matches(row, this.#options.where) ? this.#keyOf(row) : undefined;
      if (key === undefined || this.#live.get(key)?.time > time) continue;
      this.#live.delete(key);
      this.#live.set(key, row);
      if (this.#live.size > MOST_ROWS) this.#live.delete(this.#live.keys().next().value);
      this.#changed();
    }
  }

  #expire(clock) {
    if (this.#options.expire == null) return;
    for (const [key, row] of this.#live) {
      if (row.time >= clock - this.#options.expire) continue;
      this.#live.delete(key);
      this.#changed();
    }
  }

  /** By key. Where both have a field, the stream's value is the one that is found. */
  get rows() {
    if (!this.#options.query) return this.#live;
    return new Map([...this.#fixed].map(([key, fixed]) => {
      const row = this.#live.get(key);
      return [key, row ? {...row, values: [...row.values, ...fixed.values]} : fixed];
    }));
  }
}
