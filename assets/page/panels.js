// Tabs for the work on one song. Each panel has a `node`, and is shown the project like any other view.
import { button, make } from "./dom.js";

export class Panels {
  constructor(panels) {
    const names = Object.keys(panels);
    const onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      this.choose(names.at((names.indexOf(this.current) + step) % names.length));
      this.tabs.get(this.current).focus();
    };
    this.tabs = new Map(names.map((name) => [name, button(name, () => this.choose(name), { role: "tab", onkeydown })]));
    this.bodies = new Map(names.map((name) => [name, make("div", { className: "panel", role: "tabpanel", "aria-label": name }, panels[name])]));
    this.node = make("section", { className: "card panels", id: "panels" }, make("div", { role: "tablist", "aria-label": "Work on the song" }, ...this.tabs.values()), ...this.bodies.values());
  }

  choose(name) {
    this.chosen = name;
    this.suggest(name);
  }

  // Until the user chooses one.
  suggest(name) {
    this.current = this.chosen ?? name;
    for (const [one, tab] of this.tabs) {
      tab.setAttribute("aria-selected", one === this.current);
      tab.tabIndex = one === this.current ? 0 : -1;
      this.bodies.get(one).hidden = one !== this.current;
    }
  }

  // A dot for a panel whose settings are not at their defaults, as they count even while it is closed.
  mark(name, isChanged) {
    this.tabs.get(name).classList.toggle("changed", isChanged);
  }
}
