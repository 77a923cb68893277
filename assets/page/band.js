// An arranged take's players, and what can be asked of them. Each request makes a new take from the one that is shown.
import { failure, indexAt, make } from "./dom.js";
import { facts, styleTitle } from "./styles.js";

const option = (value, text) => make("option", { value }, text);

// Keeps the choice, if it is still there.
function refill(select, options) {
  const { value } = select;
  select.replaceChildren(...options);
  select.value = value;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export class Band {
  constructor(stage, retake) {
    Object.assign(this, { stage, retake, queue: Promise.resolve(), waiting: 0, looped: "" });
    this.players = make("div", { className: "tools players", role: "group", "aria-label": "Players" });
    this.who = make("select", { "aria-label": "Player to redo" });
    this.bars = make("input", { type: "text", "aria-label": "Bars to redo", placeholder: "all", autocomplete: "off" });
    this.section = make("select", { "aria-label": "Section", onchange: () => this.showSectionStyle() });
    this.style = make("select", { "aria-label": "Style of the section" });
    const form = (text, action, ...fields) => {
      const onsubmit = (event) => {
        event.preventDefault();
        this.ask(action());
        this.stage.rolls.focus({ preventScroll: true });
      };
      return make("form", { onsubmit }, ...fields, make("button", {}, text));
    };
    const redo = form("Play anew", () => ({ do: "redo", player: this.who.value || null, bars: this.bars.value }), "Redo", this.who, "in bars", this.bars);
    const section = form("Set", () => ({ do: "section", sections: JSON.parse(this.section.value), style: this.style.value }), "Section", this.section, "as", this.style);
    this.another = this.button({ do: "another" }, { title: "Another performance of the same arrangement" }, "Another take");
    this.afresh = this.button({ do: "afresh" }, { title: "The first take, with nothing redone, muted or in another style" }, "Start afresh");
    this.message = make("p", { className: "message problem", role: "alert" });
    this.node = make("div", { className: "band", hidden: true }, this.players, make("div", { className: "tools requests" }, make("h3", {}, "Vary"), this.another, redo, section, this.afresh), this.message);
  }

  button(action, properties, ...children) {
    const onclick = (event) => {
      if (event.detail) this.stage.rolls.focus({ preventScroll: true }); // After a click, space should play.
      this.ask(action);
    };
    return make("button", { type: "button", onclick, ...properties }, ...children);
  }

  show(view) {
    const after = view.sides[1];
    this.node.hidden = !after?.band?.players.length;
    this.message.textContent = "";
    if (this.node.hidden) return;
    const { players, style, isTouched } = after.band;
    const focused = this.players.querySelector(":focus")?.ariaLabel;
    const chips = players.map((player) => this.chip(player));
    this.afresh.hidden = !isTouched;
    this.players.replaceChildren(make("h3", {}, "Band ", make("small", {}, "click to mute")), ...chips);
    chips.find((chip) => chip.ariaLabel === focused)?.focus();
    const accompanists = players.filter(({ isLead, isMuted, isOfStyle }) => isOfStyle && !isLead && !isMuted);
    refill(this.who, [option("", "everyone"), ...accompanists.map(({ name }) => option(name, name))]);
    this.sections = after.sheet.sections;
    refill(this.section, this.sectionOptions(view.bars));
    const group = (genre) => make("optgroup", { label: genre ?? "yours" }, ...facts.styles.filter((one) => one.genre === genre && !one.isBroken).map(({ name }) => option(name, styleTitle(name))));
    this.style.replaceChildren(option("", `the rest (${style})`), ...[...new Set(facts.styles.map(({ genre }) => genre))].map(group));
    this.showSectionStyle();
  }

  chip({ name, instrument, colour, isDrums, isLead, isMuted, isOfStyle }) {
    const swatch = make("i", { style: `background: ${isMuted ? "none" : isLead ? "currentColor" : isDrums ? "#8b93a3" : colour}` });
    const detail = isMuted ? "muted" : instrument !== name && instrument;
    const looks = { className: "chip", "aria-label": `Mute ${name}`, "aria-pressed": isMuted, disabled: !isOfStyle };
    return this.button({ do: "mute", player: name }, looks, swatch, make("bdi", {}, name), detail && make("span", { className: "quiet" }, detail));
  }

  sectionOptions(bars) {
    const all = [...this.sections.keys()];
    const alike = Map.groupBy(all, (index) => this.sections[index].label);
    const each = this.sections.map(({ label, start, end }, index) => {
      const [first, last] = [indexAt(bars, start) + 1, indexAt(bars, end)];
      return option(`[${index}]`, `${label}, ${first < last ? `bars ${first}–${last}` : `bar ${first}`}`);
    });
    return [...each, ...[...alike].filter(([, some]) => some.length > 1).map(([label, some]) => option(JSON.stringify(some), `every ${label}`))];
  }

  showSectionStyle() {
    this.style.value = this.sections[JSON.parse(this.section.value || "[]")[0]]?.style ?? "";
  }

  // The loop fills in the bars, and they can be typed over.
  follow(looped) {
    if (looped !== this.looped) this.bars.value = this.looped = looped;
  }

  // One at a time, so that quick clicks build on each other.
  ask(action) {
    const count = (change) => this.node.setAttribute("aria-busy", (this.waiting += change) > 0);
    count(1);
    this.queue = this.queue
      .then(() => this.retake(action))
      .catch((error) => (this.message.textContent = failure(error)))
      .finally(() => count(-1));
  }
}
