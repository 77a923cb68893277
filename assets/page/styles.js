// <style-list>: Auto, the target genre's styles and the user's own, or a song or file to take a style from.
import { make, shadowOf } from "./dom.js";

const AUTO = { name: "auto", title: "Auto", about: "Picks one to suit the song." };
const UPLOADS = [
  { name: "/like", box: "like-box", title: "Like this song…", about: "Any MIDI file's band." },
  { name: "/file", box: "style-file-box", title: "A style file…", about: "Saved, or written by you." },
];

// What the page has been told. It may come before any list exists.
export const facts = { styles: [], genre: null };
document.addEventListener("style-facts", ({ detail }) => Object.assign(facts, detail));

export const styleTitle = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");

class StyleList extends HTMLElement {
  constructor() {
    super();
    this.body = make("section", { className: "styles", role: "radiogroup", "aria-label": "Style" });
    shadowOf(this).append(this.body);
    document.addEventListener("style-facts", () => this.draw());
  }

  show(chosen) {
    if (chosen === this.chosen) return;
    this.chosen = chosen;
    this.draw();
  }

  // A style of another genre is remembered for when that genre comes back; until then it is Auto.
  draw() {
    const of = (genre) => (facts.styles ?? []).filter((style) => style.genre === genre);
    const choices = [AUTO, ...(facts.genre ? of(facts.genre) : []), ...of(null).map((style) => ({ ...style, title: style.name, isOwn: true })), ...UPLOADS];
    this.dataset.chosen = choices.some(({ name }) => name === this.chosen) ? this.chosen : AUTO.name;
    this.body.replaceChildren(...choices.map((choice) => this.row(choice)));
  }

  row({ name, title = styleTitle(name), about, box, isOwn, isBroken }) {
    const onchange = () => {
      this.dataset.chosen = this.chosen = name;
      this.dispatchEvent(new CustomEvent("edit", { detail: name }));
      if (box) document.getElementById(box).scrollIntoView({ block: "nearest" });
    };
    const radio = make("input", { type: "radio", name: "style", "aria-label": title, "aria-description": about, checked: name === this.dataset.chosen, disabled: Boolean(isBroken), onchange });
    const words = make("span", {}, make("b", {}, make("bdi", {}, title)), Boolean(isOwn) && make("span", { className: "badge" }, "yours"), " ", make("span", { className: isBroken ? "quiet problem" : "quiet" }, about));
    return make("label", {}, radio, words);
  }
}

customElements.define("style-list", StyleList);
