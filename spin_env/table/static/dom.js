// Building elements. Strings only ever become text nodes or attribute values, never markup.

export const byId = (id) => document.getElementById(id);

function fill(element, classes, parts) {
  element.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node || typeof part === "string" || typeof part === "number") element.append(part);
    else if (part) for (const [name, value] of Object.entries(part)) assign(element, name, value);
  }
  return element;
}

function assign(element, name, value) {
  if (value === null || value === undefined || value === false) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name.startsWith("--")) element.style.setProperty(name, value);
  else if (name === "is") element.classList.add(...Object.keys(value).filter((key) => value[key]));
  else element.setAttribute(name, value === true ? "" : value);
}

// html("button.primary", {onclick, is: {wide: true}}, "Text", child). False and null parts are skipped.
export function html(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

export const times = (count, make) => Array.from({ length: Math.max(count, 0) }, (_, index) => make(index));

export const byKey = (key, root = document) => root.querySelector(`[data-key="${CSS.escape(key)}"]`);

// Replace what `parent` holds. Keyboard focus stays on whatever has the same `data-key`.
export function refill(parent, ...parts) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren();
  fill(parent, [], parts);
  if (key) byKey(key, parent)?.focus({ preventScroll: true });
}

export const percent = (part) => (part > 0 && part < 0.005 ? "<1%" : `${Math.round(100 * part)}%`);

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
