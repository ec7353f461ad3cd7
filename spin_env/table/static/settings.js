// What outlives a reload, and the dropdowns that set it.

import { html } from "./dom.js";

const PAUSES = { slow: 1800, normal: 800, fast: 200, instant: 0 };
const remembered = new Map(); // in case the browser keeps nothing

export function kept(name) {
  try {
    return remembered.get(name) ?? JSON.parse(localStorage.getItem(`spin.${name}`));
  } catch {
    return null;
  }
}

export function keep(name, value) {
  remembered.set(name, value);
  try {
    localStorage.setItem(`spin.${name}`, JSON.stringify(value));
  } catch {
    // As above.
  }
}

// The value kept, if this table offers it too.
export const keptAmong = (name, offered, otherwise) => (offered.includes(kept(name)) ? kept(name) : otherwise);

// A cookie, since all else is kept by port, and each start of the table may have another.
export const isNewcomer = (game) => !document.cookie.includes(`spin_played_${game}=`);
export const notePlayed = (game) => (document.cookie = `spin_played_${game}=1; max-age=31536000; SameSite=Strict`);

export function chooser(label, options, chosen, choose) {
  const option = ([value, text]) => html("option", { value, selected: value === chosen }, text ?? value);
  const select = html("select", { "data-key": label, "aria-label": label, onchange: (event) => choose(event.target.value) }, options.map(option));
  return html("label", html("span", label), select);
}

// `shown` has the text of each value that is not its own.
export const keptChooser = (label, name, offered, chosen, shown = {}) => chooser(label, offered.map((one) => [one, shown[one]]), chosen, (one) => keep(name, one));

const pace = () => keptAmong("pace", Object.keys(PAUSES), "normal");
export const pause = () => PAUSES[pace()];
export const paceChooser = () => keptChooser("Pace", "pace", Object.keys(PAUSES), pace());
