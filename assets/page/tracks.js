// What happens to each track, and which one is the melody.
import { counted, make, refill } from "./dom.js";
import { choices } from "./fields.js";
import { RESTYLE } from "./settings.js";

const ACTIONS = { transfer: "Transfer", keep: "Keep as is", mute: "Mute" };
const MELODIES = [
  { value: "auto", text: "As found", about: "Picked note by note; it may pass between tracks." },
  { value: "top", text: "Top line", about: "The highest notes." },
  { value: "none", text: "Protect nothing", about: "The model may change the tune too." },
];

export class Tracks {
  constructor(store) {
    this.store = store;
    this.melody = choices("Melody", "melody", (melody) => store.set({ melody }));
    this.rows = make("ul", { className: "track-rows" });
    this.node = make("div", { id: "tracks", className: "stack" }, make("div", { className: "tools" }, make("h3", {}, "Melody"), this.melody.node), this.rows);
  }

  show({ song, settings }, { colours }) {
    const isRestyled = settings.engine === RESTYLE;
    const melody = settings.melody === "none" && !isRestyled ? "auto" : settings.melody;
    this.melody.show(MELODIES.slice(0, isRestyled ? 3 : 2), melody);
    const actions = Object.fromEntries(settings.tracks);
    refill(this.rows, [song.tracks, melody, actions], () => song.tracks.map((track) => this.row(track, melody, actions, colours)));
  }

  row({ number, name, instrument, notes, kind, melody: isFound }, melody, actions, colours) {
    const colour = kind === "drums" ? "gray" : colours[(number - 1) % colours.length];
    const options = Object.entries(ACTIONS).map(([value, text]) => make("option", { value, selected: actions[number] === value }, text));
    const onchange = ({ target }) => this.store.set({ tracks: Object.entries({ ...actions, [number]: target.value }) });
    const radio = make("input", { type: "radio", name: "melody-track", "aria-label": `Track ${number} is the melody`, checked: melody === String(number), onchange: () => this.store.set({ melody: String(number) }) });
    return make(
      "li",
      {},
      make("span", { className: "ordinal", style: `border-color: ${colour}` }, String(number)),
      make("span", { className: "words" }, make("bdi", {}, name), " ", make("small", {}, `${name === instrument ? "" : `${instrument}, `}${counted(notes, "note")}`)),
      isFound && melody === "auto" && make("span", { className: "badge" }, "tune found"),
      kind === "pitched" && make("label", { className: "quiet" }, radio, "Melody"),
      make("select", { "aria-label": `Track ${number} action`, onchange }, ...options),
    );
  }
}
