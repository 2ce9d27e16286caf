// Requests to this node and to others, each with the token given for its origin and no other.

export const ROOT = new URL('.', location.href).href;
const PATIENCE = 40e3; // longer than a node gives a query by default

// What this node calls itself, which behind a proxy need not be how the browser reaches it.
let base = ROOT;

/** A failed request. It has a `status` if it was answered, and perhaps a `line` and `column`. */
export class Problem extends Error {
  constructor(message, fields = {}) {
    super(message);
    Object.assign(this, fields);
  }

  get isRefusal() { return this.status === 401 || this.status === 403; }
}

export const tokenFor = origin => sessionStorage.getItem(`token ${origin}`);

export function setToken(origin, token) {
  if (token) sessionStorage.setItem(`token ${origin}`, token);
  else sessionStorage.removeItem(`token ${origin}`);
  dispatchEvent(new Event('token'));
}

const reachable = url => url.startsWith(base) ? ROOT + url.slice(base.length) : url;

/** The descriptor's URL for a local stream's name, or for any stream's IRI. */
export const streamUrl = stream =>
  stream.includes('://') ? reachable(stream) : `${ROOT}streams/${encodeURIComponent(stream)}`;

/** The name of a stream of this node, or null. */
export const localName = url =>
  url.startsWith(`${ROOT}streams/`) ? url.slice(`${ROOT}streams/`.length) : null;

export const streamLink = url => `#/stream/${encodeURIComponent(localName(url) ?? url)}`;

function locate(url, parameters) {
  let target;
  try {
    target = new URL(reachable(url), ROOT);
  } catch {
    throw new Problem(`${url} is not a URL.`);
  }
  if (!/^https?:$/.test(target.protocol)) throw new Problem(`A browser cannot read ${url}.`);
  // Neither a link nor another node's descriptor may run a query with this user's rights.
  if (target.searchParams.has('query')) throw new Problem('That URL is a query, not a stream.');
  for (const [name, value] of Object.entries(parameters))
    if (value != null) target.searchParams.set(name, value);
  return target;
}

/** For a WebSocket or an EventSource, which cannot send a header. Its scheme is HTTP's. */
export function channelUrl(url, parameters) {
  const target = locate(url.replace(/^ws/, 'http'), parameters);
  if (tokenFor(target.origin)) target.searchParams.set('access_token', tokenFor(target.origin));
  return target.href;
}

/** Resolves to {text, headers}, or throws a Problem. */
export async function request(url, {accept, type, parameters = {}, ...options} = {}) {
  const target = locate(url, parameters);
  const {origin} = target;
  const headers = {Accept: accept ?? 'application/ld+json, application/json'};
  if (type) headers['Content-Type'] = type;
  const token = tokenFor(origin);
  if (token) headers.Authorization = `Bearer ${token}`;
  let reply, text;
  try {
    const signal = AbortSignal.timeout(PATIENCE);
    reply = await fetch(target, {headers, cache: 'no-store', signal, ...options});
    text = await reply.text();
  } catch {
    throw new Problem(origin === location.origin ? 'The node does not answer.' :
      `${target.host} does not answer, or does not list ${location.origin} under 'origins'.`);
  }
  if (reply.ok) return {text, headers: reply.headers};
  // With a token, 401 says that the node does not know it. One that lacks a right gets 403.
  if (reply.status === 401 && token && token === tokenFor(origin)) setToken(origin, null);
  const {detail, line, column} = parseJson(text) ?? {};
  throw new Problem(String(detail ?? `${target.host} answered with status ${reply.status}.`),
                    {status: reply.status, origin, line, column});
}

/** Null if it is not JSON. */
export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export async function getJson(url, options) {
  const json = parseJson((await request(url, options)).text);
  if (!json || typeof json !== 'object') throw new Problem(`${url} did not answer with JSON.`);
  return json;
}

export async function getCatalog() {
  const catalog = await getJson('streams');
  base = catalog['@id'];
  return catalog;
}

export const ask = query => getJson('sparql', {
  method: 'POST', body: query, type: 'application/sparql-query',
  accept: 'application/sparql-results+json, application/ld+json',
});
