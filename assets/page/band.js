// An arranged take's players, and what can be asked of them. Each request makes a new take from the one that is shown.
import { button, indexAt, make, refill, titled } from "./dom.js";

const option = (value, text) => make("option", { value }, text);

// Keeps the choice, if it is still there.
function offer(select, options) {
  const { value } = select;
  select.replaceChildren(...options);
  select.value = value;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export class Band {
  constructor(store, onTake) {
    Object.assign(this, { store, onTake, looped: "" });
    this.players = make("div", { className: "tools players", role: "group", "aria-label": "Players" });
    this.who = make("select", { "aria-label": "Player to redo" });
    this.bars = make("input", { type: "text", "aria-label": "Bars to redo", placeholder: "all", autocomplete: "off" });
    this.section = make("select", { "aria-label": "Section", onchange: () => this.showSectionStyle() });
    this.style = make("select", { "aria-label": "Style of the section" });
    const form = (text, action, ...fields) => {
      const onsubmit = (event) => {
        event.preventDefault();
        this.ask(action());
      };
      return make("form", { onsubmit, className: "tools" }, ...fields, make("button", {}, text));
    };
    const redo = form("Play anew", () => ({ do: "redo", player: this.who.value || null, bars: this.bars.value }), make("h3", {}, "Redo"), this.who, "in bars", this.bars);
    const section = form("Set", () => ({ do: "section", sections: JSON.parse(this.section.value), style: this.style.value }), make("h3", {}, "Section"), this.section, "as", this.style);
    this.another = this.button({ do: "another" }, { title: "Another performance of the same arrangement" }, "Another take");
    this.afresh = this.button({ do: "afresh" }, { title: "The first take, with nothing redone, muted or in another style" }, "Start afresh");
    const vary = make("div", { className: "tools" }, make("h3", {}, "Vary"), this.another, this.afresh);
    this.body = make("div", { className: "stack band" }, this.players, vary, redo, section);
    this.absent = make("p", { className: "quiet" }, "A re-arranged take has a band here: mute a player, redo bars, or give a section another style.");
    this.node = make("div", { id: "band-panel" }, this.absent, this.body);
  }

  button(action, properties, ...children) {
    return button(children, () => this.ask(action), properties);
  }

  show(view, { styles }) {
    if (view === this.view && styles.length === this.styleCount) return;
    Object.assign(this, { view, styleCount: styles.length });
    const after = view?.sides[1];
    this.absent.hidden = Boolean(after?.band?.players.length);
    this.body.hidden = !this.absent.hidden;
    if (this.body.hidden) return;
    const { players, style, isTouched } = after.band;
    this.afresh.hidden = !isTouched;
    refill(this.players, players, () => [make("h3", {}, "Mute"), ...players.map((player) => this.chip(player))]);
    const accompanists = players.filter(({ isLead, isMuted, isOfStyle }) => isOfStyle && !isLead && !isMuted);
    offer(this.who, [option("", "everyone"), ...accompanists.map(({ name }) => option(name, name))]);
    this.sections = after.sheet.sections;
    offer(this.section, this.sectionOptions(view.bars));
    const group = (genre) => make("optgroup", { label: genre ?? "yours" }, ...styles.filter((one) => one.genre === genre && !one.isBroken).map(({ name }) => option(name, titled(name))));
    this.style.replaceChildren(option("", `the rest (${style})`), ...[...new Set(styles.map(({ genre }) => genre))].map(group));
    this.showSectionStyle();
  }

  chip({ name, instrument, colour, isDrums, isLead, isMuted, isOfStyle }) {
    const swatch = make("i", { style: `background: ${isMuted ? "none" : isLead ? "currentColor" : isDrums ? "#8b93a3" : colour}` });
    const isTelling = !name.split(" ").some((word) => instrument.includes(word)) && !isMuted;
    const looks = { className: "chip", "aria-label": `Mute ${name}`, "aria-pressed": isMuted, title: instrument, disabled: !isOfStyle };
    return this.button({ do: "mute", player: name }, looks, swatch, make("bdi", {}, name), isTelling && make("small", {}, instrument));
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

  async ask(touch) {
    if (await this.store.act({ do: "touch", touch }, { isQuiet: touch.do === "mute" })) this.onTake();
  }
}
