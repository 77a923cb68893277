// Refusals, remarks and slow work, in a corner that is always in view.
import { button, make } from "./dom.js";
import { icon } from "./icons.js";
import { wasCancelled } from "./net.js";

const SLOW_MS = 350;
const READ_MS = 7000;

export class Messages {
  constructor() {
    this.node = make("div", { className: "messages", role: "status" });
  }

  // It replaces the last one. A problem stays until it is closed or the user goes on.
  say(text, { isProblem = false, offer = null } = {}) {
    this.clear();
    const close = button(icon("cross"), () => this.clear(), { className: "bare", "aria-label": "Close the message" });
    const offered = offer && button(offer.text, () => (this.clear(), offer.action()));
    this.last = make("div", { className: isProblem ? "toast problem" : "toast", role: isProblem ? "alert" : "none" }, isProblem && icon("alert"), make("span", {}, text), offered, close);
    this.node.append(this.last);
    if (!isProblem) this.timer = setTimeout(() => this.clear(), offer ? 3 * READ_MS : READ_MS);
  }

  complain(error) {
    if (!wasCancelled(error)) this.say(error.message, { isProblem: true });
  }

  clear() {
    clearTimeout(this.timer);
    this.last?.remove();
  }

  // Shows `work` with a bar and Cancel once it proves slow. It is given a signal, and `report` for its share done.
  async during(text, work, stop = new AbortController()) {
    const bar = make("progress", { "aria-label": text });
    const toast = make("div", { className: "toast working" }, make("span", {}, text, bar), button("Cancel", () => stop.abort()));
    const timer = setTimeout(() => this.node.append(toast), SLOW_MS);
    const hide = () => (clearTimeout(timer), toast.remove());
    stop.signal.addEventListener("abort", hide);
    const report = (share) => (share === null ? bar.removeAttribute("value") : (bar.value = share));
    try {
      return await work({ signal: stop.signal, report });
    } finally {
      hide();
    }
  }
}
