// The review of a replay: the graph, which is also the slider, and the costliest moves.

import { cardNamed, effects } from "./board/moves.js";
import { byId, html, percent, refill, sentence, svg } from "./dom.js";

// The server gives expected rewards, from -1 to 1. `gap` is the difference of two.
const SCALES = {
  chance: { name: "chance to win", show: (reward) => percent((reward + 1) / 2), gap: (reward) => percent(reward / 2) },
  reward: { name: "expected reward", show: (reward) => reward.toFixed(2).replace("-0.00", "0.00").replace("-", "−"), gap: (reward) => reward.toFixed(2) },
};

export class Review {
  #judged = null;
  #drawnFor = null;

  constructor(table, last, jump, showMistake) {
    Object.assign(this, { table, last, showMistake });
    this.slider = html("input", { type: "range", min: 0, max: last, value: 0, "aria-label": "Move", oninput: () => jump(Number(this.slider.value)) });
    this.plot = html("div.plot");
    this.reading = html("p.reading");
    this.frame = html("div.frame", this.plot, html("i.cursor"), this.slider);
    refill(byId("chart"), this.reading, this.frame);
    this.reading.textContent = "Reviewing the game…";
    byId("show-drawer").textContent = "Review";
  }

  learn(judged) {
    [this.#judged, this.scale] = [judged, SCALES[judged.scale]];
    const row = (mistake) =>
      html(
        "li",
        html(
          `button.mistake.seat-${mistake.seat}`,
          { "data-number": mistake.number, title: `Move ${mistake.number}: ${mistake.played.label}`, onclick: () => this.showMistake(mistake) },
          html(`b.cost-of.${mistake.grade}`, `−${this.scale.gap(mistake.best.standing - mistake.played.standing)}`),
          html("span", `${mistake.number}. `, this.table.asOf(mistake.number, () => this.table.shortName(mistake.seat)), ": ", mistake.played.label),
        ),
      );
    const none = html("p.note", `No move cost much, as ${judged.judge} sees it.`);
    refill(byId("mistakes"), html("h3", "Costliest moves"), judged.mistakes.length ? html("ol", judged.mistakes.map(row)) : none);
  }

  fail(message) {
    this.reading.textContent = "";
    refill(byId("mistakes"), html("p.note", message));
  }

  // Show that the replay is after move `number`, as `seat` saw it.
  point(number, seat) {
    this.slider.value = number;
    this.frame.style.setProperty("--at", number / (this.last || 1));
    if (!this.#judged) return;
    const { standings, scale } = this.#judged;
    const seats = scale === "chance" ? [Math.max(seat, 0)] : [...standings[0].keys()];
    if (String(seats) !== this.#drawnFor) this.#draw(seats);
    const reading = (one) => html(`span.seat-${one}`, this.table.shortName(one), " ", html("b", this.scale.show(standings[number][one])));
    refill(this.reading, html("span", sentence(this.scale.name)), seats.map(reading));
    for (const row of byId("mistakes").querySelectorAll(".mistake")) row.ariaCurrent = Number(row.dataset.number) === number + 1;
  }

  // What the judge says of the move after `number`, if it was costly.
  verdict(number) {
    const mistake = this.#judged?.mistakes.find((one) => one.number === number + 1);
    if (!mistake) return null;
    const { seat, grade, fault, played, best } = mistake;
    const option = (kind, title, move) =>
      html(`div.option.${kind}`, html("h3", title, html("b", this.scale.show(move.standing))), effects(move, this.table), (move === played || move.card !== played.card) && cardNamed(move));
    const content = html(
      "div.verdict",
      html("h2", `Move ${mistake.number}: `, html(`span.grade.${grade}`, grade), " by ", this.table.shortName(seat)),
      option("played", fault ? sentence(fault) : "The move made", played),
      option("best", best.standing === 1 && this.#judged.scale === "chance" ? "The sure win" : "The judge's choice", best),
      html("p.note", `Each figure is the ${this.scale.name} after that move, on what the player knew, if ${this.#judged.judge} played every seat from there.`),
    );
    return { name: sentence(grade), content };
  }

  #draw(seats) {
    this.#drawnFor = String(seats);
    const { standings, mistakes } = this.#judged;
    const across = (number) => number / (this.last || 1);
    const down = (number, seat) => (1 - standings[number][seat]) / 2;
    const line = (seat) => standings.map((_, number) => `${100 * across(number)},${100 * down(number, seat)}`).join(" ");
    const dot = ({ number, seat, grade }) =>
      html(`i.dot.${grade}`, { "--x": across(number - 1), "--y": down(number - 1, seats.length > 1 ? seat : seats[0]) });
    const picture = svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `The ${this.scale.name}, move by move` },
      seats.length === 1 && svg(`polygon.seat-${seats[0]}`, { points: `0,100 ${line(seats[0])} 100,100` }),
      svg("path.even", { d: "M0 50H100" }),
      seats.map((seat) => svg(`polyline.seat-${seat}`, { points: line(seat) })),
    );
    refill(this.plot, picture, html("span.axis", [1, -1].map((reward) => html("span", this.scale.show(reward)))), mistakes.map(dot));
  }
}
