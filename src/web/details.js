// A stream's descriptor, query, rejects and lineage. Each resolves to what its tab shows.
import {card, h} from './dom.js';
import {formatNumber, formatTime, shorten} from './format.js';
import {localName, request, streamLink, streamUrl} from './http.js';
import {field, listOf, readElement} from './rdf.js';

const REJECTS = 20;

const text = content => h('pre', {tabindex: 0}, content);
const remark = content => h('p.quiet', content);

export function descriptorTab(url, descriptor) {
  const kept = descriptor['node:next'] - descriptor['node:first'];
  const sources = listOf(descriptor['prov:wasDerivedFrom']).map(String);
  const facts = [
    ['IRI', descriptor['@id']],
    ['Description', descriptor['dcterms:description']],
    ['Publisher', descriptor['dcterms:publisher']?.['foaf:name']],
    ['Licence', descriptor['dcterms:license']],
    ['Status', [descriptor['node:status'], descriptor['node:reason']].filter(Boolean).join(': ')],
    ['Elements kept', kept >= 0 && formatNumber(kept)],
    ['Watermark', formatTime(Date.parse(descriptor['node:watermark']))],
    ...listOf(descriptor['dcat:distribution'])
      .map(channel => [`Channel: ${channel['wesp:protocol']}`, channel['dcat:accessURL']]),
  ].filter(([, value]) => value);
  return h('div.stack',
    card({title: 'In brief'}, h('dl.facts',
      facts.map(([name, value]) => [h('dt', name), h('dd', String(value['@id'] ?? value))]),
      sources.map(source => [h('dt', 'Derived from'),
                             h('dd', h('a', {href: streamLink(streamUrl(source))}, source))]))),
    card({title: 'JSON-LD'}, text(JSON.stringify(descriptor, null, 2))));
}

export function queryTab(url, descriptor) {
  const query = String(descriptor['prov:wasGeneratedBy']['node:query']);
  const isProgram = /^\s*#(input|output|show)\b/m.test(query);
  return card({title: isProgram ? 'The rule program that makes it' : 'The query that makes it'},
    text(query),
    localName(url) && !isProgram &&
      h('a.button', {href: `#/query/edit/${localName(url)}`}, 'Edit'));
}

export async function rejectsTab(url) {
  const page = parameters =>
    request(`${url}/rejects`, {accept: 'application/x-ndjson', parameters});
  const end = Number((await page({from: 'now'})).headers.get('Wesp-Next'));
  const latest = await page({from: end > REJECTS ? end - REJECTS : 'start', limit: REJECTS})
    .catch(() => page({from: 'start', limit: REJECTS})); // retention has left fewer
  const rows = latest.text.split('\n').filter(Boolean).reverse()
    .flatMap(line => readElement(JSON.parse(line)).rows);
  if (!rows.length) return remark('No refused message is kept for this stream.');
  return h('div.stack', end > rows.length && remark(`The latest ${rows.length} of ${end}.`),
    rows.map(row => card(
      {title: field(row, 'reason')?.value,
       note: `${formatTime(row.time)}, from ${field(row, 'source')?.value}`},
      text(shorten(field(row, 'message')?.value ?? '', 4000)))));
}

export async function lineageTab(url) {
  try {
    const lineage = await request(`${url}/lineage`, {accept: 'text/plain'});
    return card({title: 'Where each field comes from'}, text(lineage.text));
  } catch (problem) {
    if (problem.status !== 404) throw problem;
    return remark('The node gives no lineage for this stream.');
  }
}
