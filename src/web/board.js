// A saved board: its panels, fed by one subscription for each stream that they name.
//
// A panel has a `view`, `draw()` for when it is `stale`, and `sinks`. A sink may name a `stream`,
// whose elements it takes with `add`, and a `query`, whose rows it takes with `answer`.
import {card, h, keepDrawn, problemNote, repeat, setChildren, setText, sleep} from './dom.js';
import {palette} from './format.js';
import {ask, streamLink, streamUrl} from './http.js';
import {MapPanel} from './map.js';
import {MatrixPanel} from './matrix.js';
import {localPart, readAnswer} from './rdf.js';
import {SeriesPanel} from './series.js';
import {Subscription} from './subscription.js';
import {TablePanel} from './table.js';

const KINDS = {series: SeriesPanel, table: TablePanel, map: MapPanel, matrix: MatrixPanel};
const QUERY_PERIOD = 30e3;

/** Returns the function that shows one source's trouble on a card, or clears it. */
function troubleSpot(section) {
  const spot = section.appendChild(h('div'));
  let shown;
  return problem => {
    if (problem?.message !== shown) setChildren(spot, problem && problemNote(problem));
    shown = problem?.message;
  };
}

function feed(stream, outlets, signal) {
  const subscription = new Subscription(streamUrl(stream), signal, {
    elements: elements => outlets.forEach(({sink}) => elements.forEach(sink.add)),
    reset: () => outlets.forEach(({sink}) => sink.reset()),
    status({state, text, problem}) {
      for (const {link, showTrouble} of outlets) {
        link.dataset.state = state;
        link.title = text;
        setText(link, localPart(stream) + (state === 'warn' ? ', sampled' : ''));
        showTrouble(problem);
      }
    },
  });
  repeat(signal, 250, () => outlets.forEach(({sink}) => sink.tick?.(subscription.clock)));
}

async function keepAnswered(sink, showTrouble, signal) {
  while (!signal.aborted) {
    try {
      sink.answer(readAnswer(await ask(sink.query)));
      showTrouble(null);
      await sleep(QUERY_PERIOD);
    } catch (problem) {
      showTrouble(problem);
      await sleep(3000);
    }
  }
}

export function boardPanels(board, signal) {
  const shared = {signal, colourOf: palette()};
  const outlets = new Map(); // by stream
  const panels = [];
  const cards = board.panels.map(given => {
    const options = {title: given.value ?? given.stream ?? given.kind, ...given};
    const panel = new KINDS[options.kind](options, shared);
    const section = card(options, panel.view);
    const links = new Map();
    panels.push(panel);
    for (const sink of panel.sinks) {
      const {stream, query} = sink;
      if (query) keepAnswered(sink, troubleSpot(section), signal);
      if (!stream) continue;
      if (!links.has(stream))
        links.set(stream, h('a.status', {href: streamLink(streamUrl(stream))}, localPart(stream)));
      if (!outlets.has(stream)) outlets.set(stream, []);
      outlets.get(stream).push({sink, link: links.get(stream), showTrouble: troubleSpot(section)});
    }
    section.firstChild.append(h('span.sources', [...links.values()]));
    return section;
  });
  for (const [stream, list] of outlets) feed(stream, list, signal);
  keepDrawn(signal, () => panels);
  return h('div.panels', cards);
}
