// The page. Its address says what is shown: #new for the lobby, #ID for a game, #ID/replay for its review.

import { complain, connect } from "./api.js";
import { COLORS, mark } from "./board/cards.js";
import { Table } from "./board/table.js";
import { byId, html, refill } from "./dom.js";
import { showHelp } from "./help.js";
import { Live } from "./live.js";
import { Lobby } from "./lobby.js";
import { Replay } from "./replay.js";
import { keep, kept } from "./settings.js";
import { Speaker } from "./sound.js";

const setup = await connect().catch((error) => {
  complain(error.message);
  throw error;
});
const speaker = new Speaker();
const table = new Table(speaker);
const lobby = new Lobby(setup);
let current = null; // the game or replay last shown

function toggleSound() {
  speaker.toggle();
  keep("sound", speaker.on);
  byId("sound").ariaPressed = speaker.on;
  byId("sound").textContent = speaker.on ? "Sound on" : "Sound off";
}

function showLobby(note) {
  byId("room").hidden = byId("show-lobby").hidden = true;
  speaker.set([], 0);
  lobby.show(current, note);
}

async function follow() {
  const [, id, replay] = location.hash.match(/^#([0-9a-f]+|file)(\/replay)?$/) ?? [];
  const home = () => location.replace(`#${setup.replay}/replay`);
  current?.leave();
  complain();
  if (!id) return location.hash === "#new" || !setup.replay ? showLobby() : home();
  const entering = (current = new (replay ? Replay : Live)(table, id, setup));
  try {
    await entering.enter();
    if (current === entering && location.hash === entering.address) byId("show-lobby").hidden = false;
  } catch (error) {
    if (current !== entering) return;
    current = null;
    if (error.status === 409) location.replace(`#${id}`);
    else if (error.status === 404 && setup.replay) home();
    else showLobby(error.message);
  }
}

function press(event) {
  // Choosing a card puts the focus on its first move, which a held key would then make.
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || byId("help").open || event.target.matches('[type="text"]')) return;
  const key = event.key.toLowerCase();
  // A dropdown that has the focus keeps its up and down arrows, and no key of the table's.
  if (key === "?") showHelp();
  else if (byId("room").hidden) return key === "escape" && lobby.back();
  else if (key === "escape") table.back();
  else if (key === "m" && document.body.dataset.game === "duel") toggleSound();
  else if (!current?.press(key)) return;
  event.preventDefault();
}

// The second click of a double click would act twice, or on whatever has taken the first one's place.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not([data-repeats], .piece), a")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

refill(byId("color-key"), COLORS.map((color) => html("span", mark(color), color)));
byId("sound").addEventListener("click", toggleSound);
byId("show-help").addEventListener("click", () => showHelp());
addEventListener("click", ignoreSecondClick, true);
// An error is about what was last tried, so it goes when anything else is.
for (const deed of ["click", "keydown"]) addEventListener(deed, () => complain(), true);
addEventListener("keydown", press);
addEventListener("hashchange", follow);
if (kept("sound")) toggleSound();
follow();
