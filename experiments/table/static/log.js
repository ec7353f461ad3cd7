// The log, which tells each move in words, the newest first.

import { byId, html } from "./dom.js";

export class Log {
  #told = [];

  clear() {
    this.#told = [];
    byId("log").replaceChildren();
  }

  // Only what has changed is redrawn, so that the reader keeps their place.
  show(entries, words) {
    const list = byId("log");
    const differs = this.#told.findIndex((told, i) => told !== entries[i]?.told);
    const kept = differs < 0 ? this.#told.length : differs;
    while (list.children.length > kept) list.firstChild.remove();
    const fresh = entries.slice(kept).map(({ seat, told, narration }) =>
      html(`li.seat-${seat}`, words(told), narration && html("q", narration)),
    );
    list.prepend(...fresh.toReversed());
    this.#told = entries.map(({ told }) => told);
    if (fresh.length) byId("announcer").textContent = fresh.slice(-3).map((item) => item.textContent).join(" ");
  }
}
