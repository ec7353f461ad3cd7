// Stepping through a recorded game, as any seat or the crowd saw it.

import { ask, complain } from "./api.js";
import { byId, html, refill } from "./dom.js";
import { chooser, paceChooser, pause } from "./pace.js";

export class Replay {
  running = false; // leaving a replay loses nothing
  #seat = 0;
  #number = 0;
  #playing = false;
  #timer = 0;
  #left = false;
  #asked = 0; // counts requests, so that only the latest answer is shown

  // `live` is true if the game is open at this table, and false if it came from a file.
  constructor(table, id, live) {
    Object.assign(this, { table, id, live, path: `games/${id}` });
    this.#number = Number(history.state?.number ?? 0);
  }

  async enter() {
    this.outline = await ask(`${this.path}/replay`);
    if (this.#left) return;
    const { players, checked, log } = this.outline;
    this.#seat = history.state?.seat ?? Math.max(players.indexOf("person"), 0);
    this.last = log.length - 1;
    this.table.seat(players);
    const button = (label, text, onclick) => html("button", { "aria-label": label, title: label, onclick }, text);
    this.status = html("p.status", "Replay");
    this.toggle = html("button.primary", { onclick: () => this.#setPlaying(!this.#playing) }, "Play");
    this.slider = html("input", { type: "range", min: 0, max: this.last, "aria-label": "Move", oninput: () => this.#jump(Number(this.slider.value)) });
    const seats = [...players.map((_, seat) => [String(seat), this.table.who(seat).textContent]), ["-1", "the crowd"]];
    refill(
      byId("controls"),
      html(
        "div.row",
        this.status,
        this.live && html("a.button", { href: `#${this.id}` }, "Back"),
        html("a.button", { href: `/api/${this.path}/download`, download: true }, "Download"),
      ),
      html(
        "div.row.transport",
        button("First move", "«", () => this.#jump(0)),
        button("Previous move", "‹", () => this.#jump(this.#number - 1)),
        this.toggle,
        button("Next move", "›", () => this.#jump(this.#number + 1)),
        button("Last move", "»", () => this.#jump(this.last)),
      ),
      this.slider,
      html("div.row.settings", chooser("Seen by", seats, String(this.#seat), (seat) => this.#watchAs(Number(seat)).catch(this.#fail)), paceChooser()),
      !checked && html("p.note", "Shown as recorded: it was not checked against today's rules."),
    );
    byId("room").dataset.turn = "replay";
    await this.#watchAs(this.#seat);
  }

  leave() {
    this.#left = true;
    clearTimeout(this.#timer);
  }

  press(key) {
    const target = { arrowleft: this.#number - 1, arrowright: this.#number + 1, home: 0, end: this.last }[key];
    if (target === undefined || !this.outline) return false;
    this.#jump(target);
    return true;
  }

  #fail = (error) => {
    this.#setPlaying(false);
    complain(error.message);
  };

  async #watchAs(seat) {
    this.#seat = seat;
    const outline = await ask(`${this.path}/replay?seat=${seat}`);
    if (this.#left || seat !== this.#seat) return;
    this.outline = outline;
    await this.#go(this.#number);
  }

  #jump(number) {
    this.#setPlaying(false);
    this.#go(number).catch(this.#fail);
  }

  #setPlaying(playing) {
    clearTimeout(this.#timer);
    this.#playing = playing;
    this.toggle.textContent = playing ? "Pause" : "Play";
    if (playing) this.#go(this.#number === this.last ? 0 : this.#number + 1).catch(this.#fail);
  }

  async #go(wanted) {
    const [table, asked] = [this.table, ++this.#asked];
    const number = (this.#number = Math.min(Math.max(wanted, 0), this.last));
    clearTimeout(this.#timer);
    const { board, text } = await ask(`${this.path}/replay/${number}?seat=${this.#seat}`);
    if (this.#left || asked !== this.#asked) return;
    const caption = this.#caption(number, board);
    if (board) table.show(board, [], caption);
    else table.showText(text, caption);
    table.log.show(this.outline.log.slice(1, number + 1), table.words);
    complain();
    this.slider.value = byId("room").dataset.step = number;
    this.status.textContent = `Move ${number} of ${this.last}`;
    if (number === this.last) this.#setPlaying(false);
    // Noting the place is put off, because browsers limit how often a page may do it.
    const next = this.#playing ? () => this.#go(number + 1).catch(this.#fail) : () => history.replaceState({ number, seat: this.#seat }, "");
    this.#timer = setTimeout(next, this.#playing ? pause() : 300);
  }

  #caption(number, board) {
    const { log, setting, djs } = this.outline;
    const { told, narration } = log[number];
    const opening = [html("p", setting || "The deal."), djs.map((text, seat) => text && html("p", this.table.who(seat), ": ", text))];
    const forfeit = board?.ending === "forfeit" && html("p", this.table.words(board.result));
    return html("div.caption", number === 0 ? opening : forfeit || html("p", this.table.words(told)), narration && html("q", narration));
  }
}
