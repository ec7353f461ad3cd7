// What stays in view all night: the thirteen scenes, the three DJs and the palace.

import { html, refill, svg, times } from "../dom.js";
import { term } from "../help.js";
import { chips } from "./cards.js";

const STOREYS = 5;
const RISE = 336; // how far the palace climbs, in its picture's units

export const sceneKind = ({ pay }) => (pay ? "event" : "prelude");

export function scenes({ scenes: all }, board, table) {
  const one = (scene, number) => {
    const when = board.ending || number < board.scene ? "past" : number === board.scene ? "now" : "coming";
    const dots = html("span.bill", scene.djs.map((seat) => html(`i.seat-${seat}`)));
    const label = `Scene ${scene.name}, ${sceneKind(scene)}, ${when}`;
    return table.piece(`scene:${number}`, `scene.${sceneKind(scene)}.${when}`, label, html("b", scene.name), html("small", sceneKind(scene)), dots);
  };
  return [all.map(one), html("span.sunrise", { is: { now: Boolean(board.ending) } }, "Dawn")];
}

export function plates({ spirits }, board, table) {
  return board.djs.map(({ hope, chips: held, roles }, seat) => {
    const { dj, suit, name } = spirits[seat];
    const moving = seat === board.to_move && !board.ending && !board.resting;
    return table.piece(
      `dj:${seat}`,
      `dj.booth.seat-${seat}${moving ? ".moving" : ""}`,
      `${dj}, ${hope} hope, ${held} chips`,
      html("span.name", html("b", `${suit} ${dj}`), roles.map((role) => html("span.role", role))),
      html("span.stats.whom", html("bdi", table.playerName(seat)), " · ", html("bdi", table.story.djs[seat] || name)),
      html("span.tally", html("b", hope), " hope"),
      chips(held),
    );
  });
}

function chrysanthemum() {
  const ring = (length, turn, shade) =>
    times(16, (i) => svg(`ellipse.petal.${shade}`, { cy: -length / 2, rx: length / 9, ry: length / 2, transform: `rotate(${22.5 * (i + turn)})` }));
  return svg("g.flower", { transform: "translate(100 66)" }, ring(36, 0, "outer"), ring(27, 0.5, "middle"), ring(17, 0, "inner"), svg("circle", { r: 4 }));
}

function storey(level) {
  const [top, half] = [102 + 54 * level, 20 + 10 * level];
  const windows = times(2 + level, (i) => svg("rect.window", { x: 100 - 9 * (1 + level) + 18 * i - 4, y: top + 25, width: 8, height: 18, rx: 4 }));
  return [
    svg("rect.wall", { x: 100 - half, y: top + 12, width: 2 * half, height: level === STOREYS - 1 ? 70 : 44 }),
    windows,
    svg("path.roof", { d: `M${100 - half + 8} ${top}h${2 * half - 16}q8 13 26 9q-4 8-16 8H${100 - half - 2}q-12 0-16-8q18 4 26-9z` }),
  ];
}

// Built once, so that it can glide.
export class Palace {
  constructor() {
    const drawing = (name) => svg(`g.${name}`, times(STOREYS, storey).toReversed(), chrysanthemum());
    this.building = drawing("building");
    this.goal = svg("text", { x: 196, y: 23 });
    const stars = times(34, (i) => svg("circle.star", { cx: (i * 83) % 200, cy: ((i * 47) % 360) - 40, r: 0.5 + (i % 3) * 0.3 }));
    const rooftops = svg("path.city", { transform: "translate(0 140)", d: "M-200 290V244H0v-10h14v-8h10v14h12v-18h5v-9h2v9h9v20h16v-7h18v9h22v-11h14v7h12v-16l9-7 9 7v19h12v-13h16v-7h8v15h12v8h200v46z" });
    this.reading = html("div.palace-reading");
    this.root = html(
      "div.palace-view",
      svg("svg", { viewBox: "0 0 200 400", preserveAspectRatio: "xMidYMax meet", "aria-hidden": "true" }, stars, svg("path.threshold", { d: "M-200 29H400" }), this.goal, drawing("promise"), this.building, rooftops),
      this.reading,
    );
  }

  show({ threshold }, board, table) {
    const total = board.djs.reduce((sum, { hope }) => sum + hope, 0);
    const scale = Math.max(threshold, total, 1);
    const risen = total >= threshold;
    this.building.style.setProperty("translate", `0 ${risen ? 0 : RISE * (1 - total / threshold)}px`);
    this.root.dataset.fate = board.ending === "dark_message" ? "dark" : risen ? "risen" : "rising";
    this.goal.textContent = threshold;
    const meter = { role: "meter", "aria-label": "hope", "aria-valuemin": 0, "aria-valuemax": threshold, "aria-valuenow": total };
    const shares = board.djs.map(({ hope }, seat) => html(`i.seat-${seat}`, { "--part": hope / scale }));
    const note = risen ? "Enough to raise it" : board.ending ? `${threshold - total} short` : [term("Par"), ` by now is ${board.par}`];
    refill(
      this.reading,
      html("h3", term("Palace", "The palace")),
      table.piece("hope", "total", `${total} of ${threshold} hope, in its parts`, html("b", total), ` of ${threshold} hope`),
      html("div.hope-bar", meter, shares, html("span.par", { "--part": board.par / scale })),
      html("p.stats", note),
    );
  }
}
