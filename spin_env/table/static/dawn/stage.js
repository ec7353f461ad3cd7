// The scene in progress: its story, and the cards of a part, a meeting or an event.

import { html, sentence, times } from "../dom.js";
import { term } from "../help.js";
import { ledger } from "./accounts.js";
import { chips, emptyPlace, playingCard, spoken } from "./cards.js";

const MIXER = [2, 3, 4];

function part({ dj, world, narrator, verdict }, table, board) {
  const side = (who, role, saying, virtue) =>
    html(
      `div.side.seat-${who.seat}`,
      { is: { won: who.won, beaten: who.won === false } },
      html("div.says", html("p.part-role", term(role, `The ${role}`), table.shortName(who.seat)), html("p.virtue", saying, html("b", virtue ? table.words(virtue) : "…"))),
      html("div.flipped", who.card ? playingCard(who.card) : playingCard(null), who.won && html("span.takes", "wins")),
      html("p.purse", board.resting && who === world ? html("span.stats", "chips discarded") : [html("span.stats", "holds"), chips(who.chips)]),
    );
  const stake = ({ seat, bet }, name) => html(`p.stake.seat-${seat}`, html("span.stats", name), bet === undefined ? html("span.chips", "…") : chips(bet));
  return html(
    "div.part",
    side(dj, "DJ", term("Act", "acts with"), dj.virtue),
    html(
      "div.pot",
      html("h3", term("Bet", "The stakes")),
      stake(dj, "DJ"),
      stake(world, "World"),
      html("p.narrator", term("Narrator"), table.shortName(narrator)),
    ),
    side(world, "World", term("Theme", "theme"), world.virtue),
    html("p.flip-verdict", table.words(verdict)),
  );
}

function meeting({ djs, narrator }, table, board) {
  const side = ({ seat, virtue }) =>
    html(
      `div.side.seat-${seat}`,
      html("div.says", html("p.part-role", term("DJ"), table.shortName(seat)), html("p.virtue", term("Act", "acts with"), html("b", virtue ? table.words(virtue) : "…"))),
      html("div.flipped", html("span.emblem", virtue?.at(-1) ?? "?")),
      html("p.purse", html("span.stats", "holds"), chips(board.djs[seat].chips)),
    );
  const middle = html("div.pot", html("h3", term("Meeting", "The meeting")), html("p.narrator", term("Narrator"), table.shortName(narrator), board.resting ? "has divided the chips" : "will divide the chips"));
  return html("div.part", side(djs[0]), middle, side(djs[1]));
}

function booth({ seat, slots, inertia, library, spent }, table, board) {
  const moving = seat === board.to_move && !board.ending && !board.resting;
  const slot = (card, i) => {
    const [number, inMixer] = [i + 1, MIXER.includes(i + 1)];
    const label = `${inMixer ? "Mixer" : "Record"}, slot ${number}: ${card ? spoken(card) : "empty"}`;
    return html(
      `div.place.place-${number}`,
      { is: { deck: !inMixer } },
      table.piece(`slot:${seat}:${number}`, "slot-card", label, card ? playingCard(card) : emptyPlace("empty")),
      html("small", term(inMixer ? "Mixer" : "Records", `${inMixer ? "mixer" : "record"} ${number}`)),
    );
  };
  const against = (lane) => html(`div.against.place-${lane + 2}`, inertia ? playingCard(inertia[lane]) : emptyPlace());
  const listed = library.map((card) => (card ? spoken(card) : "hidden")).join("; ") || "empty";
  return html(
    `div.decks.seat-${seat}`,
    { is: { moving, faced: Boolean(inertia) } },
    html("p.owner", table.shortName(seat)),
    times(MIXER.length, against),
    html("small.against-label", term("Inertia", "inertia")),
    slots.map(slot),
    html(
      "div.library",
      spent.length > 0 && html("small.spent", term("Spent", "spent"), `: ${spent.join(", ")}`),
      table.piece(`library:${seat}`, "pile-of", `Library: ${listed}`, library.length ? library.map(playingCard) : emptyPlace("empty")),
      html("small", term("Library", library[0] ? "library, top first" : "library")),
    ),
  );
}

function event({ booths, put_away: away }, table, board) {
  const names = away.map(({ rank, suit }) => rank + suit).join(" ");
  return html(
    "div.event-floor",
    { "data-djs": booths.length },
    booths.map((one) => booth(one, table, board)),
    html("p.stats.put-away", away.length > 0 && [term("Put away"), " ", table.words(names)]),
  );
}

// The night's accounts, over the challenge that ended it.
function dawn(about, board, table) {
  const last = html("div.event-floor", { "data-djs": board.djs.length }, html("h3", "The last challenge"), booth(board.stage.booths.at(-1), table, board));
  return [html("div.billing", html("h2", "Dawn")), html("p.story", table.words(board.status)), html("div.accounts", ledger(about, board, table), last)];
}

export function stage(about, board, table) {
  if (board.reasons.length) return dawn(about, board, table);
  const { kind, rounds } = board.stage;
  const { setting } = table.story;
  const lamps = rounds && html("span.rounds", { "aria-hidden": "true" }, times(rounds[1], (i) => html("i", { is: { lit: i < rounds[0] } })));
  return [
    html(
      "div.billing",
      html("h2", board.title),
      html("p.stats", sentence(board.progress), lamps),
      html("p.wild-rank", term("Wild", `Wild: ${about.scenes[board.scene].name}`)),
    ),
    html("p.story", setting && html("q", setting), table.words(board.opening)),
    { part, meeting, event }[kind](board.stage, table, board),
  ];
}
