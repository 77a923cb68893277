// <track-list>: what happens to each track, and which one is the melody.
import { make, shadowOf } from "./dom.js";

const ACTIONS = { transfer: "Transfer", keep: "Keep as is", mute: "Mute" };
const PROMISES = {
  "restyle-only": "Every note of it stays, at its pitch and within a sixteenth.",
  "rearrange-only": "The new lead plays it, and the new band replaces every track that is not kept.",
};

class TrackList extends HTMLElement {
  constructor() {
    super();
    this.body = make("section", { className: "tracks", "aria-label": "Tracks" });
    shadowOf(this).append(this.body);
  }

  show(value) {
    if (this.value && JSON.stringify(value) === JSON.stringify(this.value)) return;
    this.value = value;
    this.announceMelody();
    const title = make("h2", {}, "Tracks");
    if (!value) {
      this.body.replaceChildren(title, make("p", { className: "quiet" }, "With one song loaded, each track can be transferred, kept as it is or muted."));
      return;
    }
    const header = make("tr", {}, ...["Track", "Melody", "Action"].map((text) => make("th", {}, text)));
    const loose = [["auto", "As found"], ["top", "Top line"], ["none", "Protect nothing"]].map(([choice, text]) =>
      make("label", { className: choice === "none" ? "restyle-only" : "" }, this.melodyButton(choice, text), text),
    );
    const promises = Object.entries(PROMISES).map(([className, text]) => make("span", { className }, text));
    this.body.replaceChildren(
      title,
      make("div", { className: "rows" }, make("table", {}, header, ...value.tracks.map((track) => this.row(track)))),
      make("p", { className: "loose" }, "Melody:", ...loose),
      make("p", { className: "quiet" }, "As found, the melody may pass between tracks; a chosen track is the melody throughout. ", ...promises),
    );
  }

  row(track) {
    const { colours, actions } = this.value;
    const colour = track.kind === "drums" ? "gray" : colours[(track.number - 1) % colours.length];
    const detail = `${track.name === track.instrument ? "" : `${track.instrument}, `}${track.notes} notes`;
    const options = Object.entries(ACTIONS).map(([value, text]) => make("option", { value, selected: actions[track.number] === value }, text));
    const onchange = (event) => this.edit({ actions: { ...this.value.actions, [track.number]: event.target.value } });
    return make(
      "tr",
      {},
      make("td", { className: "name", style: `border-left-color: ${colour}` }, make("bdi", {}, track.name), track.melody && make("span", { className: "badge" }, "melody found"), make("small", {}, detail)),
      make("td", {}, track.kind === "pitched" && this.melodyButton(track.number, `Track ${track.number} is the melody`)),
      make("td", {}, make("select", { "aria-label": `Track ${track.number} action`, onchange }, ...options)),
    );
  }

  melodyButton(melody, label) {
    return make("input", { type: "radio", name: "melody", "aria-label": label, checked: this.value.melody === melody, onchange: () => this.edit({ melody }) });
  }

  announceMelody() {
    document.dispatchEvent(new CustomEvent("melody-chosen", { detail: this.value?.melody }));
  }

  edit(change) {
    this.value = { ...this.value, ...change };
    if ("melody" in change) this.announceMelody();
    this.dispatchEvent(new CustomEvent("edit", { detail: this.value }));
  }
}

customElements.define("track-list", TrackList);
