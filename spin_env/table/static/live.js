// A game in progress: sends the person's moves, and asks for the agents' one at a time.

import { ask, complain } from "./api.js";
import { advice } from "./board/moves.js";
import { ending } from "./board/score.js";
import { byId, byKey, html, refill } from "./dom.js";
import { keep, kept, keptAmong, keptChooser, notePlayed, paceChooser, pause } from "./settings.js";

const RETRY_MS = 5000;
const THINKING_MS = 500; // between looks at an agent that another request has set thinking

export class Live {
  #game = null;
  #busy = false;
  #left = false;
  #failed = false;
  #timer = 0;

  constructor(table, id, setup) {
    Object.assign(this, { table, id, setup, path: `games/${id}`, address: `#${id}` });
  }

  async enter() {
    const [game, about] = await Promise.all([ask(this.path), ask(`${this.path}/about`)]);
    if (this.#left) return;
    const { seat } = game.board;
    const button = (key, text, onclick) => html("button", { "data-key": key, onclick }, text);
    this.status = html("p.status");
    if (game.lesson) this.buttons = [];
    else if (seat >= 0) this.buttons = [button("hint", "Hint", () => this.#hint()), button("concede", "Concede", () => this.#concede())];
    else this.buttons = [button("pause", "", () => this.#setPaused(!this.#paused)), button("step", "Step", () => this.#step())];
    this.table.seat(about, this.path, game.players, seat);
    this.table.play = (offer) => this.#send("move", { action: offer.action, picks: offer.picks });
    refill(byId("controls"), html("div.row", this.status, this.buttons));
    const hints = seat >= 0 && !game.lesson && keptChooser("Hints by", "adviser", this.setup.advisers, this.#adviser);
    refill(byId("settings"), hints, paceChooser());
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
    const { seat } = this.#game?.board ?? {};
    if (key === "h") this.#hint();
    else if (key === "c") this.table.select(`crate:${seat}`);
    else if (/^[123]$/.test(key)) this.table.select(`die:${seat}:${key - 1}`);
    else return false;
    return true;
  }

  get #yourMove() {
    return this.running && this.#game.board.to_move === this.#game.board.seat;
  }

  get #paused() {
    return kept("paused") === this.id;
  }

  get #adviser() {
    return keptAmong("adviser", this.setup.advisers, this.setup.adviser);
  }

  #show(game) {
    const [table, { board, lesson }] = [this.table, game];
    this.#game = game;
    table.wanted = lesson?.action;
    table.show(board, game.offers, board.ending && this.#ending(game));
    table.tell(game.log, this.#latest(game), game.setting);
    refill(byId("coach"), lesson?.action && this.#coach(lesson));
    byId("room").dataset.step = game.step;
    byId("room").dataset.turn = board.ending ? "over" : this.#yourMove ? "yours" : "theirs";
    refill(this.status, board.ending ? "The night is over" : this.#yourMove ? "Your move" : [table.who(board.to_move), " to move"]);
    for (const button of this.buttons) button.disabled = board.seat < 0 ? !this.running : !this.#yourMove;
    if (game.notice) complain(game.notice);
    if (board.ending && board.seat >= 0) notePlayed();
    if (board.ending) ask(`${this.path}/review`).catch(() => {}); // so that it is ready when wanted
    this.#restoreFocus();
    this.#schedule();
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
    if (!this.running || this.#yourMove || this.#paused) return;
    const { phase = "main" } = this.#game.board;
    this.#timer = setTimeout(() => this.#send("advance"), Math.max(phase === "main" ? pause() : pause() / 3, least));
  }

  async #send(verb, fields = {}) {
    if (this.#busy) return;
    this.#busy = true;
    const [game, fault] = await this.#request(verb, fields);
    this.#busy = false;
    if (this.#left) return;
    const byPerson = verb !== "advance";
    if (!game) {
      complain(fault.message);
      // With no answer at all, the server may only be out of reach for a while.
      if (!byPerson && !fault.status) this.#timer = setTimeout(() => this.#send(verb), RETRY_MS);
    } else if (!byPerson && game.step === this.#game.step) {
      this.#schedule(THINKING_MS);
    } else {
      if (byPerson || this.#failed) complain(byPerson && fault ? "the game had moved on, so that move was not made." : "");
      if (byPerson) this.table.select(null);
      this.#show(game);
    }
    this.#failed = !game;
  }

  // A conflict means that another tab has moved, so the answer is then the game as it now stands.
  async #request(verb, fields) {
    try {
      return [await ask(`${this.path}/${verb}`, { step: this.#game.step, ...fields }), null];
    } catch (fault) {
      return [fault.status === 409 ? await ask(this.path).catch(() => null) : null, fault];
    }
  }

  async #hint() {
    const button = byKey("hint");
    if (!this.#yourMove || !button || button.ariaBusy) return;
    const { step } = this.#game;
    button.ariaBusy = "true";
    try {
      const hint = await ask(`${this.path}/hint`, { step, agent: this.#adviser });
      if (!this.#left && step === this.#game.step) this.table.showHint(advice(hint, this.table));
    } catch (error) {
      complain(error.message);
    }
    button.ariaBusy = null;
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
    this.#send("advance");
  }

  // All of an agent's latest turn, or else the person's own last move.
  #latest({ log, board }) {
    const mover = log.at(-1)?.seat;
    return log.slice(mover === board.seat ? -1 : log.findLastIndex(({ seat }) => seat !== mover) + 1);
  }

  #coach({ chapter, text, progress: [step, steps] }) {
    return [html("h2", chapter, html("progress", { value: step, max: steps, "aria-label": `Step ${step} of ${steps}` })), html("p", text)];
  }

  #ending({ board, log, lesson }) {
    const link = (href, text, primary) => html("a.button", { href, is: { primary } }, text);
    const links = html(
      "div.row",
      link(`#${this.id}/replay`, "Review the game", !lesson),
      this.setup.shelf && link("#new", lesson ? "Play a real game" : "Play again", Boolean(lesson)),
      html("a.button", { href: `/api/${this.path}/download`, download: true }, "Download"),
    );
    return { name: "Result", content: ending(board, this.table, log.at(-1).told, lesson?.text && html("p.farewell", lesson.text), links) };
  }
}
