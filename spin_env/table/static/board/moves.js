// Moves as buttons: those of a clicked piece, a follow-up choice, or a hint. The server writes their words.

import { html, percent, sentence } from "../dom.js";
import { cardOf, cost, entry, mark } from "./cards.js";

// A move's name, cost and consequences.
export function effects(offer, table, heading = html("b", html("span", table.words(offer.label)))) {
  const deed = html("span.deed", heading, offer.seconds > 0 && cost(offer.seconds, offer.parallel));
  if (offer.why !== null) return [deed, html("span.why", `${sentence(offer.why)}.`)];
  const turn = offer.seconds > 0 && (offer.ends_turn ? "ends the turn" : "the turn goes on");
  const changes = [...offer.changes, turn].filter(Boolean);
  return [
    deed,
    offer.warning && html("b.alerts.spoils", offer.warning),
    changes.length > 0 && html("span.changes", changes.map((change) => html("span", table.words(change)))),
    offer.alerts.length > 0 && html("span.alerts", { is: { spoils: offer.spoils } }, table.words(offer.alerts.join(" "))),
  ];
}

// The card that a move names, with all that it does, since it may be nowhere on the table.
export const cardNamed = (offer) => offer.card && entry(cardOf(offer.card));

export function moveButton(offer, table, heading, ...more) {
  const preview = (foreseen) => () => table.view.foresee(foreseen);
  const name = [offer.action, ...offer.picks].join(", ");
  const wanted = name === table.wanted;
  const allowed = offer.why === null && (wanted || !table.wanted);
  return html(
    "button.move",
    {
      "data-action": name,
      "data-key": `move:${name}`,
      "aria-disabled": !allowed && "true",
      is: { wanted },
      onclick: () => allowed && table.play(offer),
      onpointerenter: preview(offer),
      onfocus: preview(offer),
      onpointerleave: preview(null),
      onblur: preview(null),
    },
    effects(offer, table, heading),
    more,
  );
}

// What the guide asks for, then what can be done, then what cannot.
const byUse = (offers, table) => {
  const rank = ({ action, why }) => (action === table.wanted ? 0 : why !== null ? 3 : /^(swap|dequeue)/.test(action) ? 2 : 1);
  return offers.toSorted((a, b) => rank(a) - rank(b));
};

// Moves of one kind go together, under what that kind does.
export function moveList(offers, table) {
  const repeats = (offer, i) => offers.slice(0, i).some(({ label, why }) => why === offer.why && label === offer.label);
  const shown = offers.filter((offer, i) => offer.why === null || (offer.seconds > 0 ? !repeats(offer, i) : offer.action === "borrow"));
  if (shown[0]?.action.startsWith("tempo")) shown.reverse(); // the fullest first
  const sorted = byUse(shown.length ? shown : offers, table);
  const kinds = [...Map.groupBy(sorted, ({ purpose }) => purpose).values()];
  const groups = kinds.map((kind) => html("div.moves", html("p.purpose", kind[0].purpose), kind.map((offer) => moveButton(offer, table))));
  return [kinds.length > 3 && shortcuts(kinds, groups), groups];
}

// For more kinds of move than fit in the panel: a button that scrolls to each one's group.
export function shortcuts(kinds, groups) {
  const shortcut = ([{ action }], i) => html("button", { tabindex: -1, onclick: () => groups[i].scrollIntoView({ block: "nearest" }) }, sentence(action.split(" ")[0]));
  return html("div.row.shortcuts", kinds.map(shortcut));
}

export function prompt(board, offers, table) {
  const choice = (offer) => {
    if (offer.card) return moveButton(offer, table, cardNamed(offer), html("span.unseen", offer.label));
    return moveButton(offer, table, html("b", offer.color && mark(offer.color), offer.label));
  };
  const { question, note } = board.prompt;
  const cardsFirst = offers.toSorted((a, b) => !a.card - !b.card);
  return [html("h2.prompt", question), note && html("p.purpose", note), html("div.moves", byUse(cardsFirst, table).map(choice))];
}

export function advice({ heading, moves, meaning, remark, win_chance: chance, chance_of: goal }, table) {
  const move = (offer, i) => {
    const weight = meaning && html("span.weight", { "--part": offer.weight }, percent(offer.weight));
    const explained = moves.findIndex(({ purpose }) => purpose === offer.purpose) < i;
    const about = offer.purpose ? !explained && html("span.purpose", offer.purpose) : cardNamed(offer);
    return moveButton(offer, table, [weight, html("b", html("span", table.words(offer.label)))], about);
  };
  return [
    html("h2.prompt", { is: { lost: chance === 0 } }, heading),
    html("p.chance", `Your chance to ${goal} is `, html("b", percent(chance)), chance % 1 ? `, with equal play${goal === "win" ? " and a draw as half" : ""}.` : "."),
    (meaning || remark) && html("p.note.meaning", meaning || remark),
    html("div.moves", moves.map(move)),
  ];
}
