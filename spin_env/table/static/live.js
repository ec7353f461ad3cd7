// A game in progress: sends people's moves, and asks for the agents' one at a time.

import { ask, complain, RETRY_MS } from "./api.js";
import { advice } from "./board/moves.js";
import { byId, byKey, html, refill } from "./dom.js";
import { chooser, isNewcomer, keep, kept, keptAmong, keptChooser, notePlayed, paceChooser, pause } from "./settings.js";

const THINKING_MS = 500; // between looks at an agent that another request has set thinking
const RESTING = 6; // pauses, at the end of a scene
const READING = 3; // words of the guide in a pause

export class Live {
  #game = null;
  #busy = false;
  #left = false;
  #timer = 0;
  #rested = -1; // the step whose interlude has been passed
  #skipped = null; // the scene from which agents' moves are being skipped
  #read = new Set(); // what the guide has said

  constructor(table, id, setup) {
    Object.assign(this, { table, id, setup, path: `games/${id}`, address: `#${id}` });
  }

  async enter() {
    const [game, about] = await Promise.all([ask(this.path), ask(`${this.path}/about`)]);
    if (this.#left) return;
    const { table } = this;
    const playing = game.people.length > 0;
    this.roster = this.setup.games[about.game];
    table.seat(about, this.path, game);
    table.play = (offer) => this.#send("move", { action: offer.action, picks: offer.picks });
    table.invite(about.has_story && playing && { narrate: (words) => this.#narrate(words), typing: () => this.#schedule(), limit: this.setup.most_words });
    const button = (key, text, turn, onclick) => html("button", { "data-key": key, "data-when": turn, "data-repeats": key === "step", onclick }, text);
    const skip = table.view.hasLongWaits && button("skip", "Skip", "theirs", () => this.#skip());
    const own = [button("hint", "Hint", "yours", () => this.#hint()), button("concede", "Concede", "yours", () => this.#concede())];
    const watching = [button("pause", "", "theirs", () => this.#setPaused(!this.#paused)), button("step", "Step", "theirs", () => this.#step())];
    this.status = html("p.status");
    this.buttons = game.lesson ? [] : [skip, ...(playing ? own : watching)].filter(Boolean);
    refill(byId("controls"), html("div.row", this.status, this.buttons));
    const hints = playing && !game.lesson && keptChooser("Hints by", "adviser", this.roster.advisers, this.#adviser, this.roster.names);
    const guide = "guide" in game.board && chooser("Guide", [["on"], ["off"]], this.#guided ? "on" : "off", (state) => this.#setGuide(state));
    refill(byId("settings"), hints, guide, paceChooser());
    this.#show(game);
  }

  leave() {
    this.#left = true;
    clearTimeout(this.#timer);
  }

  get running() {
    return Boolean(this.#game && !this.#game.board.ending);
  }

  press(key) {
    const piece = this.#game && this.table.view.shortcut(key, this.#game.board);
    if (key === "h") this.#hint();
    else if (key === "s" && byKey("skip")) byKey("skip").click();
    else if (piece) this.table.select(piece);
    else return false;
    return true;
  }

  get #resting() {
    return Boolean(this.#game.board.interlude) && this.#rested !== this.#game.step;
  }

  // The end of a scene waits for "Go on" before a person's move, and after an event of their own.
  get #waiting() {
    const { board, turn, people } = this.#game;
    return this.#resting && (turn !== "theirs" || board.interlude.earners.some((seat) => people.includes(seat)));
  }

  get #yourMove() {
    return this.#game?.turn === "yours" && !this.#resting;
  }

  get #paused() {
    return kept("paused") === this.id;
  }

  get #adviser() {
    return keptAmong("adviser", this.roster.advisers, this.roster.adviser);
  }

  get #guided() {
    return keptAmong("guide", ["on", "off"], isNewcomer(this.roster.game) ? "on" : "off") === "on";
  }

  #show(game) {
    const [table, { board, lesson, turn, people }] = [this.table, game];
    this.#game = game;
    // People skip to their own next choice, and a spectator to the next scene.
    if (turn !== "theirs" || (!people.length && board.scene !== this.#skipped)) this.#skipped = null;
    if (this.#skipped !== null) this.#rested = game.step;
    table.wanted = lesson?.action;
    table.story = game;
    refill(byId("coach"), lesson?.action && this.#coach(lesson));
    refill(byId("guide"), this.#guide());
    if (this.#resting) table.showInterlude(board, () => this.#goOn());
    else table.show(board, game.offers, this.#standing(game), true, turn === "yours" && game.secret && this.#hideButton(game.secret));
    table.tell(game.log, this.#latest(game));
    byId("room").dataset.step = game.step;
    byId("room").dataset.turn = this.#waiting ? "resting" : turn;
    refill(this.status, this.#status(game));
    for (const button of this.buttons) button.disabled = button.dataset.when !== byId("room").dataset.turn;
    if (game.notice) complain(game.notice);
    if (board.ending && people.length) notePlayed(this.roster.game);
    if (board.ending) ask(`${this.path}/review`).catch(() => {}); // so that it is ready when wanted
    this.#restoreFocus();
    this.#schedule();
  }

  #status({ board, turn, people }) {
    if (turn === "over") return "The night is over";
    if (this.#resting) return "A pause";
    return turn === "yours" && people.length === 1 ? "Your move" : [this.table.shortName(board.to_move), " to move"];
  }

  #standing(game) {
    if (game.turn === "over") return this.#ending(game);
    if (game.turn !== "passing") return null;
    const owner = () => this.table.shortName(game.board.to_move);
    const content = [
      html("h2.prompt", "Pass the screen to ", owner()),
      html("p", owner(), `'s ${game.secret} is secret. The others look away first.`),
      html("button.primary", { "data-key": "reveal", onclick: () => this.#send("secret", { shown: true }) }, "They are looking away: show me"),
    ];
    return { name: "Pass", content };
  }

  #hideButton(secret) {
    return html("button", { "data-key": "hide", onclick: () => this.#send("secret", { shown: false }) }, `Hide my ${secret}`);
  }

  // The button that made the last move is gone, so the keyboard needs a new place to be.
  #restoreFocus() {
    if (document.activeElement !== document.body && !document.activeElement.disabled) return;
    this.table.focusPanel();
    if (document.activeElement !== document.body || !this.#yourMove) return;
    (document.querySelector(".piece.wanted") ?? document.querySelector("#near .piece"))?.focus({ preventScroll: true });
  }

  #schedule(least = 0) {
    clearTimeout(this.#timer);
    if (byKey("pause")) byKey("pause").textContent = this.#paused ? "Resume" : "Pause";
    const skipping = this.#skipped !== null;
    if (this.#left || this.#game.turn !== "theirs" || this.#waiting || (!skipping && (this.#paused || this.table.typing))) return;
    const { board } = this.#game;
    const unread = this.#guided && board.guide && !this.#read.has(board.guide.text);
    const pauses = skipping ? 0 : this.#resting ? RESTING : unread ? board.guide.text.split(" ").length / READING : this.table.view.pace(board);
    this.#timer = setTimeout(() => (this.#resting ? this.#goOn() : this.#send("advance")), Math.max(pauses * pause(), least));
  }

  async #send(verb, fields = {}) {
    if (this.#busy) return;
    this.#busy = true;
    this.#read.add(this.#game.board.guide?.text);
    const game = await this.#request(verb, fields).catch((fault) => this.#complain(fault, verb));
    this.#busy = false;
    if (game) this.#follow(game, verb);
  }

  // The answer, unless the page has left. If another tab has moved, there is none, and the page catches up.
  async #request(verb, fields) {
    const { step, turn } = this.#game;
    try {
      const answer = await ask(`${this.path}/${verb}`, { step, ...fields });
      return this.#left ? null : answer;
    } catch (fault) {
      const game = fault.status === 409 && (await ask(this.path));
      if (!game || (game.step === step && game.turn === turn)) throw fault;
      if (this.#left) return null;
      if (verb !== "advance") complain(`the game had moved on${verb === "move" ? ", so that move was not made" : ""}. This is how it stands now.`);
      this.#follow(game, verb);
      return null;
    }
  }

  // What a person is reading stays open while the agents move.
  #follow(game, verb) {
    if (verb !== "advance") this.table.select(null);
    this.#show(game);
  }

  #complain(fault, verb) {
    if (this.#left) return;
    if (verb === "advance" && fault.status === 409) return this.#schedule(THINKING_MS);
    complain(fault.message);
    // With no answer at all, the server may only be out of reach for a while.
    if (verb === "advance" && !fault.status) this.#schedule(RETRY_MS);
  }

  // Not through `#send`, since people may speak while an agent thinks.
  async #narrate(words) {
    const game = await ask(`${this.path}/narrate`, { step: this.#game.step, words });
    if (!this.#left && game.step >= this.#game.step) this.#show(game);
  }

  async #hint() {
    const button = byKey("hint");
    if (!this.#yourMove || !button || button.ariaBusy) return;
    const { step } = this.#game;
    button.ariaBusy = "true";
    const hint = await this.#request("hint", { agent: this.#adviser }).catch((fault) => this.#complain(fault, "hint"));
    button.ariaBusy = null;
    if (hint && step === this.#game.step && this.#yourMove) this.table.showHint(advice(hint, this.table));
  }

  #concede() {
    if (confirm("Concede this game?")) this.#send("concede");
  }

  #setPaused(paused) {
    keep("paused", paused && this.id);
    this.#schedule();
  }

  #step() {
    this.#setPaused(true);
    if (this.#resting) this.#goOn();
    else this.#send("advance");
  }

  #skip() {
    this.#skipped = this.#game.board.scene;
    this.#goOn();
  }

  #goOn() {
    this.#rested = this.#game.step;
    this.#show(this.#game);
  }

  #setGuide(state) {
    keep("guide", state);
    byKey("Guide").value = state;
    this.#show(this.#game);
  }

  // All of an agent's latest turn, or else the person's own last move.
  #latest({ log, board }) {
    const mover = log.at(-1)?.seat;
    return log.slice(mover === board.seat ? -1 : log.findLastIndex(({ seat }) => seat !== mover) + 1);
  }

  #coach({ chapter, text, progress: [step, steps] }) {
    return [html("h2", chapter, html("progress", { value: step, max: steps, "aria-label": `Step ${step} of ${steps}` })), html("p", text)];
  }

  #guide() {
    const { guide } = this.#game.board;
    if (!guide || !this.#guided || this.#resting) return null;
    const dismiss = html("button", { "data-key": "dismiss", onclick: () => this.#setGuide("off") }, "Hide the guide");
    return [html("h2", guide.title), dismiss, html("p", this.table.words(guide.text))];
  }

  #ending({ board, log, lesson }) {
    const link = (href, text, primary) => html("a.button", { href, is: { primary } }, text);
    const links = html(
      "div.row",
      link(`#${this.id}/replay`, "Review the game", !lesson),
      link("#new", lesson ? "Play a real game" : "Play again", Boolean(lesson)),
      html("a.button", { href: `/api/${this.path}/download`, download: true }, "Download"),
    );
    return { name: "Result", content: this.table.view.ending(board, log.at(-1).told, lesson?.text && html("p.farewell", lesson.text), links) };
  }
}
