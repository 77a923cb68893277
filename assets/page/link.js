// The line to one project. Actions reach it in order and once each, through a lost connection or a reload,
// and its answers can never be taken for another song's.
import { Unreachable, asked, posted } from "./net.js";

const RETRY_MS = 1000;
const LOGGED_OUT = 401; // as after a restart
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export class Link {
  constructor(saved, onChange) {
    Object.assign(this, { saved, onChange, url: `projects/${saved.id}`, waiting: [], trouble: null });
  }

  // What the app has saved, with the settings that are still on their way.
  get state() {
    const settings = Object.assign({}, this.saved.settings, ...this.waiting.map(({ action }) => action?.settings));
    return { ...this.saved, settings };
  }

  // Those that the page had not sent when it was left.
  get unsent() {
    return JSON.parse(sessionStorage.getItem(this.url) ?? "[]");
  }

  // Resolves to the project after it. Without an action it only looks.
  send(action = null, signal = null) {
    return new Promise((resolve, reject) => {
      const entry = { action: action && { id: newId(), ...action }, signal, resolve, reject };
      this.waiting.push(entry);
      this.changed();
      if (this.waiting.length === 1) this.work();
    });
  }

  async work() {
    while (this.waiting.length) {
      const [entry] = this.waiting;
      try {
        this.saved = await this.delivered(entry);
        entry.resolve(this.saved);
      } catch (error) {
        entry.reject(error);
      }
      this.waiting.shift();
      this.trouble = null;
      this.changed();
    }
  }

  async delivered({ action, signal }) {
    for (;;) {
      try {
        if (signal?.aborted) return await posted(this.url, { do: "cancel", action: action.id });
        return await (action ? posted(this.url, action, signal) : asked(this.url));
      } catch (error) {
        if (error === signal?.reason) continue;
        if (!(error instanceof Unreachable || error.status === LOGGED_OUT)) throw error;
        this.trouble = error.message;
        this.onChange();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  changed() {
    const actions = this.waiting.map(({ action }) => action).filter(Boolean);
    if (actions.length) sessionStorage.setItem(this.url, JSON.stringify(actions));
    else sessionStorage.removeItem(this.url);
    this.onChange();
  }
}
