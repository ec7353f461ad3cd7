// The help, and the words on the table that lead into it. The server writes each term's meaning.

import { byId, html, refill } from "./dom.js";

let meanings = {};

export function learnTerms(glossary) {
  meanings = Object.assign({}, ...Object.values(glossary));
  const row = ([name, meaning]) => [html("dt", { "data-term": name }, name), html("dd", meaning)];
  refill(byId("glossary"), Object.entries(glossary).map(([topic, terms]) => [html("h3", topic), html("dl", Object.entries(terms).map(row))]));
}

export function showHelp(name) {
  byId("help").showModal();
  for (const row of byId("help").querySelectorAll("dt")) row.classList.toggle("asked", row.dataset.term === name);
  (byId("help").querySelector(".asked") ?? byId("help-title")).scrollIntoView({ block: "center" });
}

// Not a stop for Tab: the help has a button and a key of its own.
export const term = (name, text = name) => html("span.term", { "data-term": name, title: meanings[name], onclick: () => showHelp(name) }, text);
