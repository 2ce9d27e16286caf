// A WeSP sink: reads a descriptor, fetches recent history, and follows a channel from there.
import {sleep} from './dom.js';
import {counted} from './format.js';
import {channelUrl, getJson, parseJson, Problem, request} from './http.js';
import {listOf, readElement} from './rdf.js';

const HISTORY = {elements: 4000, bytes: 3e6};
// What is read in a second. Past it the channel is closed for a moment and opened again near the
// stream's end, so neither the page nor the network carries what could not be shown.
const BUDGET = {elements: 3000, bytes: 3e6};
const SAMPLE = 500; // elements before the end, where reading goes on after such a pause
const SLICE = 500; // elements of history to a task

const decoder = new TextDecoder();
const linesOf = text => text.split('\n').filter(Boolean);

function endpoint(descriptor, protocol) {
  const url = listOf(descriptor['dcat:distribution'])
    .find(each => each['wesp:protocol'] === protocol)?.['dcat:accessURL'];
  return url?.['@id'] ?? url;
}

/**
 * Runs until the signal aborts. The listener has `elements(list)`, `reset()` for a stream that was
 * made anew, and `status({state, text, problem})`.
 */
export class Subscription {
  #url; #signal; #listener; #incarnation; #position;
  #elementSize = 1;
  #skipped = 0;
  #skippedAt = -Infinity;
  #spent = {since: -Infinity};
  #failures = 0;
  #latest = {time: -Infinity, arrival: 0};

  constructor(url, signal, listener) {
    this.#url = url;
    this.#signal = signal;
    this.#listener = listener;
    this.#run();
  }

