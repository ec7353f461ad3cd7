// A game in progress: sends the person's moves, and asks for the agents' one at a time.

import { ask, complain } from "./api.js";
import { byId, byKey, html, refill } from "./dom.js";
import { chooser, paceChooser, pause } from "./pace.js";

const RETRY_MS = 5000;
const TIP_MOVES = 8; // until then, a narrow screen keeps the tip in place of the latest turn

export class Live {
  #game = null;
  #busy = false;
  #paused = false;
  #left = false;
  #failed = false;
  #timer = 0;

  constructor(table, id, setup, showLobby) {
    Object.assign(this, { table, id, setup, showLobby, path: `games/${id}` });
  }

  async enter() {
    const game = await ask(this.path);
    if (this.#left) return;
    const button = (key, text, onclick) => html("button", { "data-key": key, onclick }, text);
    const advisers = this.setup.agents.map((name) => [name, name]);
    this.status = html("p.status");
    this.buttons =
      game.board.seat < 0
        ? [button("pause", "Pause", () => this.#togglePause()), button("step", "Step", () => this.#step())]
        : [button("hint", "Hint", () => this.#hint()), button("concede", "Concede", () => this.#concede())];
    const hints = game.board.seat >= 0 && chooser("Hints by", advisers, this.setup.adviser, (name) => (this.setup.adviser = name));
    refill(byId("controls"), html("div.row", this.status, this.buttons), html("div.row.settings", hints, paceChooser()));
    this.table.seat(game.players, game.board.seat);
    this.table.play = (offer) => this.#send("move", { action: offer.action });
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

  #show(game) {
    const [table, { board }] = [this.table, game];
    this.#game = game;
    table.show(board, game.offers, board.ending ? this.#ending(board) : [this.#recap(game), this.#tip()]);
    table.log.show(game.log, table.words);
    byId("room").dataset.step = game.step;
    byId("room").dataset.turn = board.ending ? "over" : this.#yourMove ? "yours" : "theirs";
    refill(this.status, board.ending ? "The night is over" : this.#yourMove ? "Your move" : [table.who(board.to_move), " to move"]);
    for (const button of this.buttons) button.disabled = board.seat < 0 ? !this.running : !this.#yourMove;
    if (game.notice) complain(game.notice);
    this.#restoreFocus();
    this.#schedule();
  }

  // The button that made the last move is gone, so the keyboard needs a new place to be.
  #restoreFocus() {
    if (document.activeElement !== document.body && !document.activeElement.disabled) return;
    this.table.focusPanel();
    if (document.activeElement === document.body && this.#yourMove) byId("near").querySelector(".piece").focus({ preventScroll: true });
  }

  #schedule() {
    clearTimeout(this.#timer);
    if (!this.running || this.#yourMove || this.#paused) return;
    const wait = this.#game.board.phase === "main" ? pause() : pause() / 3;
    this.#timer = setTimeout(() => this.#send("advance"), wait);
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
    if (!this.#yourMove || button.ariaBusy) return;
    const { step } = this.#game;
    button.ariaBusy = "true";
    try {
      const hint = await ask(`${this.path}/hint`, { step, agent: this.setup.adviser });
      if (!this.#left && step === this.#game.step) this.table.showHint(hint);
    } catch (error) {
      complain(error.message);
    }
    button.ariaBusy = null;
  }

  #concede() {
    if (confirm("Concede this game?")) this.#send("concede");
  }

  #togglePause() {
    this.#paused = !this.#paused;
    byKey("pause").textContent = this.#paused ? "Resume" : "Pause";
    this.#schedule();
  }

  #step() {
    if (!this.#paused) this.#togglePause();
    this.#send("advance");
  }

  // The latest turn of an agent, for screens on which the log is out of sight.
  #recap({ log, board }) {
    const latest = log.at(-1)?.seat;
    const turn = latest === board.seat ? [] : log.slice(log.findLastIndex(({ seat }) => seat !== latest) + 1);
    return html("p.recap", log.length > TIP_MOVES && turn.map(({ told }) => [this.table.words(told), " "]));
  }

  #tip() {
    const yours = "Click a card, a die or your crate to see what it can do. Cards that glow are ready to play.";
    return html("p.note.tip", this.#yourMove ? yours : "Click any card or bin to read it.");
  }

  #ending(board) {
    const [reward, winner] = [board.rewards[board.seat], board.rewards.indexOf(1)];
    const title = winner < 0 ? "A draw" : reward > 0 ? "You win!" : [this.table.who(winner), " wins"];
    return html(
      "div.ending",
      html("h2", title),
      html("p", this.table.words(board.result)),
      html(
        "div.row",
        html("a.button.primary", { href: `#${this.id}/replay` }, "Watch the replay"),
        html("a.button", { href: `/api/${this.path}/download`, download: true }, "Download"),
        html("button", { onclick: this.showLobby }, "Play again"),
      ),
    );
  }
}
