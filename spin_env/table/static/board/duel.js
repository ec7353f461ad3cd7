// The duel, as `Table` draws it.

import { byId, byKey, html } from "../dom.js";
import { showBooth } from "./booth.js";
import { cardOf, catalog, learn } from "./cards.js";
import { cardAt, details, inPlay } from "./inspector.js";
import { Mixer } from "./mixer.js";
import { moveList, prompt } from "./moves.js";
import { playedPiece, Playlists } from "./playlists.js";
import { ending } from "./score.js";

const LEAST_WINDOW = 110; // pixels: room for both playlists

// On a narrow screen the mixer and the near booth stay put, but only while the rest can be scrolled between them.
function pinWhatFits() {
  const belowMixer = byId("table").clientHeight - byId("mixer").offsetHeight;
  byId("table").classList.toggle("pins-mixer", belowMixer >= 2 * LEAST_WINDOW);
  byId("table").classList.toggle("pins-near", belowMixer - byId("near").offsetHeight >= LEAST_WINDOW);
}

export class DuelView {
  hasLongWaits = false;

  constructor(table, speaker) {
    Object.assign(this, { table, speaker });
    const resized = new ResizeObserver(pinWhatFits);
    for (const id of ["table", "mixer", "near"]) resized.observe(byId(id));
  }

  seat(about, path) {
    learn(about.catalog, `${path}/`);
    this.mixer ??= new Mixer();
    this.playlists ??= new Playlists();
  }

  name(seat) {
    const { players, you } = this.table;
    const repeated = players.indexOf(players[seat]) !== players.lastIndexOf(players[seat]);
    return seat === you ? "DJ You" : repeated ? `#${seat + 1} ${players[seat]}` : players[seat];
  }

  shortName = (seat) => this.name(seat);

  words = (text) => text;

  pace = ({ phase }) => (phase === "main" ? 1 : 1 / 3);

  shortcut = (key, { seat }) => (key === "c" ? `crate:${seat}` : /^[123]$/.test(key) && `die:${seat}:${key - 1}`);

  foresee = (offer) => this.mixer.foresee(offer?.mix ?? null);

  prompt = (board, offers) => prompt(board, offers, this.table);

  moves = (offers) => moveList(offers, this.table);

  details = (selected, board) => details(selected, board, this.table);

  ending = (board, lastMove, ...more) => ending(board, this.table, lastMove, ...more);

  choose = (key, board) => ({ key, card: cardAt(key, board) });

  show(board, earlier) {
    const { table } = this;
    const near = Math.max(board.seat, 0);
    const djs = [board.djs[1 - near], board.djs[near]];
    document.body.dataset.near = near;
    showBooth(byId("far"), board, djs[0], false, table);
    showBooth(byId("near"), board, djs[1], true, table);
    this.mixer.show(board, table.who, board.mixer.map((played) => playedPiece(played, board, table.piece)));
    this.playlists.show(board, djs, table.who, table.piece);
    const newest = inPlay(board).find(({ order }, _, all) => order === all.length - 1);
    const copies = (cards) => cards.filter(({ card, owner }) => card === newest.card && owner === newest.owner).length;
    if (newest && earlier && copies(inPlay(board)) > copies(inPlay(earlier))) byKey(`played:${newest.order}`).classList.add("arrived");
    document.querySelector(".piece.wanted")?.scrollIntoView({ block: "nearest" });
    const voices = inPlay(board).map(({ card, colors }) => ({ ...cardOf(card), colors }));
    this.speaker.set(voices, Math.max(board.level - catalog.full_volume, 0));
  }

  // What is being read stays open. A card in play gets a new key whenever an older one leaves.
  follow(selected, board) {
    const { key, card } = selected;
    if (key?.startsWith("played")) {
      const twins = inPlay(board).filter((played) => played.card === card.card && played.owner === card.owner);
      const [nearest] = twins.toSorted((a, b) => Math.abs(a.order - card.order) - Math.abs(b.order - card.order));
      return { key: nearest ? `played:${nearest.order}` : null, card: nearest ?? card };
    }
    if (key && !byKey(key)) return card ? { key: null, card } : null;
    return selected;
  }

  tip(board, offers) {
    const yours = "Click a card, a die or your crate to see what it can do. Cards that glow are ready to play.";
    return !this.table.wanted && html("p.note", offers.length ? yours : "Click any card, score or bin to read it.");
  }
}
