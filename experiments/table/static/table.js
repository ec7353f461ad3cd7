// The table as drawn, for a live game or a replay: it shows a board, and knows what is selected.

import { showBooth } from "./booth.js";
import { cardOf, catalog } from "./cards.js";
import { byId, byKey, html, refill } from "./dom.js";
import { advice, details, inPlay, moveList, prompt } from "./inspector.js";
import { Log } from "./log.js";
import { Mixer } from "./mixer.js";
import { playedPiece, Playlists } from "./playlists.js";

export class Table {
  log = new Log();
  play = () => {};
  #names = [];
  #board = null;
  #offers = [];
  #idle = null;
  #selected = null;
  #hint = null;

  constructor(speaker) {
    this.speaker = speaker;
    if (!catalog.cards) return;
    this.mixer = new Mixer();
    this.playlists = new Playlists();
  }

  // `you` is the seat of the person at this page, if any.
  seat(players, you = -1) {
    const repeated = (name) => players.indexOf(name) !== players.lastIndexOf(name);
    this.#names = players.map((name, seat) => (seat === you ? "DJ You" : repeated(name) ? `#${seat + 1} ${name}` : name));
    this.#selected = this.#hint = this.#board = null;
    this.log.clear();
    byId("room").hidden = false;
    scrollTo(0, 0);
  }

  who = (seat) => html(`bdi.who.seat-${seat}`, { title: this.#names[seat] }, this.#names[seat]);

  // The server's sentences, with names for "player_0" and "player_1".
  words = (text) => text.split(/\bplayer_(\d)\b/).map((part, i) => (i % 2 ? this.who(Number(part)) : part));

  foresee = (mix) => this.mixer.foresee(mix);

  // `idle` is what the panel holds while nothing is selected.
  show(board, offers = [], idle = null) {
    const kept = this.#selected && !this.#selected.startsWith("played") ? this.#selected : null;
    const earlier = this.#board && inPlay(this.#board);
    [this.#board, this.#offers, this.#idle, this.#hint] = [board, offers, idle, null];
    const near = Math.max(board.seat, 0);
    const djs = [board.djs[1 - near], board.djs[near]];
    document.body.dataset.near = near;
    showBooth(byId("far"), board, djs[0], false, this.who, this.#piece);
    showBooth(byId("near"), board, djs[1], true, this.who, this.#piece);
    this.mixer.show(board, this.who, board.mixer.map((played) => playedPiece(played, this.#piece)));
    this.playlists.show(djs, this.who, this.#piece);
    const newest = inPlay(board).find(({ order }, _, all) => order === all.length - 1);
    const copies = (cards) => cards.filter(({ card, owner }) => card === newest.card && owner === newest.owner).length;
    if (newest && earlier && copies(inPlay(board)) > copies(earlier)) byKey(`played:${newest.order}`).classList.add("arrived");
    this.#selected = kept && byKey(kept) && !board.ending && !this.#asking ? kept : null;
    this.#showPanel();
    const voices = inPlay(board).map(({ card, colors }) => ({ ...cardOf(card), colors }));
    this.speaker.set(voices, Math.max(board.level - catalog.full_volume, 0));
  }

  // For a game that has no page of its own.
  showText(text, idle) {
    byId("table").hidden = true;
    byId("plain-table").hidden = false;
    byId("plain-table").textContent = text;
    refill(byId("inspector"), idle);
  }

  showHint(hint) {
    [this.#hint, this.#selected] = [hint, null];
    this.#showPanel();
    this.focusPanel();
  }

  select(key) {
    if (key && !byKey(key)) return;
    [this.#selected, this.#hint] = [key, null];
    this.#showPanel();
    if (key) this.focusPanel();
  }

  back() {
    if (!this.#selected && !this.#hint) return;
    const key = this.#selected ?? "hint";
    this.select(null);
    byKey(key)?.focus({ preventScroll: true });
  }

  focusPanel() {
    byId("inspector").querySelector(".move, .primary, .close")?.focus({ preventScroll: true });
  }

  get #asking() {
    return this.#offers.some(({ subjects }) => subjects.includes("prompt"));
  }

  #offersOf(key) {
    return this.#offers.filter(({ subjects }) => subjects.includes(key));
  }

  #piece = (key, classes, label, ...inside) => {
    const ready = this.#offersOf(key).some(({ action, why }) => why === null && /^(play|activate) /.test(action));
    const onclick = () => (key === this.#selected ? this.back() : this.select(key));
    return html(`button.piece.${classes}`, { "data-key": key, "aria-label": label + (ready ? ", ready" : ""), is: { ready }, onclick }, inside);
  };

  #showPanel() {
    for (const piece of document.querySelectorAll(".piece")) piece.setAttribute("aria-pressed", piece.dataset.key === this.#selected);
    const close = html("button.close", { "aria-label": "Close", "data-key": "close", onclick: () => this.back() }, "×");
    const panel = byId("inspector");
    if (this.#selected) {
      const offers = this.#offersOf(this.#selected);
      const note = this.#asking ? "Close this to make your pending choice." : this.#offers.length ? "It offers you no move." : "";
      const moves = offers.length ? moveList(offers, this) : note && html("p.note", note);
      refill(panel, details(this.#selected, this.#board, this.who), moves, close);
    } else if (this.#hint) {
      refill(panel, advice(this.#hint, this.#offers, this), close);
    } else {
      refill(panel, this.#asking ? prompt(this.#board, this.#offers, this) : this.#idle);
    }
    panel.scrollTop = 0;
    this.foresee(null);
  }
}
