// The engine and its settings, and the button that makes a take of them.
import { button, make, refill, titled, write } from "./dom.js";
import { choices, dropdown, filePicker, number, row, slider } from "./fields.js";
import { saveText } from "./net.js";
import { AUTO, BROUGHT, REARRANGE, RESTYLE, drumsOf, feelApplies, ownModel, sourceOf, stylesOf, targetsOf } from "./settings.js";

const ENGINES = [
  { value: RESTYLE, text: "Restyle", about: "The paper's CycleGAN edits the notes." },
  { value: REARRANGE, text: "Re-arrange", about: "A new band plays the tune in a style." },
];
const VARIANTS = {
  base: "Trained with no extra discriminators.",
  partial: "Trained with extra discriminators on both genres.",
  full: "Trained with extra discriminators on a third genre too.",
  paper: "The paper's own networks, for jazz and classic only.",
};
const BANDS = [
  { value: "original", text: "Song's own", about: "The song's instruments play the model's notes." },
  { value: "piano", text: "Piano", about: "A solo piano plays the model's notes." },
  { value: "ensemble", text: "Ensemble", about: "A jazz trio, a string quartet or a pop band plays them." },
];

const DRUMMERS = {
  own: { text: "Song's own", about: "The drums stay as they are." },
  new: { text: "New", about: "A drummer of the target genre plays." },
  nobody: { text: "None", about: "No drums." },
};

export const bringStyle = (store, file) => store.bring("styles", file, (brought) => ({ engine: REARRANGE, style: BROUGHT, brought }));

export class Controls {
  constructor(store, onTake) {
    Object.assign(this, { store, onTake });
    const set = (this.set = (name) => (value) => store.whenOpen(() => store.set({ [name]: value })));
    this.engine = choices("Engine", "engine", set("engine"), "cards");
    this.model = dropdown("Model", "model", set("model"));
    this.source = choices("From", "source", set("source"));
    this.target = choices("To", "target", set("to"));
    [this.modelRow, this.sourceRow] = [row("Model", this.model.node), row("From", this.source.node)];
    [this.arranging, this.restyling] = [this.layOutArranging(), this.layOutRestyling()];
    this.go = button("Transfer", () => store.whenOpen(() => this.take("transfer")), { id: "transfer", className: "primary large" });
    this.behind = make("p", { className: "quiet behind" }, "Changed since the take that is shown.");
    const settings = make("div", { className: "settings" }, this.engine.node, this.modelRow, this.sourceRow, row("To", this.target.node), this.arranging, this.restyling);
    this.node = make("section", { className: "card controls", "aria-label": "Settings" }, settings, make("div", { className: "go" }, this.behind, this.go));
  }

  layOutArranging() {
    const { store, set } = this;
    const { ranges, uploads } = store.offers;
    this.style = choices("Style", "styles", set("style"), "tiles");
    this.styleNote = make("p", { className: "quiet note", id: "style-note" });
    const bring = ([file]) => bringStyle(store, file);
    const like = filePicker("Like a song…", "like", bring, { accept: uploads.suffixes.join(), title: "Takes the players and patterns from any MIDI file or score", "data-takes": "style" });
    const file = filePicker("A style file…", "style-file", bring, { accept: ".toml", title: "One that you saved or wrote" });
    this.reharmonise = slider("Reharmonise", "reharmonise", ranges.reharmonise, set("reharmonise"));
    this.tempo = number("Tempo", "tempo", ranges.tempo, set("tempo"), { placeholder: "The song's" });
    this.transpose = number("Transpose", "transpose", ranges.transpose, set("transpose"), { empty: 0, nudge: 1 });
    const unit = (text) => make("span", { className: "quiet" }, text);
    const dials = make("div", { className: "dials" }, this.reharmonise.node, row("Tempo", this.tempo.node, unit("bpm")), row("Transpose", this.transpose.node, unit("semitones")));
    return make("div", { className: "engine-settings" }, this.style.node, this.styleNote, make("div", { className: "pair" }, like, file), dials);
  }

