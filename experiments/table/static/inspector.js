// The panel beside the table: what was clicked, its moves, follow-up choices and hints.

import { dieFace } from "./booth.js";
import { art, cardOf, cost, mark, marks, strip } from "./cards.js";
import { html, sentence } from "./dom.js";

const LINKS = { opponent: "It attached to the opponent's end.", loop: "It attached through a color loop." };

export function inPlay(board) {
  return [...board.mixer, ...board.djs.flatMap((dj) => [...dj.playlist, ...dj.effects])];
}

function cardDetails(card, colors, ...notes) {
  return html(
    "div.details",
    art(card),
    html("div", html("h2", card.title, marks(colors)), html("p.stats", sentence(card.stats))),
    card.text && html("p.text", card.text),
    String(colors.toSorted()) !== String(card.colors.toSorted()) && html("p.stats", `With the cards now in play it has ${colors.join(" and ") || "no color"}.`),
    notes.filter(Boolean).map((note) => html("p.stats", note)),
  );
}

function cardList(ids) {
  const row = (card) => html("li.strip", { title: `${sentence(card.stats)}. ${card.text}` }, strip(card));
  return html("ol.card-list", ids.map(cardOf).map(row));
}

// What the piece with this key is. The keys are those that the server gives each move as its subjects.
export function details(key, board, who) {
  const [kind, place, which] = key.split(":");
  const dj = board.djs[place];
  const heading = (title) => html("h2", title, html("span.whose", who(dj.seat)));
  const plain = (...parts) => html("div.details.plain", parts);
  if (kind === "played") {
    const played = inPlay(board).find(({ order }) => order === Number(place));
    const chosen = played.chosen && `It filters out ${played.chosen}.`;
    return cardDetails(cardOf(played.card), played.colors, ["Played by ", who(played.owner), "."], chosen, LINKS[played.link]);
  }
  if (kind === "hand") return cardDetails(cardOf(which), cardOf(which).colors);
  if (kind === "queue") return cardDetails(cardOf(which), dj.queue_colors[dj.queue.indexOf(which)]);
  if (kind === "die") {
    const value = dj.dice[which];
    return plain(html("span.die", { is: { empty: !value } }, dieFace(value)), heading(`Die ${Number(which) + 1}`));
  }
  if (kind === "bin") return plain(heading("Bin"), html("p.stats", dj.bin.length ? "Newest first:" : "Empty."), cardList(dj.bin.toReversed()));
  const known = dj.crate_top.length > 0;
  return plain(heading("Crate"), html("p.stats", `${dj.crate_size} cards.${known ? " Known, from the top:" : ""}`), known && cardList(dj.crate_top));
}

// `table` offers `play(offer)`, `foresee(mix)` and `words(text)`.
function moveButton(offer, table, ...heading) {
  const preview = (mix) => () => table.foresee(mix);
  const legal = offer.why === null;
  return html(
    "button.move",
    {
      "data-action": offer.action,
      "data-key": `move:${offer.action}`,
      "aria-disabled": !legal && "true",
      is: { spoils: offer.spoils },
      // The second click of a double click would land on whatever comes next.
      onclick: (event) => legal && event.detail < 2 && table.play(offer),
      onpointerenter: preview(offer.mix),
      onfocus: preview(offer.mix),
      onpointerleave: preview(null),
      onblur: preview(null),
    },
    html("span.deed", heading, offer.seconds > 0 && cost(offer.seconds, offer.parallel)),
    legal ? outlook(offer, table) : html("span.why", `${sentence(offer.why)}.`),
  );
}

function outlook(offer, table) {
  const turn = offer.seconds > 0 && (offer.ends_turn ? "ends your turn" : "your turn goes on");
  const changes = [...offer.changes, turn].filter(Boolean);
  return [
    changes.length > 0 && html("span.changes", changes.map((change) => html("span", change))),
    offer.alerts.length > 0 && html("span.alerts", table.words(offer.alerts.join(" "))),
  ];
}

export function moveList(offers, table) {
  const rank = (offer) => 2 * (offer.why !== null) + offer.action.startsWith("swap");
  const sorted = offers.toSorted((a, b) => rank(a) - rank(b));
  return html("div.moves", sorted.map((offer) => moveButton(offer, table, html("b", offer.label))));
}

export function prompt(board, offers, table) {
  const choice = (offer) => {
    if (!offer.card) return moveButton(offer, table, html("b", offer.color && mark(offer.color), offer.label));
    const card = cardOf(offer.card);
    const price = [card.dice > 0 && cost(card.dice, false), card.parallel > 0 && cost(card.parallel, true)];
    return moveButton(offer, table, html("span.choice", strip(card), html("span.prices", price), card.text && html("span.text", card.text)));
  };
  const title = sentence(board.prompt) + (board.swapping ? `, for ${cardOf(board.swapping).title}` : "");
  const cardsFirst = offers.toSorted((a, b) => !a.card - !b.card);
  return [html("h2.prompt", title), html("div.moves", cardsFirst.map(choice))];
}

export function advice(hint, offers, table) {
  const percent = (part) => (part < 0.005 ? "<1%" : `${Math.round(100 * part)}%`);
  const move = ({ action, label, weight }) => {
    const offer = offers.find((one) => one.action === action);
    return moveButton(offer, table, html("span.weight", { "--part": weight }, percent(weight)), html("b", label));
  };
  return [
    html("h2.prompt", `${hint.agent} would play`),
    hint.win_chance !== null && html("p.chance", "It puts your chance of winning at ", html("b", percent(hint.win_chance)), " (a draw counts half)."),
    html("div.moves", hint.moves.map(move)),
  ];
}
