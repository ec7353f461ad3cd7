// The lobby's choice of one crate: from the table's shelf, or from a file.

import { ask } from "./api.js";
import { cardOf, copies, entry, marks } from "./board/cards.js";
import { html, refill } from "./dom.js";
import { chooser, keep, kept } from "./settings.js";

const MOST_KEPT = 8;

// Files of one name are different crates if their cards differ.
const identity = ({ name, cards, built_in }) => JSON.stringify(built_in ? [name] : [name, Object.entries(cards).toSorted()]);

export class CrateChooser {
  root = html("div.crate-chooser");
  #title = "";
  #drawn = "";
  #failed = null; // a file that did not load, as {name, message}. Nothing is chosen while there is one
  #loading = null;

  constructor(setup, wanted, changed) {
    Object.assign(this, { setup, changed, chosen: wanted });
  }

  // The shelf, and then the files loaded earlier if this table has their cards, each with a `label` of its own.
  get #offered() {
    const known = new Set(this.setup.catalog.cards.map(({ id }) => id));
    const playable = ({ cards, built_in }) => !built_in && Object.keys(cards).every((id) => known.has(id));
    const own = [...(kept("crates") ?? []), this.chosen].filter(playable);
    const crates = [...Map.groupBy([...this.setup.shelf, ...own], identity).values()].map(([first]) => first);
    return crates.map((crate, i) => {
      const namesakes = crates.slice(0, i).filter(({ name }) => name === crate.name).length;
      return { ...crate, label: namesakes ? `${crate.name} (${namesakes + 1})` : crate.name };
    });
  }

  show(title) {
    const offered = this.#offered;
    this.#title = title;
    this.chosen = offered.find((crate) => identity(crate) === identity(this.chosen)) ?? offered[0];
    const state = JSON.stringify([title, this.chosen, offered.map(({ label }) => label), this.#failed]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const options = offered.map((crate) => [crate.label]);
    if (this.#failed) options.push(["", `${this.#failed.name} (not loaded)`]);
    const choose = (label) => this.#choose(offered.find((crate) => crate.label === label));
    const file = html("input.unseen", { type: "file", "data-key": "file", "aria-label": `${title}, from a file`, onchange: () => (this.#loading = this.#load(file)) });
    refill(
      this.root,
      html("div.row", chooser(title, options, this.#failed ? "" : this.chosen.label, choose), html("label.button.file", "From a file", file)),
      html("p.fault", { role: "alert" }, this.#failed?.message),
      !this.#failed && this.#contents(),
    );
  }

  // The crate as a new game asks for it.
  async wish() {
    await this.#loading;
    if (this.#failed) {
      this.root.scrollIntoView({ block: "center" });
      throw new Error(`${this.#title} did not load. Mend the file and load it again, or choose another crate.`);
    }
    const { label, cards, built_in } = this.chosen;
    return { name: label, cards: built_in ? null : cards };
  }

  #contents() {
    const { notes, about, cards } = this.chosen;
    const row = ([id, count]) => {
      const card = cardOf(id);
      return html("li", html("details", html("summary", html("span", copies(count), card.title), marks(card.colors)), entry(card)));
    };
    return [
      notes?.map((note) => html("p.alerts", note)),
      html("p.stats.about", about),
      cards && html("ol.card-list", { tabindex: 0, "aria-label": `${this.#title}, its cards` }, Object.entries(cards).map(row)),
    ];
  }

  #choose(crate, failed = null) {
    [this.chosen, this.#failed] = [crate, failed];
    this.changed();
  }

  async #load(input) {
    const [file] = input.files;
    if (!file) return;
    try {
      // Enough for the server to tell that a file is too large.
      const crate = await ask(`crates?name=${encodeURIComponent(file.name)}`, file.slice(0, this.setup.upload_limit));
      const earlier = kept("crates") ?? [];
      if (!earlier.some((one) => identity(one) === identity(crate))) keep("crates", [...earlier, crate].slice(-MOST_KEPT));
      this.#choose(crate);
    } catch (error) {
      this.#choose(this.chosen, { name: file.name, message: error.message });
    }
    input.value = ""; // so that the same file can be chosen again, once mended
  }
}
