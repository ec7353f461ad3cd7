// The field in which people add their own words to the story.

import { complain } from "../api.js";
import { byId } from "../dom.js";

export class Narration {
  #listener = null;

  constructor() {
    this.form = byId("narrate");
    this.field = this.form.elements.words;
    for (const change of ["input", "focus", "blur"]) this.field.addEventListener(change, () => this.#listener?.typing());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send();
    });
  }

  // `listener` is {narrate, typing, limit}, or nothing where nobody may narrate.
  invite(listener) {
    this.#listener = listener || null;
    this.form.hidden = !listener;
    if (listener) this.field.maxLength = listener.limit;
  }

  get typing() {
    return document.activeElement === this.field && this.field.value !== "";
  }

  async #send() {
    const words = this.field.value.trim();
    if (!words) return;
    this.field.value = "";
    try {
      await this.#listener.narrate(words);
    } catch (error) {
      this.field.value ||= words;
      complain(error.message);
    }
  }
}
