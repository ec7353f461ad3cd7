// The table as drawn, for a live game or a replay: it shows a board, and knows what is selected.
// All that differs between the games is in its `view`.

import { DawnView } from "../dawn/view.js";
import { byId, byKey, html, refill } from "../dom.js";
import { learnTerms } from "../help.js";
import { DuelView } from "./duel.js";
import { Log } from "./log.js";
import { Narration } from "./narration.js";

export class Table {
  play = () => {};
  wanted = null; // in the guided game, the one action that may be taken
  story = null; // people's own words: {setting, djs, prologue}
  moment = Infinity; // the number of the move that is next on the table
  #casts = []; // who held the seats, as {names, you, until}: several, if a replay was played on
  #log = new Log();
  #narration = new Narration();
  #board = null;
  #offers = [];
  #standing = null; // what the panel holds while nothing is selected, as {name, content}
  #selected = null; // {key}, and whatever the view keeps with it; the key is null once a card has left its place
  #hint = null;

  constructor(speaker) {
    this.speaker = speaker;
    this.views = { duel: new DuelView(this, speaker), til_dawn: new DawnView(this) };
    byId("reopen").addEventListener("click", () => this.unfold(true));
    byId("show-drawer").addEventListener("click", () => this.openDrawer(!this.#drawerOpen));
  }

  // `about` and `path` are the game's.
  seat(about, path, { casts, ...story }) {
    Object.assign(this, { view: this.views[about.game], story, crates: about.crates, wanted: null, moment: Infinity });
    this.#casts = casts;
    this.#selected = this.#hint = this.#board = null;
    this.speaker.set([], 0);
    learnTerms(about);
    this.view.seat(about, path);
    this.#log.clear();
    this.invite(null);
    for (const id of ["chart", "coach", "guide", "mistakes"]) refill(byId(id));
    byId("show-drawer").textContent = about.has_story ? "Story" : "Log";
    this.openDrawer(false);
    [byId("room").hidden, byId("lobby").hidden] = [false, true];
    scrollTo(0, 0);
  }

  get players() {
    return this.#cast.names;
  }

  // The seat of the one person at this page, or -1.
  get you() {
    return this.#cast.you;
  }

  // What `make` gives with the seats held as they were for move `number`.
  asOf(number, make) {
    const now = this.moment;
    this.moment = number;
    const made = make();
    this.moment = now;
    return made;
  }

  playerName = (seat) => (Number(seat) === this.you ? "you" : this.players[seat]);

  who = (seat) => html(`bdi.who.seat-${seat}`, { title: this.view.name(seat) }, this.view.name(seat));

  shortName = (seat) => html(`bdi.who.seat-${seat}`, { title: this.view.name(seat) }, this.view.shortName(seat));

  // The server's sentences, with names for "player_0" and "player_1".
  words = (text) => text.split(/\bplayer_(\d)\b/).map((part, i) => (i % 2 ? this.shortName(Number(part)) : this.view.words(part)));

  invite = (listener) => this.#narration.invite(listener);

  get typing() {
    return this.#narration.typing;
  }

  // On a narrow screen, `standing` covers the table at once only if `unfolded`. `footer` goes under a pending choice.
  show(board, offers, standing, unfolded = true, footer = null) {
    const earlier = this.#board;
    [this.#board, this.#offers, this.#hint] = [board, offers, null];
    this.#standing = this.#asking ? { name: "Choose", content: [this.view.prompt(board, offers), footer || null] } : standing;
    byId("side").classList.toggle("folded", !unfolded);
    byId("side").classList.toggle("defeated", Boolean(board.ending) && (board.rewards[this.you] ?? Math.max(...board.rewards)) < 0);
    this.view.show(board, earlier);
    this.#selected &&= this.view.follow(this.#selected, board);
    this.#showPanel();
  }

  // The table as a move left it, where the rules have already cleared it for the next scene.
  showInterlude(board, goOn) {
    const onward = html("button.primary", { "data-key": "go-on", onclick: goOn }, "Go on");
    this.show({ ...board, ...board.interlude, resting: true }, [], { name: "Go on", content: this.view.interlude(board.interlude, onward) });
  }

  // `latest` is the part of the log that a narrow screen keeps in view. `untold` stands in where there is no setting.
  tell(entries, latest, untold = "") {
    const words = (entry) => this.asOf(entries.indexOf(entry) + 1, () => this.words(entry.told));
    this.#log.show(entries, words, this.#opening(untold), (number) => this.#handover(number));
    const told = latest.map((entry) => [words(entry), " ", entry.remark, " ", entry.narration && html("q", entry.narration)]);
    refill(byId("latest"), told.length ? told : this.#opening(untold || "No move has been made yet."));
    byId("latest").scrollTop = latest.length > 1 ? byId("latest").scrollHeight : 0;
  }

  showHint(content) {
    [this.#hint, this.#selected] = [content, null];
    this.#turnPanel();
  }

  select(key) {
    if (key && !byKey(key)) return;
    [this.#selected, this.#hint] = [key && this.view.choose(key, this.#board), null];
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
    if (!unfolded) return;
    this.openDrawer(false);
    byId("side").scrollTop = 0;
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

  get #cast() {
    return this.#casts.find(({ until }) => until === null || this.moment <= until);
  }

  #handover(number) {
    if (!this.#casts.some(({ until }) => until === number)) return null;
    const cast = (moment) => this.asOf(moment, () => new Intl.ListFormat("en").format(this.players.map((_, seat) => this.view.name(seat))));
    return html("p.note", `Played on by ${cast(number + 1)}, in place of ${cast(number)}.`);
  }

  get #drawerOpen() {
    return byId("side").classList.contains("drawn");
  }

  get #asking() {
    return this.#offers.some(({ subjects }) => subjects.includes("prompt"));
  }

  #offersOf(key) {
    return this.#offers.filter(({ subjects }) => subjects.includes(key));
  }

  #opening(untold) {
    const { setting, djs, prologue } = this.story;
    const described = (text, seat) => text && html("span.described", this.shortName(seat), ": ", html("bdi", text));
    return [setting || untold, ...djs.slice(0, this.players.length).map(described), prologue && html("q", prologue)].filter(Boolean);
  }

  #turnPanel() {
    this.openDrawer(false);
    this.#showPanel();
    byId("side").scrollTop = byId("inspector").scrollTop = 0;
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
      const note = this.#standing && html("p.note", this.#asking ? "Close this to make your pending choice." : "Close this to go back.");
      const [heading, ...more] = this.view.details(this.#selected, this.#board);
      refill(panel, heading, offers.length ? this.view.moves(offers) : note, more, close);
    } else {
      const content = this.#hint ?? this.#standing?.content;
      refill(panel, content ? [content, close] : this.view.tip(this.#board, this.#offers));
    }
    panel.dataset.shows = this.#selected || this.#hint ? "asked" : this.#standing ? "standing" : "tip";
    byId("reopen").hidden = !this.#standing;
    byId("reopen").textContent = this.#standing?.name ?? "";
    panel.scrollTop = scrolled;
    this.view.foresee(null);
  }
}
