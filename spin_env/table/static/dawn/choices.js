// The lobby's choices for Spin til Dawn: who plays each spirit, and where the story is set.

import { byId, html, refill, sentence } from "../dom.js";
import { chooser, keep, kept } from "../settings.js";

const PERSON = "";
const COMPANY = ["You watch three agents.", "You play with two agents.", "Two people share this screen. Each one's secrets are hidden as the turn passes.", "Three people share this screen. Each one's secrets are hidden as the turn passes."];

export class DawnChoices {
  constructor(setup) {
    this.setup = setup;
    this.game = setup.games.til_dawn;
    this.choices = this.#firstChoices();
    byId("dawn-goal").textContent = this.game.goal;
    const setting = this.#field("Where and when is it set?", "A flooded port, a century from now", this.choices.setting, (text) => (this.choices.setting = text));
    refill(byId("setting"), setting);
  }

  show() {
    const { players } = this.choices;
    refill(byId("spirits"), this.game.spirits.map((spirit, seat) => this.#spirit(spirit, seat)));
    byId("company").textContent = COMPANY[players.filter((player) => player === PERSON).length];
    this.#keep();
  }

  wish() {
    const { players, setting, djs } = this.choices;
    const named = djs.map((text, seat) => (players[seat] === PERSON ? text.trim() : ""));
    return { agents: players.map((player) => player || null), story: { setting: setting.trim(), djs: named.some(Boolean) ? named : [] } };
  }

  // What was chosen last, except that a table just started has its own say through the command's flags.
  #firstChoices() {
    const { proposal, launch } = this.setup;
    const { agents, usual, spirits } = this.game;
    const { seat, people, agents: given } = proposal.game === "til_dawn" ? proposal : { seat: null, people: 1, agents: [] };
    const waiting = given.length ? [...given] : [usual];
    const isPerson = (place) => (place - (seat ?? 0) + spirits.length) % spirits.length < people;
    const players = spirits.map((_, place) => (isPerson(place) ? PERSON : waiting.length > 1 ? waiting.shift() : waiting[0]));
    const earlier = kept("dawn-lobby");
    const flagged = earlier?.launch !== launch && (seat !== null || people !== 1 || given.length > 0);
    const choices = { players, setting: "", djs: spirits.map(() => ""), ...earlier, ...(flagged && { players }), launch };
    choices.players = choices.players.map((player) => (player === PERSON || agents.includes(player) ? player : usual));
    return choices;
  }

  #spirit({ dj, name, treasure, virtue, suit, character, power }, seat) {
    const { players, djs } = this.choices;
    const { opponents, levels } = this.game;
    const rated = ({ spec, name: shown, elo }) => [spec, elo === null ? shown : `${shown} (${Math.round(elo)} Elo)`];
    const options = [[PERSON, "a person"], ...opponents.map(rated), ...levels.map(({ spec, name: strength }) => [spec, `the champion at ${strength}`])];
    const choose = (player) => {
      players[seat] = player;
      this.show();
    };
    // Someone who plays alone changes places with the agent.
    const take = () => {
      if (players.filter((player) => player === PERSON).length === 1) players[players.indexOf(PERSON)] = players[seat];
      choose(PERSON);
      byId("spirits").children[seat].querySelector("select").focus();
    };
    const taken = players[seat] === PERSON;
    return html(
      `section.spirit.booth.seat-${seat}`,
      { is: { moving: taken } },
      html("span.emblem", { "aria-hidden": "true" }, suit),
      html("div", html("h2", `DJ ${dj}`), html("p.stats", `${name}, ${treasure} of ${virtue}`)),
      html("p.character", character),
      html("p.gift", html("b", "Power: "), sentence(power)),
      chooser(`${dj} is played by`, options, players[seat], choose),
      taken
        ? this.#field(`Who is ${dj}, and what do they play?`, "A name, a look, a sound", djs[seat], (text) => (djs[seat] = text))
        : html("button", { type: "button", onclick: take }, `Play as ${dj}`),
    );
  }

  #field(label, placeholder, value, change) {
    const oninput = ({ target }) => {
      change(target.value);
      this.#keep();
    };
    return html("label.field", html("span", label), html("input", { type: "text", maxlength: this.setup.most_words, placeholder, value, oninput }));
  }

  #keep() {
    keep("dawn-lobby", this.choices);
  }
}
