// The frame: which page the address names, the theme, and signing in.
import {boardPanels} from './board.js';
import {h, problemNote, setChildren, sleep} from './dom.js';
import {editorPage} from './editor.js';
import {getCatalog, getJson, Problem, setToken, streamLink, streamUrl, tokenFor} from './http.js';
import {pipelineGraph} from './pipeline.js';
import {streamPage} from './stream.js';

const byId = id => document.getElementById(id);
const main = document.querySelector('main');
const boardLink = name => `#/board/${encodeURIComponent(name)}`;

let node; // {title, boards}, once they have been read
let lifetime; // of the page that is shown

function openForm() {
  const input = h('input', {type: 'url', name: 'stream', required: true,
                            'aria-label': 'The URL of a stream on another node',
                            placeholder: 'URL of another node’s stream'});
  const onsubmit = event => {
    event.preventDefault();
    location.hash = streamLink(streamUrl(input.value));
  };
  return h('form.row.end', {onsubmit}, input, h('button', 'Subscribe'));
}

const boardHeading = (level, name, {title, note}) =>
  h('div.heading', h(level, title ?? name), note && h('span.quiet', note));

function overviewPage(page, signal) {
  const [name, board] = [...node.boards][0] ?? [];
  setChildren(page,
    h('div.heading', h('h1', node.title),
      h('span.quiet', 'RDF streams, and the queries that make new ones from them. Open any.'),
      openForm()),
    pipelineGraph(signal),
    board && [boardHeading('h2', name, board), boardPanels(board, signal)]);
}

function boardPage(page, signal, name) {
  const board = node.boards.get(name);
  if (!board) throw new Problem(`There is no board '${name}'.`, {status: 404});
  setChildren(page, boardHeading('h1', name, board), boardPanels(board, signal));
}

// Each fills the page, and keeps it up to date until the signal aborts.
const PAGES = new Map([['board', boardPage], ['stream', streamPage], ['query', editorPage]]);

async function readNode() {
  const catalog = await getCatalog();
  const boards = await getJson('boards').catch(problem => {
    if (!problem.isRefusal) throw problem;
    return {};
  });
  return {title: catalog['dcterms:title'], boards: new Map(Object.entries(boards))};
}

function showLinks() {
  const here = location.hash.startsWith('#/query') ? '#/query' : location.hash || '#/';
  const boards = [...node?.boards ?? []]
    .map(([name, board]) => [boardLink(name), board.title ?? name]);
  setChildren(byId('pages'), [['#/', 'Pipeline'], ...boards, ['#/query', 'Query']].map(
    ([href, title]) => h('a', {href, 'aria-current': href === here && 'page'}, title)));
  byId('account').textContent = tokenFor(location.origin) ? 'Sign out' : 'Sign in';
}

async function showPage() {
  lifetime?.abort();
  const {signal} = lifetime = new AbortController();
  const page = h('div.page');
  setChildren(main, page);
  try {
    showLinks();
    node ??= await readNode();
    if (signal.aborted) return;
    showLinks();
    const [kind, ...parts] = location.hash.split('/').slice(1).map(decodeURIComponent);
    await (PAGES.get(kind) ?? overviewPage)(page, signal, ...parts);
    if (!signal.aborted) document.title = `${page.querySelector('h1').textContent} · wesp`;
  } catch (problem) {
    page.append(problemNote(problem));
    if (!(problem instanceof Problem)) throw problem;
    if (problem.status < 500) return;
    await sleep(5000);
    if (!signal.aborted) showPage();
  }
}

function changeToken(origin, token) {
  setToken(origin, token);
  node = null;
  showPage();
}

function askForToken(origin) {
  const dialog = byId('sign-in');
  const form = dialog.querySelector('form');
  byId('sign-in-node').textContent = origin;
  form.elements.cancel.onclick = () => dialog.close();
  dialog.onclose = () => form.reset();
  form.onsubmit = event => {
    event.preventDefault();
    changeToken(origin, form.elements.token.value.trim());
    dialog.close();
  };
  dialog.showModal();
}

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

function applyTheme() {
  const theme = localStorage.getItem('theme') ?? (systemIsDark.matches ? 'dark' : 'light');
  document.documentElement.dataset.theme = theme;
  byId('theme').textContent = theme === 'dark' ? 'Light' : 'Dark';
  dispatchEvent(new Event('theme'));
}

byId('theme').onclick = () => {
  const wantsDark = document.documentElement.dataset.theme !== 'dark';
  if (wantsDark === systemIsDark.matches) localStorage.removeItem('theme');
  else localStorage.setItem('theme', wantsDark ? 'dark' : 'light');
  applyTheme();
};
byId('account').onclick = () =>
  tokenFor(location.origin) ? changeToken(location.origin, null) : askForToken(location.origin);
systemIsDark.onchange = applyTheme;
addEventListener('token', showLinks);
addEventListener('sign-in', event => askForToken(event.detail));
addEventListener('hashchange', () => {
  main.focus({preventScroll: true});
  scrollTo(0, 0);
  showPage();
});
applyTheme();
showPage();
