// How fast agents' moves and replays go by. The choice outlives a reload.

import { html } from "./dom.js";

const PAUSES = { slow: 1800, normal: 800, fast: 200, instant: 0 };

let pace = "normal";
try {
  if (Object.hasOwn(PAUSES, localStorage.pace)) pace = localStorage.pace;
} catch {
  // The browser keeps nothing.
}

export const pause = () => PAUSES[pace];

export function chooser(label, options, chosen, choose) {
  const option = ([value, text]) => html("option", { value, selected: value === chosen }, text);
  return html("label", label, html("select", { "data-key": label, onchange: (event) => choose(event.target.value) }, options.map(option)));
}

export function paceChooser() {
  return chooser("Pace", Object.keys(PAUSES).map((name) => [name, name]), pace, (name) => {
    pace = name;
    try {
      localStorage.pace = name;
    } catch {
      // As above.
    }
  });
}
