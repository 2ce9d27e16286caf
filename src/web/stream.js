// The page of one stream, of this node or of another.
import {descriptorTab, lineageTab, queryTab, rejectsTab} from './details.js';
import {h, problemNote, setChildren, setText} from './dom.js';
import {Explorer} from './explore.js';
import {getJson, localName, streamLink, streamUrl} from './http.js';
import {localPart} from './rdf.js';
import {Subscription} from './subscription.js';
import {remember} from './survey.js';

function liveTab(url, descriptor, {signal, status}) {
  const trouble = h('div');
  const view = h('div');
  let explorer, lifetime;
  const reset = () => {
    lifetime?.abort();
    lifetime = new AbortController();
    explorer = new Explorer(lifetime.signal);
    setChildren(view, explorer.view);
  };
  signal.addEventListener('abort', () => lifetime.abort());
  reset();
  status.hidden = false;
  new Subscription(url, signal, {
    reset,
    elements: elements => explorer.add(elements),
    status({state, text, problem}) {
      status.dataset.state = state;
      setText(status, text);
      setChildren(trouble, problem && problemNote(problem));
    },
  });
  return [trouble, view];
}

const isWesp = descriptor => descriptor['node:incarnation'];

const TABS = [
  {name: '', title: 'Live', show: liveTab},
  {name: 'descriptor', title: 'Descriptor', show: descriptorTab},
  {name: 'query', title: 'Query', show: queryTab,
   applies: descriptor => descriptor['prov:wasGeneratedBy']?.['node:query']},
  {name: 'rejects', title: 'Rejects', show: rejectsTab, applies: isWesp},
  {name: 'lineage', title: 'Lineage', show: lineageTab, applies: isWesp},
];

export async function streamPage(page, signal, stream, tabName = '') {
  const url = streamUrl(stream);
  const descriptor = await getJson(url);
  if (signal.aborted) return;
  if (!localName(url) && descriptor['dcat:distribution']) remember(url);
  const tabs = TABS.filter(tab => tab.applies?.(descriptor) ?? !tab.applies);
  const current = tabs.find(tab => tab.name === tabName) ?? tabs[0];
  const status = h('span.status', {hidden: true}, 'connecting');
  const about = [descriptor['dcterms:title'], !localName(url) && `on ${new URL(url).host}`];
  const reason = descriptor['node:reason'];
  setChildren(page,
    h('div.heading', h('h1', localPart(url)),
      h('span.quiet', about.filter(part => part && part !== localPart(url)).join(' · ')),
      status,
      h('a.button.end', {href: `#/query/on/${encodeURIComponent(stream)}`}, 'Query this stream')),
    reason && problemNote({message: `${descriptor['node:status']}: ${reason}`}),
    h('nav.tabs', {'aria-label': 'Views of the stream'}, tabs.map(tab =>
      h('a', {href: `${streamLink(url)}/${tab.name}`, 'aria-current': tab === current && 'page'},
        tab.title))));
  page.append(h('div', await current.show(url, descriptor, {signal, status})));
}
