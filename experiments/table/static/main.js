// The page. Its address says what is on the table: #ID for a game, #ID/replay for its replay.

import { ask, complain } from "./api.js";
import { COLORS, learn, mark } from "./cards.js";
import { byId, html, refill } from "./dom.js";
import { Live } from "./live.js";
import { Lobby } from "./lobby.js";
import { Replay } from "./replay.js";
import { Speaker } from "./sound.js";
import { Table } from "./table.js";

const setup = await ask("table").catch((error) => {
  complain(error.message);
  throw error;
});
if (setup.catalog) learn(setup.catalog);
const speaker = new Speaker();
const table = new Table(speaker);
const lobby = setup.agents.length ? new Lobby(setup) : null;
let current = null;

const showLobby = () => lobby.show(current);
const showHelp = () => byId("help").showModal();

function toggleSound() {
  speaker.toggle();
  byId("sound").ariaPressed = speaker.on;
  byId("sound").textContent = speaker.on ? "Sound on" : "Sound off";
}

function clearTable(note) {
  current = null;
  byId("room").hidden = true;
  speaker.set([], 0);
  lobby.show(null, note);
}

async function follow() {
  const [, id, replay] = location.hash.match(/^#([0-9a-f]+)(\/replay)?$/) ?? [];
  current?.leave();
  complain();
  if (lobby && !id) return clearTable();
  lobby?.dialog.close();
  const entering = !lobby || replay ? new Replay(table, id ?? "file", Boolean(lobby)) : new Live(table, id, setup, showLobby);
  current = entering;
  try {
    await entering.enter();
  } catch (error) {
    if (current !== entering) return;
    if (lobby && error.status === 404) clearTable(`${error.message}.`);
    else if (lobby && error.status === 409) location.replace(`#${id}`);
    else complain(error.message);
  }
}

function press(event) {
  // Choosing a card puts the focus on its first move, which a held key would then make.
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  const typing = event.target.matches("select, input") && event.key !== "Escape";
  if (event.ctrlKey || event.metaKey || event.altKey || typing || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (key === "escape") table.back();
  else if (key === "m" && setup.catalog) toggleSound();
  else if (key === "?" && setup.catalog) showHelp();
  else if (!current?.press(key)) return;
  event.preventDefault();
}

refill(byId("color-key"), COLORS.map((color) => html("span", mark(color), color)));
byId("sound").hidden = byId("show-help").hidden = !setup.catalog;
byId("show-lobby").hidden = !lobby;
byId("sound").addEventListener("click", toggleSound);
byId("show-help").addEventListener("click", showHelp);
byId("lobby-help").addEventListener("click", showHelp);
byId("show-lobby").addEventListener("click", showLobby);
addEventListener("keydown", press);
addEventListener("hashchange", follow);
follow();
