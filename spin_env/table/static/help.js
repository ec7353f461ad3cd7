// The help, and the words on the table that lead into it. The server writes each term's meaning.

import { byId, html, refill } from "./dom.js";

let meanings = {};

// From here on the page is that of `game`: its terms, and the parts marked `data-for` it.
export function learnTerms({ game, glossary }) {
  document.body.dataset.game = game;
  document.title = game === "til_dawn" ? "Spin til Dawn" : "Spin";
  meanings = Object.assign({}, ...Object.values(glossary));
  const row = ([name, text]) => [html("dt", { "data-term": name }, name), html("dd", text)];
  refill(byId("glossary"), Object.entries(glossary).map(([topic, terms]) => [html("h3", topic), html("dl", Object.entries(terms).map(row))]));
}

export function showHelp(name) {
  byId("help").showModal();
  for (const row of byId("help").querySelectorAll("dt[data-term]")) row.classList.toggle("asked", row.dataset.term === name);
  byId("help").scrollTop = 0;
  byId("help").querySelector(".asked")?.scrollIntoView({ block: "center" });
}

export const meaning = (name) => meanings[name];

// Not a stop for Tab: the help has a button and a key of its own.
export const term = (name, text = name) => html("span.term", { "data-term": name, title: meanings[name], onclick: () => showHelp(name) }, text);
