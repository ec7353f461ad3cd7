// The mixer: band meters, volume, countdown, night clock and crowd. Built once, so that it can glide.

import { byId, html, refill, svg, times } from "../dom.js";
import { term } from "../help.js";
import { catalog } from "./cards.js";

const BAND_CELLS = 5;
const DIAL_TOP = 14;
const SWEEP = 200; // degrees of the volume dial
const CROWD = 30;

const angle = (volume) => (Math.min(volume, DIAL_TOP) / DIAL_TOP - 0.5) * SWEEP;
const onDial = (degrees, radius) => [Math.sin, (a) => -Math.cos(a)].map((f) => radius * f((degrees * Math.PI) / 180));

function dialCell(volume) {
  const [from, to] = [angle(volume - 1) + 1, angle(volume) - 1];
  const d = `M${onDial(from, 100)}A100 100 0 0 1 ${onDial(to, 100)}L${onDial(to, 78)}A78 78 0 0 0 ${onDial(from, 78)}z`;
  return svg("path.cell", { d, is: { over: volume > catalog.full_volume }, "--heat": volume / catalog.full_volume });
}

function dialLabel(volume) {
  const [x, y] = onDial(angle(volume), 114);
  return svg("text.tick", { x, y, is: { goal: volume === catalog.full_volume } }, volume);
}

function fan(index) {
  const [x, y] = [12 + index * 33.5, 12 + ((index * 7) % 5) * 3];
  const arms = ["", `M${x - 8} ${y + 16}l-7-25`, "", `M${x + 8} ${y + 16}l7-25M${x - 8} ${y + 16}l-6-24`, `M${x + 8} ${y + 16}l8-24`];
  const body = `M${x - 14} 60V${y + 22}q0-12 14-12t14 12V60z`;
  return svg("g.fan", svg("circle", { cx: x, cy: y, r: 7.5 }), svg("path", { d: body }), svg("path.arms", { d: arms[(index * 3) % 5] }));
}

export class Mixer {
  constructor() {
    const gauge = (name, ...parts) => html(`div.gauge.${name}`, parts);
    this.bands = catalog.bands.map((name) => {
      const cells = times(BAND_CELLS, (i) => html("i.cell", { is: { over: i >= catalog.band_limit }, "--heat": i / 2 }));
      const count = html("b");
      const meter = { role: "meter", "aria-label": name, "aria-valuemin": 0, "aria-valuemax": catalog.band_limit };
      return { cells, count, root: html("div.band", meter, count, html("div.cells", cells), html("span", name)) };
    });
    this.cells = times(DIAL_TOP, (i) => dialCell(i + 1));
    this.needle = svg("path.needle", { d: "M-4-56 0-92 4-56z" });
    this.level = svg("text.level", { y: -12 });
    this.unit = svg("text.unit", { y: 14 });
    const goal = angle(catalog.full_volume);
    this.dial = svg(
      "svg",
      { viewBox: "-128 -124 256 150", role: "meter", "aria-label": "volume", "aria-valuemin": 0, "aria-valuemax": catalog.full_volume },
      this.cells,
      svg("path.goal-line", { d: `M${onDial(goal, 70)}L${onDial(goal, 105)}` }),
      times(DIAL_TOP / 2 + 1, (i) => dialLabel(2 * i)),
      [this.needle, this.level, this.unit],
    );
    this.countdown = gauge("countdown");
    this.clock = gauge("clock");
    this.mood = html("p.mood");
    this.zone = html("div.zone", { role: "group", "aria-label": "Mixer zone" });
    this.fans = times(CROWD, fan);
    const limit = html("span.limit", { "--limit": catalog.band_limit / BAND_CELLS }, `max ${catalog.band_limit}`);
    refill(
      byId("mixer"),
      svg("svg.crowd", { viewBox: "0 0 1000 52", preserveAspectRatio: "xMidYMax slice", "aria-hidden": "true" }, this.fans),
      html("div.gauges", gauge("bands", this.bands.map((band) => band.root), limit), gauge("volume", this.dial), html("div.timers", this.countdown, this.clock)),
      html("div.floor", this.mood, this.zone),
    );
  }

