// The lobby's choice of one crate: from the table's shelf, or from a file.

import { ask } from "./api.js";
import { cardOf, copies, entry, marks } from "./board/cards.js";
import { html, refill } from "./dom.js";
import { chooser, keep, kept } from "./settings.js";

const MOST_KEPT = 8;

export class CrateChooser {
  root = html("div.crate-chooser");
  #drawn = "";
  #fault = "";

  constructor(setup, wanted, changed) {
    Object.assign(this, { setup, changed });
    this.chosen = this.#offered.find(({ name }) => name === wanted.name) ?? setup.shelf[0];
  }

  // The files loaded earlier, if this table has their cards, and then the shelf.
  get #offered() {
    const known = new Set(this.setup.catalog.cards.map(({ id }) => id));
    const own = (kept("crates") ?? []).filter(({ cards }) => Object.keys(cards).every((id) => known.has(id)));
    return [...own, ...this.setup.shelf.filter(({ name }) => !own.some((crate) => crate.name === name))];
  }

  show(title) {
    const offered = this.#offered;
    this.chosen = offered.find(({ name }) => name === this.chosen.name) ?? this.setup.shelf[0];
    const state = JSON.stringify([title, this.chosen, offered.map(({ name }) => name), this.#fault]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const choose = (name) => this.#choose(offered.find((crate) => crate.name === name), "");
    const file = html("input.unseen", { type: "file", "data-key": "file", "aria-label": `${title}, from a file`, onchange: () => this.#load(file) });
    const row = ([id, count]) => {
      const card = cardOf(id);
      return html("li", html("details", html("summary", html("span", copies(count), card.title), marks(card.colors)), entry(card)));
    };
    refill(
      this.root,
      html("div.row", chooser(title, offered.map(({ name }) => [name]), this.chosen.name, choose), html("label.button.file", "From a file", file)),
      html("p.fault", { role: "alert" }, this.#fault || null),
      this.chosen.notes?.map((note) => html("p.alerts", note)),
      html("p.stats.about", this.chosen.about),
      this.chosen.cards && html("ol.card-list", { tabindex: 0, "aria-label": `${title}, its cards` }, Object.entries(this.chosen.cards).map(row)),
    );
  }

  #choose(crate, fault) {
    [this.chosen, this.#fault] = [crate, fault];
    this.changed();
  }

  async #load(input) {
    const [file] = input.files;
    if (!file) return;
    try {
      // Enough for the server to tell that a file is too large.
      const crate = await ask(`crates?name=${encodeURIComponent(file.name)}`, file.slice(0, this.setup.upload_limit));
      keep("crates", [crate, ...(kept("crates") ?? []).filter(({ name }) => name !== crate.name)].slice(0, MOST_KEPT));
      this.#choose(crate, "");
    } catch (error) {
      this.#choose(this.chosen, error.message);
    }
    input.value = ""; // so that the same file can be chosen again, once mended
  }
}
