// Spin til Dawn, as `Table` draws it.

import { moveButton, shortcuts } from "../board/moves.js";
import { byId, byKey, html, refill } from "../dom.js";
import { meaning, term } from "../help.js";
import { ending, ledger } from "./accounts.js";
import { cardName, withCards } from "./cards.js";
import { Palace, plates, sceneKind, scenes } from "./night.js";
import { stage } from "./stage.js";

const SCENE_TITLE = /(Scene \w+, [^.]+\.)/;

export class DawnView {
  hasLongWaits = true;
  #palace = new Palace();

  constructor(table) {
    this.table = table;
    refill(byId("palace"), this.#palace.root);
  }

  seat(about) {
    this.about = about;
    this.names = about.spirits.map(({ dj }) => dj);
    delete document.body.dataset.near;
  }

  name = (seat) => `${this.names[seat]} (${this.table.playerName(seat)})`;

  shortName = (seat) => this.names[seat];

  words(text) {
    const named = (part) => part.split(new RegExp(`\\b(${this.names.join("|")})\\b`)).map((one, i) => (i % 2 ? this.table.shortName(this.names.indexOf(one)) : one));
    return text.split(SCENE_TITLE).map((part, i) => (i % 2 ? html("b.scene-title", part) : withCards(part, named)));
  }

  // A flip or a challenge stays long enough to be read. The moves that lead up to it go by quickly.
  pace = ({ settled }) => (settled ? 2 : 0.5);

  shortcut = (key, { seat }) => (key === "l" ? `library:${seat}` : /^[1-5]$/.test(key) && `slot:${seat}:${key}`);

  foresee(offer) {
    for (const piece of byId("stage").querySelectorAll(".piece")) piece.classList.toggle("concerned", Boolean(offer?.subjects.includes(piece.dataset.key)));
  }

  show(board, earlier) {
    const { about, table } = this;
    refill(byId("scenes"), scenes(about, board, table));
    refill(byId("djs"), plates(about, board, table));
    refill(byId("stage"), stage(about, board, table));
    this.#palace.show(about, board, table);
    byId("dawn").style.setProperty("--hour", board.ending === "palace" ? 1.4 : board.scene / (about.scenes.length - 1));
    byId("stage").classList.toggle("settled", Boolean(earlier) && board.settled);
    // On a narrow screen, the cards that matter now are brought into view.
    if (board.opening !== earlier?.opening) byId("dawn").scrollTop = 0;
    const lingering = board.resting || (board.settled && board.seat !== board.to_move);
    const watched = byId("stage").querySelector(lingering ? ".ledger, .faced, .part" : ".ledger, .moving, .part");
    watched?.scrollIntoView({ block: "nearest" });
  }

  prompt({ prompt: { question, note } }, offers) {
    return [html("h2.prompt", question), note && html("p.purpose", this.table.words(note)), this.moves(offers)];
  }

  // Moves of one kind go side by side, under what that kind does.
  moves(offers) {
    const kinds = [...Map.groupBy(offers, ({ purpose }) => purpose).values()];
    const group = (kind) => {
      const [{ purpose }] = kind;
      const columns = !purpose || kind.length === 1 ? 1 : kind.length % 3 ? 2 : 3;
      return html("div.moves", { "data-columns": columns }, html("p.purpose", purpose), kind.map((offer) => moveButton(offer, this.table)));
    };
    const groups = kinds.map(group);
    return [kinds.length > 2 && shortcuts(kinds, groups), groups];
  }

  interlude({ heading, lines }, onward) {
    return [html("h2.prompt", heading), lines.map((line) => html("p", this.table.words(line))), onward];
  }

  ending = (board, lastMove, ...more) => ending(board, this.table, lastMove, ...more);

  choose = (key) => ({ key });

  // What is being read stays open, for as long as it is on the table.
  follow = (selected) => (byKey(selected.key) ? selected : null);

  details({ key }, board) {
    const [kind, place, number] = key.split(":");
    const { about, table } = this;
    const plain = (title, ...lines) => html("div.details.plain", html("h2", title), lines.filter(Boolean).map((line) => (line instanceof Node ? line : html("p.stats", line))));
    const explained = (name) => table.words(meaning(name));
    if (kind === "hope") return [plain("Hope so far", explained("Hope"), ledger(about, board, table))];
    if (kind === "library") return [plain([table.shortName(place), "'s library"], explained("Library"))];
    if (kind === "dj") {
      const own = table.story.djs[place];
      return [plain(table.who(place), own && html("p", html("q", own)), html("p", explained(this.names[place])), ledger(about, board, table))];
    }
    if (kind === "scene") {
      const scene = about.scenes[place];
      const bill = ["With ", scene.djs.map((seat, i) => [i > 0 && " and ", table.shortName(seat)]), `. Every ${scene.name} is `, term("Wild", "wild"), "."];
      return [plain(`Scene ${scene.name}, ${sceneKind(scene)}`, bill, explained(scene.pay ? "Event" : "Prelude"), scene.pay > 1 && explained("King's event"))];
    }
    const card = board.stage.booths.find(({ seat }) => seat === Number(place)).slots[number - 1];
    const held = card && card.outcome !== "lost" ? table.words(cardName(card)) : "empty";
    return [plain([`Slot ${number}: `, held], explained(["1", "5"].includes(number) ? "Records" : "Mixer"), card?.wild && explained("Wild"))];
  }

  // A replay has no lobby, so the goal is told through the first scene.
  tip = (board) => [
    html("p", this.table.words(board.status)),
    board.scene === 0 && html("p.goal", this.about.goal),
    html("p.note", "Click a DJ, a scene, a card or the palace's hope to read about it."),
  ];
}