  show(board, who, zone) {
    this.board = board;
    this.bands.forEach(({ root, count }, i) => {
      count.textContent = board.bands[i];
      root.classList.toggle("overloaded", board.bands[i] > catalog.band_limit);
      root.setAttribute("aria-valuenow", board.bands[i]);
    });
    this.level.textContent = board.level;
    this.unit.textContent = board.level === board.volume ? "volume" : `capped from ${board.volume}`;
    this.dial.setAttribute("aria-valuenow", board.level);
    this.needle.style.rotate = `${angle(board.level)}deg`;
    this.foresee(null);
    this.#showTimers(board);
    this.#showCrowd(board, who);
    refill(this.zone, zone);
    const { classList } = byId("mixer");
    classList.toggle("spoiled", board.culprit !== null);
    classList.toggle("distorted", board.distorted);
    classList.toggle("closing", board.countdown > 0);
  }

  // Light the meters, and outline the cells that a move would change. `mix` is null for no move.
  foresee(mix) {
    const light = (cells, now, then = now) =>
      cells.forEach((cell, i) => {
        cell.classList.toggle("lit", i < now);
        cell.classList.toggle("foreseen", i < now !== i < then);
      });
    this.bands.forEach(({ cells }, i) => light(cells, this.board.bands[i], mix?.bands[i]));
    light(this.cells, this.board.level, mix?.level);
  }

  #showTimers(board) {
    const turns = catalog.closing_turns;
    const running = board.wobbling ? "wobbling" : `${Math.min(board.countdown, turns)} of ${turns}`;
    const lamp = (i) => html("i.lamp", { is: { lit: i < board.countdown, wobbling: board.wobbling && i === Math.min(board.countdown, turns) - 1 } }, i + 1);
    refill(
      this.countdown,
      html("h3", term("Countdown"), html("span", board.countdown ? running : `needs all bands, volume ${catalog.full_volume}`)),
      html("div.lamps", { "aria-hidden": "true" }, times(turns, lamp)),
    );
    const late = board.night_clock >= board.curfew;
    refill(
      this.clock,
      html("h3", term("Night clock"), html("span", { is: { late } }, term("Curfew", late ? `past curfew (${board.curfew}s)` : `curfew at ${board.curfew}s`))),
      html("div.night", html("b", board.night_clock), html("div.track", { is: { late }, "--part": Math.min(board.night_clock / board.curfew, 1) })),
    );
  }

  #showCrowd(board, who) {
    const spoiled = board.culprit !== null;
    const left = Math.max(board.patience - board.spoiled, 0);
    const staying = spoiled && board.patience ? left / board.patience : 1;
    this.fans.forEach((one, i) => one.classList.toggle("gone", ((i * 7) % CROWD) / CROWD >= staying));
    if (!spoiled) {
      const silent = catalog.bands.filter((_, i) => board.bands[i] === 0);
      const wish = silent.length === catalog.bands.length ? "The crowd is waiting" : `The crowd wants ${silent.join(", ")}`;
      return refill(this.mood, board.full ? "All four bands are heard" : wish);
    }
    const faults = [board.distorted && "Distorted", board.imbalanced && "Imbalanced"].filter(Boolean);
    const pips = board.patience <= 10 && times(board.patience, (i) => html("i", { is: { lit: i < left } }));
    refill(
      this.mood,
      html("b", faults.map((fault, i) => [i > 0 && " and ", term(fault)]), "!"),
      html("span", term("Culprit"), ": ", who(board.culprit)),
      html("span.patience", board.patience ? [html("span", term("Patience"), `: ${left} turn${left === 1 ? "" : "s"}`), pips] : "Endless patience"),
    );
  }
}
