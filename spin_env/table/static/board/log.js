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
  show(entries, words, opening) {
    const list = byId("log");
    const differs = this.#told.findIndex((told, i) => told !== whole(entries[i]));
    const kept = differs < 0 ? this.#told.length : differs;
    while (list.children.length > kept + 1) list.firstChild.remove();
    const fresh = entries.slice(kept).map(({ seat, told, remark, narration }) =>
      html(`li.told.seat-${seat}`, words(told), remark && ` ${remark}`, narration && html("q", narration)),
    );
    list.prepend(...fresh.toReversed());
    refill(this.#opening, opening);
    this.#told = entries.map(whole);
    if (fresh.length) byId("announcer").textContent = fresh.slice(-3).map((item) => item.textContent).join(" ");
  }
}
