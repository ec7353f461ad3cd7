// Both playlists as compact lines, with a link where a song attached to the opponent's end.

import { byId, byKey, html, refill, svg } from "../dom.js";
import { term } from "../help.js";
import { cardOf, describe, strip } from "./cards.js";
import { badge } from "./score.js";

const ROOMY = 4; // songs in a line, beyond which they shrink

// A card in play, wherever it lies.
export function playedPiece(played, board, piece) {
  const card = cardOf(played.card);
  const note = played.chosen ? `no ${played.chosen}` : played.clock ? card.kind : undefined;
  const clock = played.clock > 0 && html("span.timer", { "--part": played.clock / card.life }, `${played.clock}s`);
  const label = `${describe(card, played.colors)}${played.clock ? `, ${played.clock} seconds left` : ""}`;
  return piece(`played:${played.order}`, `strip.seat-${played.owner}`, label, strip(card, played.colors, note), clock, badge(played, board));
}

// The song that was at that end of the other playlist when `song` came; if it has gone, the next one in.
function anchorOf(song, other) {
  return other.playlist.filter(({ order }) => order < song.order).at(song.end === "head" ? 0 : -1);
}

export class Playlists {
  constructor() {
    this.links = svg("svg.links", { "aria-hidden": "true" });
    this.lanes = html("div.lanes");
    this.djs = [];
    refill(byId("playlists"), this.lanes);
    new ResizeObserver(() => this.#drawLinks()).observe(this.lanes);
  }

  // `djs` is the far DJ, then the near one.
  show(board, djs, who, piece) {
    this.djs = djs;
    this.lanes.classList.toggle("crowded", djs.some((dj) => dj.playlist.length > ROOMY));
    const end = (name) => html("span.end", term("Head and tail", name));
    // Each end's label goes with its song, wherever a line wraps.
    const labelled = (song, i, all) => html("span.song", i === 0 && end("head"), song, i === all.length - 1 && end("tail"));
    const songs = (dj) => (dj.playlist.length ? dj.playlist.map((song) => playedPiece(song, board, piece)) : [html("span.silence", "no songs yet")]);
    const line = (dj) => html(`div.line.seat-${dj.seat}`, html("span.owner", who(dj.seat)), html("div.songs", songs(dj).map(labelled)));
    refill(this.lanes, this.links, djs.map(line));
    this.#drawLinks();
  }

  #drawLinks() {
    const origin = this.lanes.getBoundingClientRect();
    const edge = (song, row, shift) => {
      const box = byKey(`played:${song.order}`, this.lanes).getBoundingClientRect();
      return [box.left + box.width * (0.5 + shift) - origin.left, (row === 0 ? box.bottom : box.top) - origin.top];
    };
    const link = (song, row) => {
      const anchor = anchorOf(song, this.djs[1 - row]);
      const [x, y] = edge(song, row, -0.15);
      const [toX, toY] = anchor ? edge(anchor, 1 - row, 0.15) : [x, y + (row === 0 ? 12 : -12)];
      const d = `M${x} ${y}C${x} ${toY} ${toX} ${y} ${toX} ${toY}`;
      const plugs = [svg("circle", { cx: x, cy: y, r: 4 }), svg("circle.socket", { cx: toX, cy: toY, r: 4 })];
      return svg(`g.link.seat-${song.owner}`, svg("path", { d }), plugs);
    };
    const linked = (dj, row) => dj.playlist.filter((song) => song.link === "opponent").map((song) => link(song, row));
    refill(this.links, this.djs.map(linked));
  }
}
