// The lobby's choices for the duel: whom to play, and with which crates.

import { learn } from "./board/cards.js";
import { CrateChooser } from "./crates.js";
import { byId, html, refill } from "./dom.js";
import { chooser, isNewcomer, keep, kept } from "./settings.js";

const ANY_STRENGTH = "any strength";

export class DuelChoices {
  constructor(setup, form) {
    const proposal = setup.proposal.game === "duel" ? setup.proposal : { agents: [], seat: null, people: 1 };
    this.setup = { ...setup, ...setup.games.duel, proposal };
    this.form = form;
    this.choices = this.#firstChoices();
    const { mode, seat } = form.elements;
    this.#listOpponents();
    this.#listWatched();
    this.crates = [0, 1].map((place) => new CrateChooser(this.setup, this.choices.crates[place], () => this.#changed()));
    refill(byId("crates"), this.crates.map(({ root }) => root));
    [mode.value, seat.value] = [this.choices.mode, this.choices.seat];
    for (const part of form.querySelectorAll('[data-for="duel"]')) part.addEventListener("input", () => this.#changed());
  }

  show() {
    learn(this.setup.catalog);
    this.#changed();
  }

  // What was chosen last, except that a table just started has its own say through the command's flags.
  #firstChoices() {
    const { agents, easy, usual, levels, proposal, crates, launch } = this.setup;
    const [first, second = first] = proposal.agents;
    const defaults = { mode: "play", seat: "", opponent: isNewcomer("duel") ? easy : usual, watched: [usual, usual], level: levels.length >> 1, crates };
    const flags = {
      ...(!proposal.people && { mode: "watch" }),
      ...(proposal.seat !== null && { seat: String(proposal.seat) }),
      ...(first && { mode: proposal.people ? "play" : "watch", opponent: first, watched: [first, second] }),
      ...(crates.some(({ name }) => name !== "standard") && { crates: proposal.seat === 1 ? crates.toReversed() : crates }),
    };
    const earlier = kept("lobby");
    const choices = earlier?.launch === launch ? earlier : { ...defaults, ...earlier, ...flags, launch };
    if (!agents.includes(choices.opponent)) choices.opponent = defaults.opponent;
    choices.watched = choices.watched.map((name) => (agents.includes(name) ? name : usual));
    return choices;
  }

  #listOpponents() {
    const { opponents, styles, levels } = this.setup;
    const level = levels.findIndex(({ spec }) => spec === this.choices.opponent);
    const chosen = level < 0 ? this.choices.opponent : ANY_STRENGTH;
    const row = (value, name, rating, ...more) =>
      html("label.opponent", html("input", { type: "radio", name: "opponent", value, checked: value === chosen }), html("b", name), html("span.elo", rating), more);
    const agent = ({ spec, name, elo, description }) => row(spec, name, elo === null ? "" : `${Math.round(elo)} Elo`, html("span.stats", description));
    const oninput = () => (this.form.elements.opponent.value = ANY_STRENGTH);
    this.slider = html("input", { type: "range", "aria-label": "Strength", min: 0, max: levels.length - 1, value: level < 0 ? this.choices.level : level, oninput });
    this.strength = html("output");
    const group = (title, name, rows) => html(`fieldset.${name}`, html("legend", title), rows);
    refill(
      byId("opponents"),
      levels.length > 0 && group("Pick a strength", "strength", row(ANY_STRENGTH, "The champion, turned down", this.strength, this.slider)),
      group("Or an opponent, weakest first", "ladder", opponents.map(agent)),
      styles.length > 0 && group("Or a style", "styles", styles.map(agent)),
    );
  }

  #listWatched() {
    const { opponents, styles, levels } = this.setup;
    const all = [...opponents, ...styles, ...levels];
    const seat = (label, place) => {
      const about = html("p.stats");
      const choose = (spec) => {
        this.choices.watched[place] = spec;
        about.textContent = all.find((one) => one.spec === spec).description;
        keep("lobby", this.choices);
      };
      about.textContent = all.find(({ spec }) => spec === this.choices.watched[place]).description;
      return [chooser(label, all.map(({ spec, name }) => [spec, name]), this.choices.watched[place], choose), about];
    };
    refill(byId("watched"), ["First DJ", "Second DJ"].map(seat));
  }

  #changed() {
    const { mode, seat, opponent } = this.form.elements;
    const level = this.setup.levels[this.slider.value];
    this.strength.textContent = this.slider.ariaValueText = `${level?.elo} Elo`;
    const titles = mode.value === "watch" ? ["First DJ's crate", "Second DJ's crate"] : ["Your crate", "Opponent's crate"];
    this.crates.forEach((crate, place) => crate.show(titles[place]));
    Object.assign(this.choices, {
      mode: mode.value,
      seat: seat.value,
      opponent: opponent.value === ANY_STRENGTH ? level.spec : opponent.value,
      level: Number(this.slider.value),
      crates: this.crates.map(({ chosen }) => chosen),
    });
    keep("lobby", this.choices);
  }

  async wish() {
    const crates = await Promise.all(this.crates.map((crate) => crate.wish()));
    const { mode, seat, opponent, watched } = this.choices;
    return mode === "watch" ? { agents: watched, crates } : { agents: [opponent], seat: seat ? Number(seat) : null, crates };
  }
}
