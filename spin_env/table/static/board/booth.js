// One DJ's side of the table: score, dice, piles, queue, hand and effects.

import { html, refill, times } from "../dom.js";
import { term } from "../help.js";
import { cardOf, catalog, describe, face, mark, prices, strip } from "./cards.js";
import { playedPiece } from "./playlists.js";

const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const MOST_BACKS = 6;
const MOST_FACES = 8; // in a queue and hand together; beyond that they are strips

export const dieFace = (value) => (value ? times(9, (i) => html("i", { is: { pip: PIPS[value].includes(i) } })) : "0");

function parallelSeconds(dj, moving) {
  const held = Object.entries(moving ? dj.parallel : dj.grants).filter(([, seconds]) => seconds > 0);
  const chip = ([kind, seconds]) => html("span.cost.parallel", `${seconds}s`, kind !== "any" && mark(kind));
  return html("div.seconds", (held.length ? held : [["any", 0]]).map(chip));
}

const shelf = (name, title, ...parts) => html(`div.shelf.${name}`, html("h3", title), html("div.items", parts));

// `large` booths show whole cards; the others, strips.
export function showBooth(root, board, dj, large, { who, piece, crates }) {
  const moving = board.to_move === dj.seat && !board.ending;
  const whole = large && dj.queue.length + dj.hand.length <= MOST_FACES;
  const held = (zone, id, colors = cardOf(id).colors) => {
    const card = cardOf(id);
    const inside = whole ? face(card, colors) : [strip(card, colors), large && prices(card)];
    return piece(`${zone}:${dj.seat}:${id}`, whole ? "card" : "strip", describe(card, colors), inside);
  };
  const die = (value, i) => piece(`die:${dj.seat}:${i}`, value ? "die" : "die.empty", `die ${i + 1}, at ${value}`, dieFace(value));
  const pile = (name, size, note) =>
    piece(`${name}:${dj.seat}`, `pile.${name}`, `${name}, ${size} cards`, html("span", html("b", size), " ", name), note && html("small", note));
  const coins = dj.coins === 1 ? "coin" : "coins";
  const points = [html("b.vp", dj.vp), " VP ", html("b.coin", dj.coins), " ", coins];
  const score = piece(`score:${dj.seat}`, "score", `score, ${dj.vp} VP and ${dj.coins} ${coins}`, points);
  const hidden = dj.hand_size - dj.hand.length;
  const backs = html("span.backs", { role: "img", "aria-label": `${hidden} hidden cards` }, times(Math.min(hidden, MOST_BACKS), () => html("i")));

  root.className = `booth seat-${dj.seat}`;
  root.classList.toggle("large", large);
  root.classList.toggle("packed", large && !whole);
  root.classList.toggle("moving", moving);
  root.setAttribute("aria-label", who(dj.seat).textContent);
  refill(
    root,
    html(
      "div.desk",
      html("div.plate", html("h2", who(dj.seat)), score),
      shelf("dice", moving && board.borrowing ? term("Borrow", "Dice, borrowing") : term("Dice"), dj.dice.map(die)),
      shelf(
        "time",
        [term("Parallel"), !moving && html("span.later", " next turn")],
        parallelSeconds(dj, moving),
        moving && board.cue && html("span.cue", term("Cue", "cue waiting")),
      ),
      dj.effects.length > 0 && shelf("effects", term("Effects"), dj.effects.map((played) => playedPiece(played, board, piece))),
      html("div.piles", pile("crate", dj.crate_size, crates[dj.seat].name), pile("bin", dj.bin.length)),
    ),
    html(
      "div.holdings",
      shelf(
        "queue",
        term("Queue"),
        dj.queue.map((id, i) => held("queue", id, dj.queue_colors[i])),
        times(catalog.queue_limit - dj.queue.length, () => html("span.slot")),
      ),
      shelf("hand", [term("Hand"), ` · ${dj.hand_size}`], dj.hand.map((id) => held("hand", id)), hidden > 0 && backs),
    ),
  );
}
