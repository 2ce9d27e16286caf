// Finds the streams of the pipeline, here and on other nodes, and how each is doing.
import {counted, formatAge, formatNumber} from './format.js';
import {getCatalog, getJson, localName, parseJson, request, ROOT, streamUrl} from './http.js';
import {listOf} from './rdf.js';

const MOST_REMOTE = 40;
const TOLERATED_BACKLOG = 100;
const BACKLOGS = {query_lag_elements: 'behind', unsent_elements: 'unsent'};
const LOSSES = {rejected_total: 'refused', missed_total: 'too late'};
const RETRY = 15e3; // after another node could not be read
const MEMORY = 29e3; // of each stream's positions
const RATE_SAMPLES = 11; // the latest of those, which give its rate

// The streams of other nodes that were opened in this tab.
export const remembered = () => parseJson(sessionStorage.getItem('streams')) ?? [];
const store = urls => sessionStorage.setItem('streams', JSON.stringify(urls));
export const remember = url => store([...new Set([...remembered(), url])]);
export const forget = url => store(remembered().filter(each => each !== url));

const sourcesOf = descriptor => listOf(descriptor?.['prov:wasDerivedFrom'])
  .map(source => streamUrl(String(source['@id'] ?? source)));

/** A node's metrics by "NAME STREAM". Not everyone may read them, and then there are none. */
async function readMetrics(root) {
  const {text} = await request(`${root}metrics`, {accept: 'text/plain'});
  return new Map([...text.matchAll(/^wesp_(\w+)\{stream="([^"]*)"\} (\S+)$/gm)]
    .map(([, name, stream, value]) => [`${name} ${stream}`, Number(value)]));
}

function judge({descriptor, problem, isOutside}, metric, isLosing) {
  if (isOutside) return {state: 'idle', remark: 'an outside source'};
  if (problem?.isRefusal) return {state: 'idle', remark: 'not yours to read'};
  if (!descriptor) return {state: 'warn', remark: problem?.message ?? 'not read yet'};
  const {'node:status': status = 'running', 'node:reason': reason} = descriptor;
  if (status !== 'running') {
    return {state: status === 'paused' ? 'warn' : 'bad',
            remark: [status, reason].filter(Boolean).join(': ')};
  }
  const above = (tolerated, names) => Object.entries(names)
    .filter(([name]) => metric(name) > tolerated)
    .map(([name, words]) => `${formatNumber(metric(name))} ${words}`);
  const backlogs = above(TOLERATED_BACKLOG, BACKLOGS);
  const remark = [...backlogs, ...above(0, LOSSES)].join(', ');
  if (remark) return {state: backlogs.length || isLosing ? 'warn' : 'good', remark};
  const silence = Date.now() - Date.parse(descriptor['dcterms:modified']);
  if (descriptor['node:next'] === 0) return {state: 'idle', remark: 'no elements yet'};
  if (silence > 60e3) return {state: 'idle', remark: `silent for ${formatAge(silence)}`};
  return {state: 'good'};
}

export class Survey {
  #answers = new Map(); // by URL: {value, problem, due}
  #positions = new Map(); // by URL: [{time, next}]
  #losses = new Map(); // by URL: {count, grewAt}

  /** The last answer from elsewhere. It is renewed meanwhile, so a slow node holds up nothing. */
  #latest(url, read) {
    if (!this.#answers.has(url)) this.#answers.set(url, {due: 0});
    const answer = this.#answers.get(url);
    if (answer.due <= Date.now()) {
      answer.due = Infinity;
      answer.renewal = read(url).then(
        value => Object.assign(answer, {value, problem: null, due: 0}),
        problem => Object.assign(answer, {value: null, problem, due: Date.now() + RETRY}));
    }
    return answer;
  }

  /** The rate over the positions seen lately, and between each two of them. */
  #rates(url, descriptor) {
    const next = descriptor?.['node:next'];
    const stated = Number(descriptor?.['wesp:streamRate']);
    if (next == null) return {rate: stated, rates: []};
    const time = performance.now();
    const seen = [...this.#positions.get(url) ?? [], {time, next}]
      .filter(sample => sample.next <= next && sample.time > time - MEMORY);
    this.#positions.set(url, seen);
    const between = (a, b) => 1000 * (b.next - a.next) / (b.time - a.time);
    return {rate: seen.length > 5 ? between(seen.slice(-RATE_SAMPLES)[0], seen.at(-1)) : stated,
            rates: seen.slice(1).map((sample, i) => between(seen[i], sample))};
  }

  /** Whether a count of losses has grown in the last minute. Older ones are only mentioned. */
  #isLosing(url, metric) {
    const count = Object.keys(LOSSES).reduce((sum, name) => sum + metric(name), 0);
    const before = this.#losses.get(url);
    const grewAt = count > before?.count ? Date.now() : before?.grewAt;
    this.#losses.set(url, {count, grewAt});
    return Date.now() - grewAt < 60e3;
  }

  #describe(stream) {
    const {url, descriptor} = stream;
    const [, root, name] = url.match(/^(.*\/)streams\/([^/]+)$/) ?? [];
    const metrics =
      root && descriptor?.['node:incarnation'] && this.#latest(root, readMetrics).value;
    const metric = key => metrics?.get(`${key} ${name}`);
    const kept = descriptor?.['node:next'] - descriptor?.['node:first'];
    return {...stream, ...this.#rates(url, descriptor),
            ...judge(stream, metric, this.#isLosing(url, metric)),
            sources: sourcesOf(descriptor), lag: metric('query_lag_elements'),
            size: kept >= 0 ? counted(kept, 'element') : ''};
  }

  /** Each has a `url`, `sources`, `state` and `rate`, and perhaps a `descriptor` and a `remark`. */
  async streams() {
    const [catalog] = await Promise.all([getCatalog(), this.#latest(ROOT, readMetrics).renewal]);
    const found = new Map(listOf(catalog['dcat:dataset']).map(descriptor => {
      const url = streamUrl(descriptor['@id']);
      return [url, {url, descriptor}];
    }));
    const most = found.size + MOST_REMOTE;
    const reach = url => {
      if (found.has(url) || found.size >= most) return;
      if (localName(url)) {
        // A node keeps a stream while a query reads it, so the catalog lacks it only for this user.
        found.set(url, {url, problem: {isRefusal: true}});
      } else if (/^https?:\/\/.*\/streams\/[^/]+$/.test(url) || remembered().includes(url)) {
        const {value, problem} = this.#latest(url, getJson);
        found.set(url, {url, descriptor: value, problem});
      } else {
        found.set(url, {url, isOutside: true}); // a broker, or a URL that is polled for data
      }
    };
    remembered().forEach(reach);
    for (const {descriptor} of found.values()) sourcesOf(descriptor).forEach(reach);
    return [...found.values()].map(stream => this.#describe(stream));
  }
}
