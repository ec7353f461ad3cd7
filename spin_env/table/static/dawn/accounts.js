// How hope was earned, and the end of the night.

import { html } from "../dom.js";
import { term } from "../help.js";

// A row for each event so far, and a column for each DJ.
export function ledger({ scenes }, board, table) {
  const seats = [...board.djs.keys()];
  const sum = (entries, ...parts) => entries.reduce((total, entry) => parts.reduce((more, part) => more + entry[part], total), 0);
  const row = (name, entries, ...parts) => {
    const cell = (own) => html("td", own.length ? sum(own, ...parts) : "");
    return html("tr", html("th", { scope: "row" }, name), seats.map((seat) => cell(entries.filter((entry) => entry.seat === seat))), cell(entries));
  };
  if (!board.ledger.length) return html("p.note", "No hope has been earned yet. It comes in events, from mixer cards that beat the inertia.");
  const events = [...Map.groupBy(board.ledger, ({ scene }) => scene)];
  return html(
    "table.parts.ledger",
    html("thead", html("tr", html("th", term("Hope")), seats.map((seat) => html("th", table.shortName(seat))), html("th", "All"))),
    html("tbody", events.map(([scene, entries]) => row(`Event ${scenes[scene].name}`, entries, "cards", "chips"))),
    html("tbody.sources", row("From cards", board.ledger, "cards"), row("From chips", board.ledger, "chips")),
    html("tfoot", row("Total", board.ledger, "cards", "chips")),
  );
}

function title({ ending, headliners }, table) {
  if (ending === "forfeit") return "The night is called off";
  if (!headliners.length) return "The Dark Message wins";
  if (headliners.includes(table.you)) return headliners.length > 1 ? "You share the headline!" : "You headline the palace!";
  return [headliners.map((seat, i) => [i > 0 && " and ", table.shortName(seat)]), headliners.length > 1 ? " share the headline" : " headlines"];
}

// `lastMove` is in words, and tells a forfeit's cause.
export function ending(board, table, lastMove, ...more) {
  const reasons = board.ending === "forfeit" ? [lastMove] : board.reasons;
  return html("div.ending", html("h2", title(board, table)), reasons.map((reason) => html("p", table.words(reason))), more);
}
