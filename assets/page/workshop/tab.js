// What the Train and Models tabs have in common: calls to demo/tab_element.py, and a refresh for as long as they are in view.
import { make, write } from "../dom.js";
import { remember } from "./tabs.js";

const REFRESH_MS = 1500;
const NO_ANSWER = "The app does not answer. This page goes on by itself once it is back.";

// A tab has a `name`, and `layOut`, `refresh`, `leave` and `dropped`.
export class Tab extends HTMLElement {
  start(call) {
    this.call = call;
    this.lost = make("p", { className: "notice problem", role: "alert" });
    this.body = make("div", { className: "tab", hidden: true });
    const styles = ["../parts.css", "workshop.css"].map((name) => make("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
    Promise.all(styles.map((link) => new Promise((resolve) => (link.onload = resolve)))).then(() => (this.body.hidden = false));
    this.attachShadow({ mode: "open" }).append(...styles, this.lost, this.body);
    this.style.display = "block";
    this.layOut();
    new ResizeObserver(() => this.appear(this.offsetWidth > 0)).observe(this);
    // A browser would otherwise leave the page to open the file.
    document.addEventListener("dragover", (event) => this.isShown && event.preventDefault());
    document.addEventListener("drop", (event) => {
      if (!this.isShown || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      this.dropped(event);
    });
  }

  async ask(name, ...parameters) {
    const answer = await this.call({ name, arguments: parameters });
    if (!answer || "error" in answer) throw Object.assign(new Error(answer?.error ?? NO_ANSWER), { mayPass: !answer });
    return answer.value;
  }

  appear(isShown) {
    if (isShown === this.isShown) return;
    this.isShown = isShown;
    remember(this.name, isShown);
    if (isShown) this.update();
    else this.leave();
  }

  // One refresh at a time, so that an old answer never follows a newer one.
  update() {
    this.updating = (this.updating ?? Promise.resolve()).then(async () => {
      clearTimeout(this.timer);
      if (!this.isShown) return;
      try {
        if (!document.hidden) await this.refresh();
        write(this.lost, "");
      } catch (error) {
        write(this.lost, error.message);
      }
      this.timer = setTimeout(() => this.update(), REFRESH_MS);
    });
    return this.updating;
  }
}
