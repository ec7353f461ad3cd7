// The table as drawn, for a live game or a replay: it shows a board, and knows what is selected.

import { byId, byKey, html, refill } from "../dom.js";
import { learnTerms } from "../help.js";
import { showBooth } from "./booth.js";
import { cardOf, catalog, learn } from "./cards.js";
import { showDawn } from "./dawn.js";
import { cardAt, details, inPlay } from "./inspector.js";
import { Log } from "./log.js";
import { Mixer } from "./mixer.js";
import { moveList, prompt } from "./moves.js";
import { playedPiece, Playlists } from "./playlists.js";

export class Table {
  play = () => {};
  wanted = null; // in the guided game, the one action that may be taken
  #log = new Log();
  #names = [];
  #board = null;
  #offers = [];
  #standing = null; // what the panel holds while nothing is selected, as {name, content}
  #selected = null; // {key, card}; the key is null once that card has left its place
  #hint = null;

  constructor(speaker) {
    this.speaker = speaker;
    byId("reopen").addEventListener("click", () => this.unfold(true));
    byId("show-drawer").addEventListener("click", () => this.openDrawer(!this.#drawerOpen));
  }

  // `about` and `path` are the game's. `you` is the seat of the person at this page, if any.
  seat(about, path, players, you) {
    const repeated = (name) => players.indexOf(name) !== players.lastIndexOf(name);
    const own = (name, seat) => (seat === you ? "DJ You" : repeated(name) ? `#${seat + 1} ${name}` : name);
    this.seatNames = about.seat_names;
    this.#names = players.map((name, seat) => (this.seatNames ? `${this.seatNames[seat]} (${seat === you ? "you" : name})` : own(name, seat)));
    Object.assign(this, { you, crates: about.crates, wanted: null });
    this.#selected = this.#hint = this.#board = null;
    if (about.catalog) {
      learn(about.catalog, `${path}/`);
      learnTerms(about.glossary);
      this.mixer ??= new Mixer();
      this.playlists ??= new Playlists();
    }
    this.#log.clear();
    for (const id of ["chart", "coach", "mistakes"]) refill(byId(id));
    byId("show-drawer").textContent = "Log";
    this.openDrawer(false);
    [byId("table").hidden, byId("dawn").hidden] = [!about.catalog, Boolean(about.catalog)];
    [byId("room").hidden, byId("lobby").hidden] = [false, true];
    scrollTo(0, 0);
  }

  who = (seat) => html(`bdi.who.seat-${seat}`, { title: this.#names[seat] }, this.#names[seat]);

  shortName = (seat) => (this.seatNames ? html(`bdi.who.seat-${seat}`, this.seatNames[seat]) : this.who(seat));

  // The server's sentences, with names for "player_0" and "player_1".
  words = (text) => text.split(/\bplayer_(\d)\b/).map((part, i) => (i % 2 ? this.shortName(Number(part)) : part));

  foresee = (mix) => this.mixer?.foresee(mix);

  // On a narrow screen, `standing` covers the table at once only if `unfolded`.
  show(board, offers, standing, unfolded = true) {
    const earlier = this.#board;
    [this.#board, this.#offers, this.#hint] = [board, offers, null];
    this.#standing = this.#asking ? { name: "Choose", content: prompt(board, offers, this) } : standing;
    byId("side").classList.toggle("folded", !unfolded);
    if (this.mixer) this.#showDuel(board, earlier);
    else showDawn(board, this);
    this.#follow();
    this.#showPanel();
  }

  // `latest` is the part of the log that a narrow screen keeps in view.
  tell(entries, latest, opening) {
    this.#log.show(entries, this.words, opening);
    const told = latest.map(({ told, remark, narration }) => [this.words(told), " ", remark, " ", narration && html("q", narration)]);
    refill(byId("latest"), told.length ? told : opening || "No move has been made yet.");
    byId("latest").scrollTop = latest.length > 1 ? byId("latest").scrollHeight : 0;
  }

  showHint(content) {
    [this.#hint, this.#selected] = [content, null];
    this.#turnPanel();
  }

  select(key) {
    if (key && !byKey(key)) return;
    [this.#selected, this.#hint] = [key && { key, card: cardAt(key, this.#board) }, null];
    if (key) this.#turnPanel();
    else this.#showPanel();
  }

  back() {
    if (this.#drawerOpen) this.openDrawer(false);
    if (!this.#selected && !this.#hint) return this.unfold(false);
    const key = this.#selected ? this.#selected.key : "hint";
    this.select(null);
    if (key) byKey(key)?.focus({ preventScroll: true });
  }

  unfold(unfolded) {
    byId("side").classList.toggle("folded", !unfolded);
    if (unfolded) this.openDrawer(false);
  }

  openDrawer(open) {
    byId("show-drawer").ariaExpanded = open;
    byId("side").classList.toggle("drawn", open);
  }

  focusPanel() {
    byId("inspector").querySelector(".move:not([aria-disabled]), .primary, .close")?.focus({ preventScroll: true });
  }

  piece = (key, classes, label, ...inside) => {
    const offers = this.#offersOf(key).filter(({ why }) => why === null);
    const ready = !this.wanted && offers.some(({ action }) => /^(play|activate) /.test(action));
    const wanted = offers.some(({ action }) => action === this.wanted);
    const onclick = () => (key === this.#selected?.key ? this.back() : this.select(key));
    return html(`button.piece.${classes}`, { "data-key": key, "aria-label": label + (ready || wanted ? ", ready" : ""), is: { ready, wanted }, onclick }, inside);
  };

  get #drawerOpen() {
    return byId("side").classList.contains("drawn");
  }

  get #asking() {
    return this.#offers.some(({ subjects }) => subjects.includes("prompt"));
  }

  #offersOf(key) {
    return this.#offers.filter(({ subjects }) => subjects.includes(key));
  }

  #showDuel(board, earlier) {
    const near = Math.max(board.seat, 0);
    const djs = [board.djs[1 - near], board.djs[near]];
    document.body.dataset.near = near;
    showBooth(byId("far"), board, djs[0], false, this);
    showBooth(byId("near"), board, djs[1], true, this);
    this.mixer.show(board, this.who, board.mixer.map((played) => playedPiece(played, board, this.piece)));
    this.playlists.show(board, djs, this.who, this.piece);
    const newest = inPlay(board).find(({ order }, _, all) => order === all.length - 1);
    const copies = (cards) => cards.filter(({ card, owner }) => card === newest.card && owner === newest.owner).length;
    if (newest && earlier && copies(inPlay(board)) > copies(inPlay(earlier))) byKey(`played:${newest.order}`).classList.add("arrived");
    document.querySelector(".piece.wanted")?.scrollIntoView({ block: "nearest" });
    const voices = inPlay(board).map(({ card, colors }) => ({ ...cardOf(card), colors }));
    this.speaker.set(voices, Math.max(board.level - catalog.full_volume, 0));
  }

  // What is being read stays open. A card in play gets a new key whenever an older one leaves.
  #follow() {
    if (!this.#selected) return;
    const { key, card } = this.#selected;
    if (key?.startsWith("played")) {
      const twins = inPlay(this.#board).filter((played) => played.card === card.card && played.owner === card.owner);
      const [nearest] = twins.toSorted((a, b) => Math.abs(a.order - card.order) - Math.abs(b.order - card.order));
      this.#selected = { key: nearest ? `played:${nearest.order}` : null, card: nearest ?? card };
    } else if (key && !byKey(key)) {
      this.#selected = card ? { key: null, card } : null;
    }
  }

  #turnPanel() {
    this.openDrawer(false);
    this.#showPanel();
    byId("inspector").scrollTop = 0;
    this.focusPanel();
  }

  #showPanel() {
    const key = this.#selected?.key;
    for (const piece of document.querySelectorAll(".piece")) piece.setAttribute("aria-pressed", piece.dataset.key === key);
    const close = html("button.close", { "aria-label": "Close", "data-key": "close", onclick: () => this.back() }, "×");
    const panel = byId("inspector");
    const scrolled = this.#selected ? panel.scrollTop : 0;
    if (this.#selected) {
      const offers = this.#offersOf(key);
      const note = this.#standing && html("p.note", this.#asking ? "Close this to make your pending choice." : `Close this for the ${this.#standing.name.toLowerCase()}.`);
      const [heading, ...more] = details(this.#selected, this.#board, this);
      refill(panel, heading, offers.length ? moveList(offers, this) : note, more, close);
    } else {
      const content = this.#hint ?? this.#standing?.content;
      refill(panel, content ? [content, close] : this.#tip());
    }
    panel.dataset.shows = this.#selected || this.#hint ? "asked" : this.#standing ? "standing" : "tip";
    byId("reopen").hidden = !this.#standing;
    byId("reopen").textContent = this.#standing?.name ?? "";
    panel.scrollTop = scrolled;
    this.foresee(null);
  }

  #tip() {
    if (!this.mixer || this.wanted) return null;
    const yours = "Click a card, a die or your crate to see what it can do. Cards that glow are ready to play.";
    return html("p.note", this.#offers.length ? yours : "Click any card, score or bin to read it.");
  }
}
