// The log, which tells each move in words, the newest first.

import { byId, html, refill } from "../dom.js";

const whole = (entry) => entry && `${entry.told} ${entry.narration}`;

export class Log {
  #told = [];
  #opening = html("li.opening");

  clear() {
    this.#told = [];
    refill(byId("log"), this.#opening);
  }

  // Only what has changed is redrawn, so that the reader keeps their place.
  show(entries, words, opening, noteAfter) {
    const list = byId("log");
    const differs = this.#told.findIndex((told, i) => told !== whole(entries[i]));
    const kept = differs < 0 ? this.#told.length : differs;
    while (list.children.length > kept + 1) list.firstChild.remove();
    const fresh = entries.slice(kept).map((entry, i) =>
      html(`li.told.seat-${entry.seat}`, noteAfter(kept + i + 1), words(entry), entry.remark && html("span.remark", ` ${entry.remark}`), entry.narration && html("q", entry.narration)),
    );
    list.prepend(...fresh.toReversed());
    refill(this.#opening, opening);
    this.#told = entries.map(whole);
    if (fresh.length) byId("announcer").textContent = fresh.slice(-3).map((item) => item.textContent).join(" ");
  }
}
