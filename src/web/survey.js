// Finds the streams of the pipeline, here and on other nodes, and how each is doing.
import {counted, formatAge, formatNumber} from './format.js';
import {getCatalog, getJson, localName, parseJson, request, ROOT, streamUrl} from './http.js';
import {listOf} from './rdf.js';

const MOST_REMOTE = 40;
const RETRY = 15e3; // after another node could not be read
const SAMPLES = 30; // of each stream's position

// The streams of other nodes that were opened in this tab.
export const remembered = () => parseJson(sessionStorage.getItem('streams')) ?? [];
const store = urls => sessionStorage.setItem('streams', JSON.stringify(urls));
export const remember = url => store([...new Set([...remembered(), url])]);
export const forget = url => store(remembered().filter(each => each !== url));

const sourcesOf = descriptor =>
  listOf(descriptor?.['prov:wasDerivedFrom']).map(source => streamUrl(String(source['@id'] ?? source)));

/** A node's metrics by "NAME STREAM". Not everyone may read them, and then there are none. */
async function readMetrics(root) {
  const {text} = await request(`${root}metrics`, {accept: 'text/plain'});
  return new Map([...text.matchAll(/^wesp_(\w+)\{stream="([^"]*)"\} (\S+)$/gm)]
    .map(([, name, stream, value]) => [`${name} ${stream}`, Number(value)]));
}

function judge({descriptor, problem, isOutside}, metric) {
  if (isOutside) return {state: 'idle', remark: 'an outside source'};
  if (!descriptor) return {state: 'warn', remark: problem?.message ?? 'not read yet'};
  const {'node:status': status = 'running', 'node:reason': reason} = descriptor;
  if (status !== 'running') {
    return {state: status === 'paused' ? 'warn' : 'bad',
            remark: [status, reason].filter(Boolean).join(': ')};
  }
  const troubles = [['query_lag_elements', 'behind', 100], ['unsent_elements', 'unsent', 100],
                    ['rejected_total', 'refused', 0], ['missed_total', 'too late', 0]]
    .filter(([name, , tolerated]) => metric(name) > tolerated)
    .map(([name, words]) => `${formatNumber(metric(name))} ${words}`);
  if (troubles.length) return {state: 'warn', remark: troubles.join(', ')};
  const silence = Date.now() - Date.parse(descriptor['dcterms:modified']);
  if (descriptor['node:next'] === 0) return {state: 'idle', remark: 'no elements yet'};
  return silence > 60e3 ? {state: 'idle', remark: `silent for ${formatAge(silence)}`} : {state: 'good'};
}

export class Survey {
  #answers = new Map(); // by URL: {value, problem, due}
  #positions = new Map(); // by URL: [{time, next}]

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
    const seen = [...this.#positions.get(url) ?? [], {time: performance.now(), next}]
      .filter(sample => sample.next <= next).slice(-SAMPLES);
    this.#positions.set(url, seen);
    const between = (a, b) => 1000 * (b.next - a.next) / (b.time - a.time);
    return {rate: seen.length > 5 ? between(seen[0], seen.at(-1)) : stated,
            rates: seen.slice(1).map((sample, i) => between(seen[i], sample))};
  }

  #describe(stream) {
    const {url, descriptor} = stream;
    const [, root, name] = url.match(/^(.*\/)streams\/([^/]+)$/) ?? [];
    const metrics = root && descriptor?.['node:incarnation'] && this.#latest(root, readMetrics).value;
    const metric = key => metrics?.get(`${key} ${name}`);
    const kept = descriptor?.['node:next'] - descriptor?.['node:first'];
    return {...stream, ...this.#rates(url, descriptor), ...judge(stream, metric),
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
        found.set(url, {url, problem: {message: 'missing, or not yours to read'}});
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
