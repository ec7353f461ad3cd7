// The form that starts a game. Each game has its own choices within it.

import { ask } from "./api.js";
import { DawnChoices } from "./dawn/choices.js";
import { byId, sentence } from "./dom.js";
import { DuelChoices } from "./duel_choices.js";
import { learnTerms } from "./help.js";
import { isNewcomer, keep, kept } from "./settings.js";

export class Lobby {
  #current = null;

  constructor(setup) {
    this.setup = setup;
    this.form = byId("lobby");
    this.choices = { duel: new DuelChoices(setup, this.form), til_dawn: new DawnChoices(setup) };
    // A table just started proposes the game of its command.
    const [launch, game] = kept("game") ?? [];
    this.form.elements.game.value = launch === setup.launch ? game : setup.proposal.game;
    byId("games").addEventListener("input", () => this.#showGame());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#start(byId("start"), "games", async () => ({ game: this.#game, ...(await this.choices[this.#game].wish()) }));
    });
    byId("start-lesson").addEventListener("click", () => this.#start(byId("start-lesson"), "lessons", () => ({})));
    this.form.addEventListener("input", () => this.#note());
  }

  // `current` is the game or replay that was on the table, which a new game replaces.
  show(current, note = "") {
    this.#current = current;
    const learning = isNewcomer("duel");
    byId("lobby-back").hidden = !current;
    byId("lobby-back").href = current?.address ?? "";
    this.#note(note);
    byId("start").ariaBusy = byId("start-lesson").ariaBusy = null;
    byId("start-lesson").classList.toggle("primary", learning);
    this.form.hidden = false;
    this.#showGame();
    byId(learning && this.#game === "duel" ? "start-lesson" : "start").focus({ preventScroll: true });
  }

  back() {
    if (this.#current) location.hash = this.#current.address;
  }

  get #game() {
    return this.form.elements.game.value;
  }

  #showGame() {
    keep("game", [this.setup.launch, this.#game]);
    learnTerms(this.setup.games[this.#game]);
    this.choices[this.#game].show();
  }

  #note(text) {
    byId("lobby-note").textContent = sentence(text || (this.#current?.running ? "This ends the game in progress." : ""));
  }

  // The button stays busy until the lobby is next shown.
  async #start(button, path, wish) {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    this.#note("Dealing…");
    try {
      location.hash = (await ask(path, { ...(await wish()), replaces: this.#current?.id ?? null })).id;
    } catch (error) {
      this.#note(error.message);
      button.ariaBusy = null;
    }
  }
}