  /** The stream's own time: its latest timestamp, and however long ago that arrived. */
  get clock() { return this.#latest.time + Math.max(0, Date.now() - this.#latest.arrival); }

  async #run() {
    while (!this.#signal.aborted) {
      try {
        const descriptor = await getJson(this.#url);
        if (descriptor['node:incarnation']) await this.#findPlace(descriptor);
        if (!this.#signal.aborted) await this.#follow(descriptor);
        await sleep(700);
      } catch (problem) {
        const text = problem.isRefusal ? 'not allowed' : 'reconnecting';
        this.#listener.status({state: 'bad', text, problem});
        await sleep(Math.min(5000, 250 * 2 ** this.#failures++));
      }
    }
  }

  #affordable(elements, bytes) {
    return Math.max(1, Math.min(elements, Math.floor(bytes / this.#elementSize)));
  }

  async #findPlace(descriptor) {
    const {'node:incarnation': incarnation, 'node:first': first, 'node:next': next} = descriptor;
    if (incarnation !== this.#incarnation) {
      if (this.#incarnation) this.#listener.reset();
      this.#latest = {time: -Infinity, arrival: 0};
      this.#position = next > first ? await this.#readHistory(descriptor) : next;
      this.#incarnation = incarnation;
      return;
    }
    const backlog = this.#affordable(this.#isSampling ? SAMPLE : BUDGET.elements, BUDGET.bytes);
    const position = Math.max(this.#position, first, next - backlog);
    this.#skip(position - this.#position);
    this.#position = position;
  }

  /** Returns the position that follows it. */
  async #readHistory(descriptor) {
    const {'node:first': first, 'node:next': next} = descriptor;
    const last = count => request(endpoint(descriptor, 'http'), {
      accept: 'application/x-ndjson',
      parameters: {from: next - count > first ? next - count : 'start', limit: count},
    });
    this.#elementSize = (await last(3)).text.length / Math.min(3, next - first);
    const page = await last(this.#affordable(HISTORY.elements, HISTORY.bytes));
    const lines = linesOf(page.text);
    const arrival = Date.parse(descriptor['dcterms:modified']) || Date.now();
    for (let i = 0; i < lines.length && !this.#signal.aborted; i += SLICE) {
      this.#deliver(lines.slice(i, i + SLICE), arrival);
      await sleep(0);
    }
    return Number(page.headers.get('Wesp-Next') ?? next);
  }

  #deliver(documents, arrival) {
    const elements = [];
    for (const text of documents) {
      try {
        elements.push(readElement(JSON.parse(text)));
      } catch {
        this.#skip(1); // another kind of server may send anything
      }
    }
    for (const {time} of elements) if (time >= this.#latest.time) this.#latest = {time, arrival};
    if (elements.length) this.#listener.elements(elements);
  }

  #skip(count) {
    this.#skipped += count;
    if (count) this.#skippedAt = performance.now();
  }

  get #isSampling() { return performance.now() - this.#skippedAt < 5000; }

  #reportLive() {
    const skipped = this.#skipped ? ` · ${counted(this.#skipped, 'element')} skipped` : '';
    this.#listener.status(this.#isSampling ? {state: 'warn', text: `live, sampled${skipped}`}
                                           : {state: 'good', text: `live${skipped}`});
  }

  /** Takes one message, and says whether the budget has room for another. */
  #take(data, hasEnvelope) {
    const now = performance.now();
    if (now - this.#spent.since > 1000) this.#spent = {since: now, elements: 0, bytes: 0};
    const text = typeof data === 'string' ? data : decoder.decode(data);
    const documents = hasEnvelope ? linesOf(text) : [text];
    if (hasEnvelope) {
      const {position, count} = parseJson(documents.shift());
      this.#position = position + count;
    }
    if (documents.length) this.#elementSize = text.length / documents.length;
    const kept = documents.slice(-this.#affordable(BUDGET.elements, BUDGET.bytes));
    this.#skip(documents.length - kept.length);
    this.#deliver(kept, Date.now());
    this.#spent.elements += documents.length;
    this.#spent.bytes += text.length;
    return this.#spent.elements <= BUDGET.elements && this.#spent.bytes <= BUDGET.bytes;
  }

  #open(descriptor) {
    const incarnation = descriptor['node:incarnation'];
    const [socket, events] = [endpoint(descriptor, 'ws'), endpoint(descriptor, 'sse')];
    if (!socket && !events) throw new Problem('This offers no WebSocket or SSE channel.');
    if (!socket) return new EventSource(channelUrl(events, {}));
    const url = channelUrl(socket, incarnation ? {from: this.#position, incarnation} : {});
    const channel = new WebSocket(url.replace(/^http/, 'ws'), incarnation ? ['wesp.v1'] : []);
    channel.binaryType = 'arraybuffer';
    return channel;
  }

  /** Resolves when the budget is spent or the signal aborts, and rejects if the channel drops. */
  #follow(descriptor) {
    const channel = this.#open(descriptor);
    return new Promise((resolve, reject) => {
      let ticker;
      const end = problem => {
        channel.onopen = channel.onmessage = channel.onerror = channel.onclose = null;
        // Closing a WebSocket that is still opening counts as an error in the console.
        if (channel.readyState === 0 && channel instanceof WebSocket)
          channel.onopen = () => channel.close();
        else channel.close();
        clearInterval(ticker);
        this.#signal.removeEventListener('abort', leave);
        if (problem) reject(problem);
        else resolve();
      };
      const leave = () => end();
      this.#signal.addEventListener('abort', leave);
      channel.onerror = channel.onclose = () => {
        const problem = new Problem('The connection was lost.');
        // An EventSource tries again by itself, from the last event that it had.
        if (!(channel instanceof EventSource) || channel.readyState) return end(problem);
        clearInterval(ticker);
        this.#listener.status({state: 'bad', text: 'reconnecting', problem});
      };
      channel.onopen = () => {
        this.#failures = 0;
        this.#reportLive();
        ticker = setInterval(() => this.#reportLive(), 1000);
      };
      channel.onmessage = ({data}) => {
        if (this.#take(data, channel.protocol === 'wesp.v1')) return;
        this.#skippedAt = performance.now();
        this.#reportLive();
        end();
      };
    });
  }
}
