// The streams as a live graph, each to the right of those that it is made from.
import {h, problemNote, repeat, setChildren, setText, svg} from './dom.js';
import {formatNumber} from './format.js';
import {localName, ROOT, streamLink} from './http.js';
import {localPart} from './rdf.js';
import {forget, remembered, Survey} from './survey.js';

/** Lists of streams by how many steps they are from a source. */
function columnsOf(streams) {
  const byUrl = new Map(streams.map(stream => [stream.url, stream]));
  const depths = new Map();
  const depthOf = url => {
    if (!byUrl.has(url)) return -1;
    if (!depths.has(url)) {
      depths.set(url, 0); // ends a cycle
      depths.set(url, 1 + Math.max(-1, ...byUrl.get(url).sources.map(depthOf)));
    }
    return depths.get(url);
  };
  const columns = [];
  for (const stream of streams) (columns[depthOf(stream.url)] ??= []).push(stream);
  return columns.filter(Boolean);
}

class Box {
  #title = h('span.title');
  #figures = h('span.figures');
  #remark = h('span.remark');
  #spark = svg('path', {});

  constructor({url, isOutside}) {
    const host = !localName(url) && url.match(/\/\/(?:[^/]*@)?([^/]*)/)?.[1];
    this.link = h(isOutside ? 'div.box' : 'a.box', {href: !isOutside && streamLink(url)},
      h('span.name.status', localPart(url), host && h('span.host', host)),
      this.#figures, this.#title,
      svg('svg', {class: 'spark', viewBox: '0 0 30 12', preserveAspectRatio: 'none',
                  'aria-hidden': true}, this.#spark),
      this.#remark);
    this.view = h('li', this.link, remembered().includes(url) && h('button.forget', {
      type: 'button', 'aria-label': `Stop showing ${url}`, onclick: () => forget(url)}, '×'));
  }

  update({url, descriptor, state, remark, rate, rates, lag, size}) {
    this.link.dataset.state = this.link.firstChild.dataset.state = state;
    const title = String(descriptor?.['dcterms:title'] ?? '');
    this.link.title = [title, size, remark].filter(Boolean).join('\n');
    setText(this.#title, title === localPart(url) ? size : title); // a node's default title
    setText(this.#remark, remark ?? '');
    setText(this.#figures, [rate >= 0 && `${formatNumber(+rate.toFixed(2))}/s`,
                            lag >= 0 && `lag ${formatNumber(lag)}`].filter(Boolean).join(' · '));
    const most = Math.max(...rates) || 1;
    this.#spark.setAttribute('d',
      rates.map((each, i) => `M${29.5 - rates.length + i},12 v${-12 * each / most}`).join(' '));
  }
}

/** From side to side, or down the left margin where the columns are stacked. */
function curve(from, to, frame) {
  const middle = box => box.top + box.height / 2 - frame.top;
  const [y1, y2, x2] = [middle(from), middle(to), to.left - frame.left];
  if (to.left < from.right) {
    const x1 = Math.min(from.left - frame.left + 10, x2 - 10);
    return `M${x1},${from.bottom - frame.top} V${y2 - 8} Q${x1},${y2} ${x2},${y2}`;
  }
  const x1 = from.right - frame.left;
  return `M${x1},${y1} C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
}

const firstSteps = () => h('div.card',
  h('p', 'There are no streams to show. Create one, and post an element to it:'),
  h('pre', `curl -X PUT ${ROOT}streams/readings\n` +
           `curl ${ROOT}streams/readings -H 'Content-Type: text/turtle' \\\n` +
           '  -d \'<http://example.org/kitchen> <http://example.org/temperature> 21.5 .\''));

export function pipelineGraph(signal) {
  const survey = new Survey();
  const trouble = h('div');
  const edges = svg('svg', {class: 'edges', 'aria-hidden': true});
  const graph = h('div.graph');
  let [streams, boxes, layout] = [[], new Map(), null];

  function drawEdges() {
    const frame = graph.getBoundingClientRect();
    const place = url => boxes.get(url).link.getBoundingClientRect();
    const links = streams.flatMap(stream => streams
      .filter(source => stream.sources.includes(source.url)).map(source => [source, stream]));
    if (edges.childElementCount !== links.length)
      setChildren(edges, links.map(() => svg('path', {})));
    links.forEach(([source, stream], i) => {
      edges.children[i].setAttribute('d', curve(place(source.url), place(stream.url), frame));
      edges.children[i].dataset.state =
        stream.state === 'bad' ? 'bad' : source.rate > 0 ? 'good' : 'idle';
    });
  }

  function show() {
    const wanted = JSON.stringify(streams.map(({url, sources}) => [url, sources]));
    if (wanted !== layout) { // otherwise the boxes stay, and one of them keeps the focus
      layout = wanted;
      boxes = new Map(streams.map(stream => [stream.url, new Box(stream)]));
      const columns = columnsOf(streams).map((column, i) =>
        h('ul', {'aria-label': i ? `Derived streams, step ${i}` : 'Sources'},
          column.map(stream => boxes.get(stream.url).view)));
      setChildren(graph, edges, streams.length ? columns : firstSteps());
    }
    for (const stream of streams) boxes.get(stream.url).update(stream);
    drawEdges();
  }

  addEventListener('resize', drawEdges, {signal});
  repeat(signal, 1000, async () => {
    const found = await survey.streams().catch(problem => {
      if (!trouble.hasChildNodes()) trouble.append(problemNote(problem));
    });
    graph.classList.toggle('outdated', !found);
    if (!found) return;
    streams = found;
    setChildren(trouble);
    show();
  });
  return h('div', trouble, h('div.pipeline', graph));
}