  layOutRestyling() {
    const { set } = this;
    const { ranges } = this.store.offers;
    this.strength = slider("Strength", "strength", ranges.strength, set("strength"));
    this.strength.node.title = "0 is untouched, 2 is bold.";
    this.variant = choices("Variant", "variant", set("variant"));
    this.variantNote = make("p", { className: "quiet note", id: "variant-note" });
    this.variantRows = make("div", { className: "engine-settings" }, row("Variant", this.variant.node), this.variantNote);
    this.band = choices("Band", "band", set("band"));
    this.drums = choices("Drums", "drums", set("drums"));
    this.drumsRow = row("Drums", this.drums.node);
    this.feel = slider("Feel", "feel", ranges.feel, set("feel"));
    this.feel.node.title = "Swings into jazz, straightens out of it.";
    this.compare = button("Compare variants", () => this.take("variants"), { title: "A take each of base, partial and full" });
    this.experiments = make("div", { className: "pair" }, this.compare, button("Round trip", () => this.take("round trip"), { title: "There and back, by the model alone" }));
    const rules = make("h3", { className: "rule", title: "No score or verdict includes them." }, "Rules after the model");
    return make("div", { className: "engine-settings" }, this.strength.node, this.variantRows, this.experiments, rules, row("Band", this.band.node), this.drumsRow, this.feel.node);
  }

  async take(what) {
    const { link } = this.store;
    if (link?.saved.batch) this.onTake();
    if (await this.store.act({ do: what })) this.onTake();
  }

  show(state, offers) {
    const { settings, batch } = state;
    const [isArranged, model] = [settings.engine === REARRANGE, ownModel(settings, offers)];
    const genres = (names) => names.map((value) => ({ value, text: offers.genres.includes(value) ? titled(value) : value }));
    this.engine.show(ENGINES, settings.engine);
    this.target.show(genres(targetsOf(settings, offers)), settings.to);
    const missing = settings.model && !model ? [{ value: settings.model, text: "A model that is not here" }] : [];
    this.model.show([{ value: null, text: "Shipped models" }, ...offers.models.map(({ key, label }) => ({ value: key, text: label })), ...missing], settings.model);
    const detected = sourceOf({ ...state, settings: { ...settings, source: null } }, offers);
    this.source.show([{ value: null, text: "Detect", about: detected ? `Takes it as ${detected}.` : "The likeliest genre other than the target." }, ...genres(offers.genres)], settings.source);
    this.modelRow.hidden = isArranged || !(offers.models.length || settings.model);
    this.sourceRow.hidden = this.variantRows.hidden = this.compare.hidden = isArranged || Boolean(settings.model);
    [this.arranging.hidden, this.restyling.hidden, this.experiments.hidden] = [!isArranged, isArranged, Boolean(batch)];
    this.showStyles(settings, offers);
    this.variant.show(Object.keys(offers.variants).map((value) => ({ value, text: titled(value), about: VARIANTS[value] })), settings.variant);
    write(this.variantNote, VARIANTS[settings.variant]);
    this.band.show(BANDS, settings.band);
    const drums = drumsOf(state, offers);
    this.drums.show(drums.choices.map(([drummer, value]) => ({ value, ...DRUMMERS[drummer] })), drums.chosen);
    this.drumsRow.hidden = drums.choices.length < 2;
    this.feel.node.hidden = !feelApplies(state, offers);
    for (const name of ["reharmonise", "tempo", "transpose", "strength", "feel"]) this[name].show(settings[name]);
    write(this.go, batch?.isRunning ? "Transferring…" : batch ? `Transfer ${state.name}` : "Transfer");
    this.go.disabled = Boolean(batch?.isRunning);
    this.behind.hidden = !state.isBehind;
  }

  showStyles(settings, offers) {
    const { brought, style } = settings;
    const list = [
      { value: AUTO, text: "Auto", about: "Picks the style that suits the song." },
      ...stylesOf(settings, offers).map(({ name, about, genre, isBroken }) => ({ value: name, text: genre ? titled(name) : name, about, isOff: Boolean(isBroken) })),
      ...(brought ? [{ value: BROUGHT, text: brought.name, about: "From your song or file." }] : []),
    ];
    if (!list.some(({ value }) => value === style)) list.push({ value: style, text: style, about: "This style is not here; choose another." });
    this.style.show(list, style);
    const { about } = list.find(({ value }) => value === style);
    const save = () => button("Download this style", () => saveText(brought.text, `${brought.name}.toml`), { className: "link" });
    refill(this.styleNote, [about, brought], () => [`${about} `, style === BROUGHT && save()]);
  }
}
