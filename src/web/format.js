// Numbers, times, names and colours as people read them.

const precise = new Intl.NumberFormat(undefined, {maximumSignificantDigits: 3});
const whole = new Intl.NumberFormat(undefined, {maximumFractionDigits: 0});
const minutes = new Intl.DateTimeFormat(undefined, {timeStyle: 'short', hourCycle: 'h23'});
const seconds = new Intl.DateTimeFormat(undefined, {timeStyle: 'medium', hourCycle: 'h23'});
const days = new Intl.DateTimeFormat(undefined, {dateStyle: 'medium'});

export const DAY = 86400e3;

export const formatNumber = number => (Math.abs(number) >= 100 ? whole : precise).format(number);

export const counted = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatTime(time) {
  if (!Number.isFinite(time)) return '';
  const isRecent = Math.abs(Date.now() - time) < DAY / 2;
  return isRecent ? seconds.format(time) : `${days.format(time)} ${seconds.format(time)}`;
}

/** For an axis whose ticks are `step` milliseconds apart. */
export const formatTick = (time, step) =>
  (step >= DAY ? days : step >= 60e3 ? minutes : seconds).format(time);

export function formatAge(milliseconds) {
  const [unit, size] = [['d', DAY], ['h', 3600e3], ['min', 60e3]]
    .find(([, each]) => milliseconds >= 2 * each) ?? ['s', 1000];
  return `${Math.max(0, Math.round(milliseconds / size))} ${unit}`;
}

export const shorten = (text, most = 200) =>
  text.length > most ? `${text.slice(0, most)}…` : text;

export const byName = new Intl.Collator(undefined, {numeric: true}).compare;

// Each can be told from the others, and from both backgrounds.
const PALETTE = ['#3b82f6', '#e8890c', '#10a37f', '#d9468f', '#8b5cf6', '#0fb0cc', '#b59b00',
                 '#e5484d', '#7c8798', '#65a30d', '#a1673a', '#c084fc'];

/** Returns a function that gives each name a colour, and the same one each time. */
export function palette() {
  const given = new Map();
  return name => {
    if (!given.has(name) && given.size < 1000)
      given.set(name, PALETTE[given.size % PALETTE.length]);
    return given.get(name) ?? PALETTE[0];
  };
}

const RAMP = [[59, 130, 246], [245, 184, 0], [220, 38, 38]];

/** From blue through yellow to red, for a number between `min` and `max`. */
export function rampColour(number, min, max) {
  const place = 2 * Math.min(1, Math.max(0, max > min ? (number - min) / (max - min) : 0));
  const index = place > 1 ? 1 : 0;
  const mix = (low, i) => Math.round(low + (RAMP[index + 1][i] - low) * (place - index));
  return `rgb(${RAMP[index].map(mix).join(' ')})`;
}
