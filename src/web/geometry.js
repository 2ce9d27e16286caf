// GeoSPARQL's WKT and GeoJSON literals as GeoJSON geometries.
import {parseJson} from './http.js';
import {rowAbout} from './rdf.js';

const GEO = 'http://www.opengis.net/ont/geosparql#';
// How deep each type nests its positions.
const DEPTHS = {Point: 0, MultiPoint: 1, LineString: 1, MultiLineString: 2, Polygon: 2,
                MultiPolygon: 3};

const isGeometry = term =>
  term.datatype === `${GEO}wktLiteral` || term.datatype === `${GEO}geoJSONLiteral`;

const literalOf = row => row?.values.find(([, term]) => isGeometry(term))?.[1];

/** The rows that a row names by geo:hasGeometry and the like. */
const partsOf = row => row.values.filter(([predicate]) => predicate.startsWith(`${GEO}has`))
  .map(([, term]) => rowAbout(row, term));

/** A row's geometry literal. A geometry that hangs from a feature is the feature's alone. */
export function geometryTerm(row) {
  const own = literalOf(row);
  if (!own) return partsOf(row).map(literalOf).find(Boolean);
  if (row.element) row.element.parts ??= new Set(row.element.rows.flatMap(partsOf));
  return row.element?.parts.has(row) ? undefined : own;
}

function readList(tokens, readItem) {
  const items = [];
  if (tokens.pop() !== '(') throw new SyntaxError('expected a list');
  for (let separator = ','; separator !== ')'; separator = tokens.pop()) {
    if (separator !== ',') throw new SyntaxError('expected a comma');
    items.push(readItem());
  }
  return items;
}

function readCoordinates(tokens, isLatitudeFirst) {
  if (tokens.at(-1) === '(')
    return readList(tokens, () => readCoordinates(tokens, isLatitudeFirst));
  const numbers = [];
  while (Number.isFinite(Number(tokens.at(-1)))) numbers.push(Number(tokens.pop()));
  return isLatitudeFirst ? [numbers[1], numbers[0]] : numbers;
}

/** `tokens` is in reverse order. */
function readTagged(tokens, isLatitudeFirst) {
  const tag = tokens.pop();
  if (/^(Z|M|ZM)$/.test(tokens.at(-1))) tokens.pop();
  if (tag === 'GEOMETRYCOLLECTION') {
    return {type: 'GeometryCollection',
            geometries: readList(tokens, () => readTagged(tokens, isLatitudeFirst))};
  }
  const type = Object.keys(DEPTHS).find(name => name.toUpperCase() === tag);
  const list = readCoordinates(tokens, isLatitudeFirst);
  if (type === 'Point') return {type, coordinates: list[0]};
  return {type, coordinates: type === 'MultiPoint' ? list.map(point => point.flat()) : list};
}

function readWkt(text) {
  const [, system = 'CRS84', body] = text.match(/^\s*(?:<([^>]*)>)?(.*)$/s);
  if (!/(CRS84|\/4326)$/.test(system)) return null;
  const tokens = body.toUpperCase().match(/[(),]|[^\s(),]+/g);
  return readTagged(tokens.reverse(), system.endsWith('4326'));
}

const hasDepth = (list, depth) => Array.isArray(list) && (depth
  ? list.length > 0 && list.every(item => hasDepth(item, depth - 1))
  : Number.isFinite(list[0]) && Number.isFinite(list[1]) && Math.abs(list[1]) <= 90);

const isValid = ({type, geometries, coordinates}) => type === 'GeometryCollection'
  ? geometries.length > 0 && geometries.every(isValid)
  : Object.hasOwn(DEPTHS, type) && hasDepth(coordinates, DEPTHS[type]);

/** Null if it is malformed, empty, or not in longitude and latitude. */
export function readGeometry(text) {
  try {
    const json = parseJson(text.trimStart()[0] === '{' ? text : 'null');
    const geometry = json ? json.geometry ?? json : readWkt(text);
    return isValid(geometry) ? geometry : null;
  } catch {
    return null;
  }
}
