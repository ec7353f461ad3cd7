// The table of Spin til Dawn.

import { byId, html, refill, sentence } from "../dom.js";

const SUITS = { s: "♠", h: "♥", d: "♦", c: "♣" };

function cell(text) {
  const [, rank, suit, wild] = text.match(/^(10|\w)([shdc])(\*?)$/) ?? [];
  return html("td", suit ? html(`span.playing-card.suit-${suit}`, { title: text }, rank, SUITS[suit], wild) : text);
}

export function showDawn(board, table) {
  const dj = ({ virtue, hope, chips, roles }, seat) =>
    html(
      `section.booth.seat-${seat}`,
      { is: { moving: seat === board.to_move && !board.ending } },
      html("h2", table.who(seat)),
      html("p.stats", sentence([virtue, ...roles].join(" · "))),
      html("p.tally", html("b", hope), " hope ", html("b.coin", chips), chips === 1 ? " chip" : " chips"),
    );
  // A library is long, so it goes under its DJ's slots.
  const row = ([label, cells, note]) => [
    html("tr", html("th", label.trim()), cells.map(cell)),
    note && table.seatNames.includes(label) && html("tr.library", html("td"), html("td", { colspan: 5 }, `Library: ${note}`)),
  ];
  const hope = board.djs.reduce((sum, one) => sum + one.hope, 0);
  refill(
    byId("dawn"),
    html("section.scene", html("h2", board.title), html("p", sentence(board.progress)), html("p.stats", board.opening)),
    html("div.djs", board.djs.map(dj)),
    html("p.hope", `Hope so far: ${hope}. The palace needs ${board.threshold}.`, html("progress", { value: hope, max: board.threshold || 1 })),
    html("section.stage", board.rows.length > 0 && html("table", html("tbody", board.rows.map(row))), board.notes.map((note) => html("p", note)), html("p.prompt", board.result)),
  );
}
