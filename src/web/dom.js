// Building the page. A string only ever becomes a text node, so no content can be markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (name === 'style') Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

/** h('p.quiet', {title: 'x', onclick: f}, children...). The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function setChildren(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

/** Leaves equal text alone, so that selections last and screen readers do not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const themeColour = name =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const swatch = colour => h('span.swatch', {style: {background: colour}});

/** What went wrong, with a way to sign in if that might help. */
export function problemNote(problem) {
  const signIn = () => dispatchEvent(new CustomEvent('sign-in', {detail: problem.origin}));
  return h('p.problem', {role: 'alert'}, problem.message,
           problem.isRefusal && h('button', {type: 'button', onclick: signIn}, 'Sign in'));
}

export const card = ({title, unit, note, wide}, ...children) =>
  h(`section.card${wide ? '.wide' : ''}`,
    h('header', h('h3', title, unit && h('span.unit', ` ${unit}`)),
      note && h('span.quiet', note)),
    children);

export const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));

/** Calls `work` now, and again some time after each call ends, while the tab is in view. */
export async function repeat(signal, milliseconds, work) {
  while (!signal.aborted) {
    if (!document.hidden) await work();
    await sleep(milliseconds);
  }
}

/**
 * Draws the panels that are `stale`, one to a task so that input is handled in between. Drawing
 * gets a quarter of the time at most.
 */
export function keepDrawn(signal, panels) {
  addEventListener('theme', () => panels().forEach(panel => { panel.stale = true; }), {signal});
  repeat(signal, 200, async () => {
    for (const panel of panels()) {
      if (!panel.stale || !panel.view.isConnected || signal.aborted) continue;
      const start = performance.now();
      panel.stale = false;
      try {
        panel.draw();
      } catch (error) {
        reportError(error); // the other panels go on
      }
      await sleep(3 * (performance.now() - start));
    }
  });
}
