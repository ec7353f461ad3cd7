// Stepping through a recorded game, as any seat or the crowd saw it, with its review.

import { ask, complain, RETRY_MS } from "./api.js";
import { byId, html, refill } from "./dom.js";
import { Review } from "./review.js";
import { chooser, keptAmong, keptChooser, paceChooser, pause } from "./settings.js";

export class Replay {
  running = false; // leaving a replay loses nothing
  #seat = 0;
  #number = 0;
  #playing = false;
  #timer = 0;
  #left = false;
  #asked = 0; // counts requests, so that only the latest answer is shown

  constructor(table, id, setup) {
    Object.assign(this, { table, id, setup, path: `games/${id}`, address: `#${id}/replay` });
    // A browser keeps the place by address, which the next replay on the same port has too.
    this.place = history.state?.launch === setup.launch ? history.state : null;
  }

  async enter() {
    const [outline, about] = await Promise.all([ask(`${this.path}/replay`), ask(`${this.path}/about`)]);
    if (this.#left) return;
    const { players, checked, log } = (this.outline = outline);
    this.#seat = this.place?.seat ?? Math.max(players.indexOf("person"), 0);
    this.#number = this.place?.number ?? 0;
    this.last = log.length - 1;
    this.roster = this.setup.games[about.game];
    this.table.seat(about, this.path, { ...outline, prologue: log[0].narration });
    this.#buildControls();
    this.review = new Review(this.table, this.last, (number) => this.#jump(number), (mistake) => this.#showMistake(mistake));
    byId("room").dataset.turn = "replay";
    await this.#watchAs(this.#seat);
    if (checked) this.#fetchReview();
    else this.review.fail("Shown as recorded: it was not checked against today's rules, so it has no review.");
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

  #buildControls() {
    const { players, checked } = this.outline;
    const button = (label, text, onclick) => html("button", { "aria-label": label, title: label, "data-repeats": true, onclick }, text);
    this.status = html("p.status", "Replay");
    this.toggle = html("button", { onclick: () => this.#setPlaying(!this.#playing) }, "Play");
    this.playOn = html("button.primary.play-on", { hidden: !checked, disabled: true, onclick: () => this.#playOn() }, "Play on");
    refill(
      byId("controls"),
      html("div.row", this.status, this.playOn),
      html(
        "div.row.transport",
        button("First move", "«", () => this.#jump(0)),
        button("Previous move", "‹", () => this.#jump(this.#number - 1)),
        this.toggle,
        button("Next move", "›", () => this.#jump(this.#number + 1)),
        button("Last move", "»", () => this.#jump(this.last)),
      ),
    );
    const seats = [...players.map((_, seat) => [String(seat)]), ["-1", "the crowd"]];
    const seenBy = chooser("Seen by", seats, String(this.#seat), (seat) => this.#watchAs(Number(seat)).catch(this.#fail));
    this.seenBy = seenBy.querySelector("select");
    const rival = players.find((name) => this.roster.agents.includes(name)) ?? this.roster.adviser;
    this.rival = () => keptAmong("rival", this.roster.agents, rival);
    refill(
      byId("settings"),
      seenBy,
      paceChooser(),
      checked && keptChooser("Play on against", "rival", this.roster.agents, this.rival(), this.roster.names),
      html("a", { href: `/api/${this.path}/download`, download: true }, "Download"),
    );
  }

  async #fetchReview() {
    try {
      const judged = await ask(`${this.path}/review`);
      if (this.#left) return;
      this.review.learn(judged);
      if (!this.place && this.#number === 0 && judged.mistakes.length) this.table.openDrawer(true);
      if (!this.#playing) await this.#go(this.#number);
    } catch (error) {
      if (this.#left) return;
      this.review.fail(error.status ? `There is no review: ${error.message}.` : error.message);
      if (!error.status) setTimeout(() => this.#fetchReview(), RETRY_MS);
    }
  }

  // The table before the move, as its player saw it.
  async #showMistake({ number, seat }) {
    this.#setPlaying(false);
    this.#number = number - 1;
    this.table.select(null);
    await this.#watchAs(seat).catch(this.#fail);
    this.table.unfold(true);
  }

  // From the move on the table, whose player the button names, even if another has been asked for.
  async #playOn() {
    if (this.playOn.ariaBusy) return;
    this.playOn.ariaBusy = "true";
    this.#setPlaying(false);
    this.#asked++;
    this.#number = this.table.moment - 1;
    this.#notePlace();
    try {
      location.hash = (await ask(`${this.path}/play-on`, { step: this.#number, agent: this.rival() })).id;
    } catch (error) {
      complain(error.message);
      this.playOn.ariaBusy = null;
    }
  }

  async #watchAs(seat) {
    this.#seat = this.seenBy.value = seat;
    const outline = await ask(`${this.path}/replay?seat=${seat}`);
    if (this.#left || seat !== this.#seat) return;
    this.outline = outline;
    await this.#go(this.#number);
  }

  #jump(number) {
    this.#setPlaying(false);
    this.table.openDrawer(false);
    this.#go(number).catch(this.#fail);
  }

  #setPlaying(playing) {
    clearTimeout(this.#timer);
    this.#playing = playing;
    this.toggle.textContent = playing ? "Pause" : "Play";
    if (!playing) return;
    this.table.openDrawer(false);
    this.#go(this.#number === this.last ? 0 : this.#number + 1).catch(this.#fail);
  }

  async #go(wanted) {
    const [table, asked] = [this.table, ++this.#asked];
    const number = (this.#number = Math.min(Math.max(wanted, 0), this.last));
    clearTimeout(this.#timer);
    const { board } = await ask(`${this.path}/replay/${number}?seat=${this.#seat}`);
    if (this.#left || asked !== this.#asked) return;
    const { log } = this.outline;
    table.moment = number + 1;
    const standing = board.ending ? { name: "Result", content: table.view.ending(board, log[number].told) } : this.review.verdict(number);
    const show = () => table.show(board, [], standing, false);
    if (board.interlude && !standing) table.showInterlude(board, show);
    else show();
    table.tell(log.slice(1, number + 1), number ? [log[number]] : [], "The deal.");
    this.review.point(number, this.#seat);
    byId("room").dataset.step = number;
    this.status.textContent = `Move ${number} of ${this.last}`;
    this.playOn.disabled = Boolean(board.ending);
    this.playOn.textContent = this.playOn.title = board.ending ? "Play on" : `Play on as ${table.shortName(board.to_move).textContent}`;
    for (const seat of table.players.keys()) this.seenBy.options[seat].text = table.who(seat).textContent;
    if (number === this.last) this.#setPlaying(false);
    // Noting the place is put off, because browsers limit how often a page may do it.
    const next = this.#playing ? () => this.#go(number + 1).catch(this.#fail) : () => this.#notePlace();
    this.#timer = setTimeout(next, this.#playing ? pause() * Math.max(table.view.pace(board), 1 / 2) : 300);
  }

  #notePlace() {
    history.replaceState({ launch: this.setup.launch, number: this.#number, seat: this.#seat }, "");
  }
}
