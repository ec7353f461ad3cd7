// What a clicked piece is. The keys are those that the server gives each move as its subjects.

import { html, sentence } from "../dom.js";
import { term } from "../help.js";
import { dieFace } from "./booth.js";
import { art, cardOf, entry, marks } from "./cards.js";
import { partOf, scoreParts, worth } from "./score.js";

const LINKS = { opponent: "It attached to the opponent's end.", loop: "It attached through a color loop." };

export function inPlay(board) {
  return [...board.mixer, ...board.djs.flatMap((dj) => [...dj.playlist, ...dj.effects])];
}

// The card that a key names, as {card, colors} and, if it is in play, all else that the board says of it.
export function cardAt(key, board) {
  const [kind, place, card] = key.split(":");
  const dj = board.djs[place];
  if (kind === "played") return inPlay(board).find(({ order }) => order === Number(place));
  if (kind === "queue") return { card, colors: dj.queue_colors[dj.queue.indexOf(card)] };
  return kind === "hand" ? { card, colors: cardOf(card).colors } : null;
}

function cardDetails({ card: id, colors }, ...notes) {
  const card = cardOf(id);
  return html(
    "div.details",
    art(card),
    html("div", html("h2", card.title, marks(colors)), html("p.stats", sentence(card.stats))),
    card.text && html("p.text", card.text),
    String(colors.toSorted()) !== String(card.colors.toSorted()) && html("p.stats", `With the cards now in play it has ${colors.join(" and ") || "no color"}.`),
    notes.filter(Boolean).map((note) => html("p.stats", note)),
  );
}

function playedDetails(played, board, who) {
  const part = partOf(played, board);
  return cardDetails(
    played,
    ["Played by ", who(played.owner), ". ", part && ["It now scores ", worth(part), ". ", board.toll]],
    played.clock > 0 && [`${played.clock}s of its `, term("Life", "life"), " are left."],
    played.chosen && `It filters out ${played.chosen}.`,
    LINKS[played.link],
  );
}

const cardList = (counts) => html("ol.card-list", counts.map(([id, count]) => html("li", entry(cardOf(id), count))));

// Its heading, and then whatever goes below its moves.
export function details({ key, card }, board, { who, crates }) {
  if (!key) return [cardDetails({ card: card.card, colors: cardOf(card.card).colors }, "It has since left that place.")];
  const [kind, place, which] = key.split(":");
  if (card) return [kind === "played" ? playedDetails(cardAt(key, board), board, who) : cardDetails(cardAt(key, board))];
  const dj = board.djs[place];
  const heading = (title) => html("h2", title, html("span.whose", who(dj.seat)));
  const plain = (...parts) => html("div.details.plain", parts);
  const inOrder = (ids) => cardList(ids.map((id) => [id, 1]));
  if (kind === "score") return [plain(heading("Score"), scoreParts(board, dj.seat))];
  if (kind === "bin") return [plain(heading("Bin"), html("p.stats", dj.bin.length ? "Newest first:" : "Empty."), inOrder(dj.bin.toReversed()))];
  if (kind === "die") {
    const value = dj.dice[which];
    return [plain(html("span.die", { is: { empty: !value } }, dieFace(value)), heading(`Die ${Number(which) + 1} holds ${value}s`))];
  }
  const { name, about, cards } = crates[dj.seat];
  return [
    plain(heading("Crate"), html("p.stats", html("b", name), `, with ${dj.crate_size} left.`)),
    dj.crate_top.length > 0 && [html("h3", "Known, from the top"), inOrder(dj.crate_top)],
    html("h3", "It started with"),
    html("p.stats", about),
    cards && cardList(Object.entries(cards)),
  ];
}
