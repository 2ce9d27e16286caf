// RSP-JS runs a query over a stream in N-Quads, once to warm up on its first seconds and then whole.
// Prints the results, and on standard error the CPU and wall-clock seconds of the second run.
// Usage: rsp_job.js RSP-QL STREAM STATIC
const fs = require("fs");
const { DataFactory, Parser } = require("n3");
const { RSPEngine } = require("rsp-js");
const { Logger } = require("rsp-js/dist/util/Logger");

// It logs several lines for each triple, and has no setting for that.
Logger.prototype.info = console.debug = console.log = () => {};

const [query, streamPath, staticPath] = process.argv.slice(2);
const parse = (path) => new Parser().parse(fs.readFileSync(path, "utf8"));

function solution(bindings) {
  return Object.fromEntries([...bindings].map(([variable, term]) =>
    [variable.value, { type: term.termType === "Literal" ? "literal" : "uri", value: term.value }]));
}

async function run(limit, print) {
  const engine = new RSPEngine(query);
  const stream = engine.getStream(engine.get_all_streams()[0]);
  parse(staticPath).forEach((quad) => engine.addStaticData(quad));

  // The engine does not say when a report ends, so its window is joined to its evaluator here.
  const closed = [];
  engine.windows[0].subscribe("RStream", (content) => content.len() && closed.push(content));
  async function add(quad, time) {
    // Its windows hold their start and not their end, so a millisecond is taken off.
    stream.add(DataFactory.quad(quad.subject, quad.predicate, quad.object), time - 1);
    for (const content of closed.splice(0)) {
      const rows = await (await engine.r2r.execute(content)).toArray();
      if (rows.length) print(JSON.stringify({ results: { bindings: rows.map(solution) } }) + "\n");
    }
  }

  const quads = parse(streamPath).slice(0, limit);
  const times = new Map(quads.filter((quad) => !quad.graph.value)
    .map((quad) => [quad.subject.value, Date.parse(quad.object.value)]));
  for (const quad of quads) if (times.has(quad.graph.value)) await add(quad, times.get(quad.graph.value));
  // Only a later triple closes the last window.
  await add(quads[0], Math.ceil([...times.values()].pop() / 1000) * 1000 + 2);
}

(async () => {
  await run(6000, () => {});
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  await run(Infinity, (text) => process.stdout.write(text));
  const used = process.cpuUsage(cpu);
  console.error((used.user + used.system) / 1e6, (performance.now() - start) / 1e3);
})();
