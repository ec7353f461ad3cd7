// Scores in their parts, and the end of the night.

import { html } from "../dom.js";
import { term } from "../help.js";
import { cardOf } from "./cards.js";

export const partOf = (played, board) => board.parts.find(({ order }) => order === played.order);

export function worth({ card, vp, coins }) {
  const printed = cardOf(card);
  return [printed.vp && `${vp} VP`, printed.coins && `${coins} coin${coins === 1 ? "" : "s"}`].filter(Boolean).join(" and ");
}

// What a card in play scores now, on its corner.
export function badge(played, board) {
  const part = partOf(played, board);
  if (!part) return null;
  const card = cardOf(played.card);
  return html(
    "span.badge",
    { is: { tolled: part.vp < part.clean_vp || part.coins < part.clean_coins } },
    card.vp && html("span.vp", `${part.vp} VP`),
    card.coins && html("span.coin", `${part.coins}¢`),
  );
}

function partsTable(board, seat, heading, explained) {
  const [dj, uncounted] = [board.djs[seat], board.ending === "curfew"];
  const cell = (printed, now, clean) => html("td", printed ? [now < clean && html("s", clean), now] : "");
  const row = (part) => {
    const card = cardOf(part.card);
    const name = html("th", { scope: "row" }, card.title, explained && html("span.text", card.text));
    return html("tr", name, cell(card.vp, part.vp, part.clean_vp), cell(card.coins, part.coins, part.clean_coins));
  };
  const parts = board.parts.filter(({ owner }) => owner === seat);
  return html(
    "table.parts",
    { is: { uncounted } },
    html("thead", html("tr", html("th", heading), html("th", term("VP")), html("th", term("Coins")))),
    html("tbody", parts.length ? parts.map(row) : html("tr", html("td.note", { colspan: 3 }, "No card in play scores."))),
    parts.length > 0 && html("tfoot", html("tr", html("th", "Total"), html("td", dj.vp), html("td", dj.coins))),
  );
}

export function scoreParts(board, seat) {
  return [partsTable(board, seat, "Card", true), board.toll && html("p.alerts.spoils", board.toll), html("p.stats", "Coins count only if the night ", term("Closing", "closes"), ".")];
}

// `lastMove` is in words, and tells a forfeit's cause.
export function ending(board, table, lastMove, ...more) {
  const forfeit = board.ending === "forfeit" && html("p", table.words(lastMove));
  const winner = board.rewards.indexOf(1);
  const title = winner < 0 ? "A draw" : winner === table.you ? "You win!" : [table.who(winner), " wins"];
  const byPoints = !forfeit && board.culprit === null;
  const seats = winner === 1 ? [1, 0] : [0, 1];
  return html(
    "div.ending",
    html("h2", title, (byPoints || board.ending === "closed") && html("span.final", seats.map((seat) => board.final_scores[seat]).join(" to "))),
    forfeit || board.reasons.map((reason) => html("p", table.words(reason))),
    more,
    !forfeit && seats.map((seat) => partsTable(board, seat, table.who(seat), false)),
  );
}
