// The form that starts a game.

import { ask } from "./api.js";
import { byId, html, sentence } from "./dom.js";

export class Lobby {
  #current = null;

  constructor({ agents, proposal }) {
    this.dialog = byId("lobby");
    const form = this.dialog.querySelector("form");
    const { mode, opponent, seat, first, second } = form.elements;
    for (const select of [opponent, first, second]) select.append(...agents.map((name) => html("option", { value: name }, name)));
    opponent.value = first.value = proposal.agents[0];
    second.value = proposal.agents[1] ?? first.value;
    seat.value = proposal.seat ?? "";
    mode.value = proposal.watch ? "watch" : "play";
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (mode.value === "watch") this.#start({ agents: [first.value, second.value] });
      else this.#start({ agents: [opponent.value], seat: seat.value ? Number(seat.value) : null });
    });
    byId("lobby-back").addEventListener("click", () => this.dialog.close());
    this.dialog.addEventListener("cancel", (event) => this.#current || event.preventDefault());
  }

  // `current` is the game or replay on the table, which a new game replaces.
  show(current, note = "") {
    this.#current = current;
    byId("lobby-back").hidden = !current;
    byId("lobby-note").textContent = sentence(note || (current?.running ? "This ends the game in progress." : ""));
    if (!this.dialog.open) this.dialog.showModal();
  }

  async #start(wish) {
    const [button, note] = [byId("start"), byId("lobby-note")];
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    note.textContent = "Dealing…";
    try {
      location.hash = (await ask("games", { ...wish, replaces: this.#current?.id ?? null })).id;
      this.dialog.close();
    } catch (error) {
      note.textContent = sentence(error.message);
    }
    button.ariaBusy = null;
  }
}
