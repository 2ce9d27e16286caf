// JSON-LD and query results as rows. A row is what one element says of one subject:
// {subject, time, values: [[predicate, term]...]}, and a term is {value, isResource, datatype}.
// Inline contexts are followed as far as prefixes, terms, types and @vocab; none is fetched.
import {formatTime, shorten} from './format.js';

const XSD = 'http://www.w3.org/2001/XMLSchema#';
const TYPE = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#type';
const NUMERIC = /#(decimal|double|float|\w*[iI]nteger|(unsigned)?(long|int|short|byte))$/i;

export const listOf = value => value == null ? [] : Array.isArray(value) ? value : [value];

export function localPart(iri) {
  const part = iri.slice(Math.max(iri.lastIndexOf('#'), iri.lastIndexOf('/'),
                                  iri.startsWith('urn:') ? iri.lastIndexOf(':') : -1) + 1) || iri;
  try {
    return part.includes('%') ? decodeURIComponent(part) : part;
  } catch {
    return part;
  }
}

export const isBlank = term => term.isResource && term.value.startsWith('_:');

/** NaN unless it is a finite number. */
export function numberOf(term) {
  const number = term?.datatype && NUMERIC.test(term.datatype) ? Number(term.value) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

/** A term in brief. */
export function labelOf(term) {
  if (!term) return '';
  if (term.isResource) return shorten(localPart(term.value));
  if (term.datatype === `${XSD}dateTime`) return formatTime(Date.parse(term.value)) || term.value;
  const number = numberOf(term);
  const isLongFraction = term.value.length > 12 && number % 1;
  return isLongFraction ? String(+number.toPrecision(10)) : shorten(term.value);
}

function expand(name, context, isVocabulary) {
  const definition = isVocabulary && Object.hasOwn(context, name) ? context[name] : null;
  const text = String(definition?.['@id'] ?? (typeof definition === 'string' ? definition : name));
  const colon = text.indexOf(':');
  if (colon < 0) return isVocabulary && text[0] !== '@' ? (context['@vocab'] ?? '') + text : text;
  const prefix = text[colon + 1] !== '/' && context[text.slice(0, colon)];
  return typeof prefix === 'string' ? prefix + text.slice(colon + 1) : text;
}

const resource = value => ({value, isResource: true});

function readValue(value, coercion, context, rows) {
  if (typeof value === 'number') return {value: String(value), datatype: `${XSD}double`};
  if (typeof value === 'boolean') return {value: String(value), datatype: `${XSD}boolean`};
  if (typeof value === 'string') {
    return coercion === '@id' ? resource(expand(value, context))
                              : {value, datatype: coercion && expand(coercion, context, true)};
  }
  if ('@value' in value) return readValue(value['@value'] ?? '', value['@type'], context, rows);
  return readNode(value, context, rows);
}

function readNode(node, outer, rows) {
  const context = node['@context']
    ? Object.assign({}, outer, ...listOf(node['@context']).filter(each => typeof each === 'object'))
    : outer;
  const row = {subject: resource(expand(node['@id'] ?? `_:n${rows.length}`, context)), values: []};
  rows.push(row);
  for (const key in node) {
    if (key === '@id' || key === '@context') continue;
    const predicate = expand(key, context, true);
    for (const value of listOf(node[key]?.['@list'] ?? node[key])) {
      if (value == null) continue;
      if (predicate === '@type') row.values.push([TYPE, resource(expand(value, context, true))]);
      else if (predicate === '@graph') readNode(value, context, rows);
      else if (predicate[0] !== '@')
        row.values.push([predicate, readValue(value, context[key]?.['@type'], context, rows)]);
    }
  }
  return row.subject;
}

/** A JSON-LD document as {time, rows}. One without a timestamp gets the present time. */
export function readElement(document) {
  const all = [];
  for (const node of listOf(document)) readNode(node, {}, all);
  const stamp = all[0]?.values.find(([predicate]) => predicate.endsWith('generatedAtTime'));
  const parsed = Date.parse(stamp?.[1].value);
  const element = {time: Number.isNaN(parsed) ? Date.now() : parsed};
  if (stamp) all[0].values = all[0].values.filter(pair => pair !== stamp);
  element.rows = all.filter(row => row.values.length);
  for (const row of element.rows) Object.assign(row, {time: element.time, element});
  return element;
}

/** The answer to a query of any form. A variable is a field, and ?subject is the row's subject. */
export function readAnswer(answer) {
  if (!answer.head) return readElement(answer).rows;
  const bindings = answer.results?.bindings ?? [{answer: {value: String(answer.boolean)}}];
  return bindings.map((binding, index) => {
    const values = Object.entries(binding).map(([name, {type, value, datatype}]) => [
      name, {value: type === 'bnode' ? `_:${value}` : value, datatype,
             isResource: type === 'uri' || type === 'bnode'}]);
    return {subject: values.find(([name]) => name === 'subject')?.[1] ?? resource(`_:row${index}`),
            values};
  });
}

/** The row of the same element that describes a resource. */
export function rowAbout({element}, term) {
  if (!element || !term?.isResource) return undefined;
  element.index ??= new Map(element.rows.map(row => [row.subject.value, row]));
  return element.index.get(term.value);
}

/**
 * The term that a field names: a predicate's IRI or its last part, several such parts joined by
 * slashes, `subject` or `time`.
 */
export function field(row, name) {
  for (const [predicate, term] of row.values)
    if (predicate === name || (predicate.endsWith(name) && localPart(predicate) === name))
      return term;
  if (name === 'subject') return row.subject;
  if (name === 'time' && row.time != null)
    return {value: new Date(row.time).toISOString(), datatype: `${XSD}dateTime`};
  const slash = name.includes(':') ? -1 : name.indexOf('/');
  const next = slash > 0 && rowAbout(row, field(row, name.slice(0, slash)));
  return next ? field(next, name.slice(slash + 1)) : undefined;
}

export function matches(row, where = {}) {
  return Object.entries(where).every(([name, wanted]) => {
    const isWanted = term => term?.value === wanted || labelOf(term) === wanted;
    return isWanted(field(row, name)) ||
           row.values.some(([predicate, term]) => localPart(predicate) === name && isWanted(term));
  });
}
