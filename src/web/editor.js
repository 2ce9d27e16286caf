// Writing a query, trying it on the windows as they stand, and registering it.
import {card, h, problemNote, repeat, setChildren, setText} from './dom.js';
import {counted, formatTime} from './format.js';
import {ask, getCatalog, localName, request, streamLink, streamUrl} from './http.js';
import {listOf, readAnswer} from './rdf.js';
import {columnsOf, fillTable, tableBox} from './table.js';

const TRIAL_PERIOD = 2000;
const TYPING_PAUSE = 600;
// What the stream dialects add to SPARQL.
const KEYWORDS = /^(REGISTER|[RID]?STREAM|QUERY|WINDOW|ON|RANGE|STEP|SLIDE|TUMBLING|TRIPLES|NOW)$/i;

CodeMirror.defineMode('rspql', config => {
  const sparql = CodeMirror.getMode(config, 'sparql');
  return {...sparql, token(stream, state) {
    const style = sparql.token(stream, state);
    if (style === 'comment' || style === 'string') return style;
    if (KEYWORDS.test(stream.current())) return 'keyword';
    return /^(P[\dT]\w*|\d+)$/.test(stream.current()) ? 'number' : style;
  }};
});

const localStreams = async () => new Map(listOf((await getCatalog())['dcat:dataset'])
  .map(descriptor => [localName(streamUrl(descriptor['@id'])), descriptor]));

function starter(stream, descriptor) {
  const isFast = descriptor?.['wesp:streamRate'] > 1000; // a minute of it would be slow to try
  const iri = stream.replace(/[\s<>\\]/g, encodeURIComponent);
  return `# Change this, and the results follow.
SELECT ?property (COUNT(*) AS ?count) (MAX(?value) AS ?highest)
FROM NAMED WINDOW <w> ON <${iri}> [RANGE ${isFast ? 'PT1S STEP PT1S' : 'PT1M STEP PT5S'}]
WHERE {
  WINDOW <w> { ?subject ?property ?value }
}
GROUP BY ?property
ORDER BY DESC(?count) ?property
`;
}

async function firstText(action, stream) {
  if (action === 'edit') {
    const accept = 'application/sparql-query';
    return (await request(`queries/${encodeURIComponent(stream)}`, {accept})).text;
  }
  const streams = await localStreams();
  if (action === 'on') return starter(stream, streams.get(stream));
  return sessionStorage.getItem('draft') ??
         (streams.size ? starter(...[...streams][0]) : 'SELECT * WHERE { ?s ?p ?o } LIMIT 10\n');
}

/** Returns the function that shows a problem, at its place in the text if it has one. */
function problemDisplay(editor, below) {
  let marks = [];
  return problem => {
    marks.forEach(mark => mark.clear());
    marks = [];
    setChildren(below, problem && !problem.line && problemNote(problem));
    if (!problem?.line) return;
    const line = Math.min(problem.line, editor.lineCount()) - 1;
    const text = editor.getLine(line);
    // The node counts characters, and the editor UTF-16 units.
    const column = [...text].slice(0, (problem.column ?? 1) - 1).join('').length;
    const start = Math.max(0, Math.min(column, text.length - 1));
    const end = start + (text.slice(start).match(/^\S+/)?.[0].length ?? 1);
    marks = [editor.markText({line, ch: start}, {line, ch: end}, {className: 'mistake'}),
             editor.addLineWidget(line, problemNote(problem))];
  };
}

/** Runs the query again and again, and soon after each change, until it is paused or fails. */
function trial(editor, showProblem, signal) {
  const table = tableBox('Results of the trial');
  const summary = h('span.quiet');
  const button = h('button', {type: 'button', onclick: () => setRunning(!isRunning)});
  let isRunning, due;

  function setRunning(running) {
    [isRunning, due] = [running, 0];
    setText(button, running ? 'Pause' : 'Run');
  }

  // A half-typed address must not be called.
  const callsOut = () => /\bSERVICE\b/i.test(editor.getValue());
  editor.on('change', () => {
    if (callsOut()) setRunning(false);
    due = performance.now() + TYPING_PAUSE;
  });
  editor.addKeyMap({'Ctrl-Enter': () => setRunning(true), 'Cmd-Enter': () => setRunning(true)});
  setRunning(!callsOut());

  repeat(signal, 100, async () => {
    if (!isRunning || performance.now() < due) return;
    const [text, start] = [editor.getValue(), performance.now()];
    const {answer, problem} =
      await ask(text).then(json => ({answer: json}), error => ({problem: error}));
    if (text !== editor.getValue()) return;
    const took = performance.now() - start;
    const isLasting = problem?.status < 500; // the same text would fail again
    due = isLasting ? Infinity : performance.now() + Math.max(TRIAL_PERIOD, 4 * took);
    showProblem(problem);
    table.classList.toggle('outdated', Boolean(problem));
    if (problem) return setText(summary, 'this text did not run');
    const rows = readAnswer(answer);
    fillTable(table, rows, answer.head?.vars?.length ? answer.head.vars : columnsOf(rows));
    const when = formatTime(Date.now());
    setText(summary, `${counted(rows.length, 'row')} at ${when}, in ${Math.round(took)} ms`);
  });
  const view = card({title: 'Trial run'}, table);
  view.firstChild.append(summary, button);
  return view;
}

function registration(editor, showProblem, name) {
  const nameInput = h('input', {name: 'name', value: name, required: true, maxlength: 100, size: 16,
                                pattern: '[\\w.\\-]+', title: 'Letters, digits, -, _ and .',
                                placeholder: 'my-stream', autocapitalize: 'off'});
  const history = h('input', {type: 'checkbox', name: 'history'});
  async function onsubmit(event) {
    event.preventDefault();
    const wanted = nameInput.value;
    try {
      const isTaken = wanted !== name && (await localStreams()).has(wanted);
      if (isTaken && !confirm(`'${wanted}' exists. Make this query its origin?`)) return;
      await request(`queries/${wanted}`, {
        method: 'PUT', body: editor.getValue(), type: 'application/sparql-query',
        parameters: {from: history.checked ? 'start' : null}});
      location.hash = streamLink(streamUrl(wanted));
    } catch (problem) {
      showProblem(problem);
    }
  }
  return h('form.row', {onsubmit}, h('label', 'Name ', nameInput),
           h('label', history, ' over the history too'), h('button.primary.end', 'Register'));
}

export async function editorPage(page, signal, action, stream) {
  const text = await firstText(action, stream);
  if (signal.aborted) return;
  const [frame, below, columns] = [h('div.editor'), h('div'), h('div.workbench')];
  const source = card({title: 'Query', note: 'RSP-QL, C-SPARQL, CQELS-QL or SPARQL'}, frame, below);
  columns.append(source);
  const hint = 'Try it on the windows as they stand. Register it, and its reports become a stream.';
  setChildren(page, h('div.heading', h('h1', 'Query'), h('span.quiet', hint)), columns);
  const editor = CodeMirror(frame, {
    value: text, mode: 'rspql', lineNumbers: true, lineWrapping: true, screenReaderLabel: 'Query',
    extraKeys: {Tab: false, 'Shift-Tab': false}, // these move the focus, as everywhere else
  });
  editor.on('change', () => sessionStorage.setItem('draft', editor.getValue()));
  const showProblem = problemDisplay(editor, below);
  source.append(registration(editor, showProblem, action === 'edit' ? stream : ''));
  columns.append(trial(editor, showProblem, signal));
}
