// How cards, colors and costs look.

import { html, sentence, svg } from "../dom.js";

// Set by `learn`, for the lobby or one game: the numbers that the meters mark, and each card by id.
export const catalog = {};

export function learn(served, path = "") {
  Object.assign(catalog, served, { path, cards: new Map(served.cards.map((card) => [card.id, card])) });
}

export const cardOf = (id) => catalog.cards.get(id);

// Each color has a letter and a shape, so that none is told by its hue alone.
const MARKS = {
  grey: ["G", "M3 3h18v18H3z", 16.4],
  brown: ["B", "M12 0 25 22H-1z", 19.6],
  cyan: ["C", "M12 1.5a10.5 10.5 0 1 0 .01 0z", 16.4],
  chartreuse: ["H", "M12-.5 24.5 12 12 24.5-.5 12z", 16.4],
  scarlet: ["S", "M12-1l4.4 7.4 8.4 2-5.7 6.4.8 8.6L12 20l-7.9 3.4.8-8.6L-.8 8.4l8.4-2z", 16.8],
};
export const COLORS = Object.keys(MARKS);

export function mark(color) {
  const [letter, outline, baseline] = MARKS[color];
  return svg(
    `svg.mark.${color}`,
    { viewBox: "-1 -1 26 26", role: "img", "aria-label": color },
    svg("title", color),
    svg("path", { d: outline }),
    svg("text", { x: 12, y: baseline }, letter),
  );
}

export const marks = (colors) => html("span.marks", colors.map(mark));

export const art = (card) => html("img.art", { src: `/api/${catalog.path}art/${card.number}`, alt: "", draggable: "false" });

export function cost(seconds, parallel) {
  return html("span.cost", { is: { parallel } }, `${seconds}s ${parallel ? "parallel" : "from dice"}`);
}

export function soundLine(card) {
  const parts = [card.bands.join("+"), (card.volume > 0 || card.kind === "sample") && `vol ${card.volume}`];
  return parts.filter(Boolean).join(" · ") || (card.life ? `${card.kind} · ${card.life}s` : card.kind);
}

export function describe(card, colors = card.colors) {
  return [card.title, soundLine(card), ...colors].join(", ");
}

export function perks(card) {
  return [
    card.vp && html("span.perk.vp", `${card.vp} VP`),
    card.coins && html("span.perk.coin", { title: "coins" }, `${card.coins}¢`),
    card.grant > 0 && html("span.perk.grant", { title: "parallel seconds a turn" }, `+${card.grant}`),
  ];
}

export function prices(card) {
  return html(
    "span.prices",
    card.dice > 0 && html("span.cost", { title: "seconds from dice" }, `${card.dice}s`),
    card.parallel > 0 && html("span.cost.parallel", { title: "parallel seconds" }, `${card.parallel}s`),
  );
}

// The inside of a card in a hand or queue.
export function face(card, colors = card.colors) {
  return [
    art(card),
    prices(card),
    (card.volume > 0 || card.kind === "sample") && html("span.volume-tag", `vol ${card.volume}`),
    html("span.title", card.title),
    card.kind === "effect" && html("span.text", card.text),
    html("span.sound", card.kind === "loop" && !card.bands.length ? card.kind : card.bands.join("+")),
    html("span.foot", marks(colors), card.life > 0 && html("span.life", `${card.life}s`), html("span.perks", perks(card))),
  ];
}

export const copies = (count) => count > 1 && html("span.copies", `${count} × `);

// A card to read in a list, with all that it does.
export function entry(card, count = 1) {
  const name = html("span.title", copies(count), card.title, " ", marks(card.colors));
  return html("span.entry", art(card), html("span", name, html("span.stats", sentence(card.stats), "."), card.text && html("span.text", card.text)));
}

// The inside of a card in play, or in any list.
export function strip(card, colors = card.colors, note = soundLine(card)) {
  return [art(card), html("span.lines", html("span.title", card.title), html("span.sound", marks(colors), html("span.facts", note)))];
}
