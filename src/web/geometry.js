// GeoSPARQL's WKT and GeoJSON literals as GeoJSON geometries.
import {parseJson} from './http.js';
import {rowAbout} from './rdf.js';

const GEO = 'http://www.opengis.net/ont/geosparql#';
// How deep each type nests its positions.
const DEPTHS = {Point: 0, MultiPoint: 1, LineString: 1, MultiLineString: 2, Polygon: 2,
                MultiPolygon: 3};

export const isGeometry = term =>
  term.datatype === `${GEO}wktLiteral` || term.datatype === `${GEO}geoJSONLiteral`;

/** A row's geometry literal: its own, or else that of its geo:hasGeometry or the like. */
export function geometryTerm(row) {
  const own = each => each?.values.find(([, term]) => isGeometry(term))?.[1];
  let term = own(row);
  for (const [predicate, object] of row.values)
    if (!term && predicate.startsWith(`${GEO}has`)) term = own(rowAbout(row, object));
  return term;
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
  if (tokens.at(-1) === '(') return readList(tokens, () => readCoordinates(tokens, isLatitudeFirst));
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
  return readTagged(body.toUpperCase().match(/[(),]|[^\s(),]+/g).reverse(), system.endsWith('4326'));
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
