// Mute, solo and level for each player of the side that is heard. No note changes, so no take is made.
import { button, make, refill } from "./dom.js";
import { slider } from "./fields.js";

const decibels = (level) => `${level > 0 ? "+" : level < 0 ? "−" : ""}${Math.abs(level)} dB`;

export class Mixer {
  constructor(store) {
    Object.assign(this, { store, strips: [] });
    this.rows = make("ul", { className: "mixer-rows" });
    this.reset = button("Reset", () => this.move({ player: null }), { "aria-label": "Reset the mix" });
    const note = make("span", { className: "quiet" }, "For listening and audio downloads. The notes stay as they are.");
    this.node = make("div", { id: "mixer", className: "stack" }, this.rows, make("div", { className: "tools" }, note, this.reset));
  }

  move(action) {
    this.store.act({ do: "mix", ...action }, { isQuiet: true });
  }

  // `side` is the player's view of a version, if it has come.
  show(side, { saved: { faders }, waiting }, { faderRange }) {
    const players = side?.players.map(({ name, part }) => ({ name, colour: side.drums[part] ? "gray" : side.colours[part] })) ?? [];
    refill(this.rows, players, () => (this.strips = players.map((player) => this.strip(player, faderRange))).map(({ node }) => node));
    if (waiting.some(({ action }) => action?.do === "mix")) return; // The controls are ahead of the app.
    const byName = new Map(faders.map((fader) => [fader.player, fader]));
    const hasSolo = players.some(({ name }) => byName.get(name)?.is_solo);
    for (const strip of this.strips) strip.show(byName.get(strip.name) ?? {}, hasSolo);
    this.reset.hidden = !faders.length;
  }

  strip({ name, colour }, range) {
    const toggle = (text, what) => {
      const press = () => {
        const isOn = node.getAttribute("aria-pressed") !== "true";
        node.setAttribute("aria-pressed", isOn);
        this.move({ player: name, fader: { [what]: isOn } });
      };
      const node = button(text, press, { "aria-label": `${text} ${name} in the mix` });
      return node;
    };
    const [mute, solo] = [toggle("Mute", "is_muted"), toggle("Solo", "is_solo")];
    const level = slider(`Level of ${name}`, "", range, (value) => this.move({ player: name, fader: { level_db: value } }), decibels);
    const node = make("li", {}, make("span", { className: "words", style: `border-color: ${colour}` }, make("bdi", {}, name)), make("span", { className: "joined" }, mute, solo), level.node);
    const show = ({ level_db: levelDb = 0, is_muted: isMuted = false, is_solo: isSolo = false }, hasSolo) => {
      mute.setAttribute("aria-pressed", isMuted);
      solo.setAttribute("aria-pressed", isSolo);
      node.classList.toggle("silent", hasSolo ? !isSolo : isMuted);
      level.show(levelDb);
    };
    return { name, node, show };
  }
}
