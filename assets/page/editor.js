// Corrects the original's chords and tune. The project keeps the corrections, and gives them to every later take.
import { ChartBox } from "./chart.js";
import { button, counted, indexAt, make, write } from "./dom.js";
import { icon } from "./icons.js";

const PITCHES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];

export class Editor {
  // `onUse` is called when it needs to be seen.
  constructor(store, stage, onUse) {
    Object.assign(this, { store, stage, onUse });
    this.chart = new ChartBox(async (text) => (await this.send({ do: "chart", text }, this.chart.message)) && this.chart.show(this.state));
    this.layOut();
    stage.onChord = (chord) => this.choose(chord, true);
    stage.onSelection = () => this.refresh();
  }

  layOut() {
    const close = () => button(icon("cross"), () => this.close(), { className: "bare", "aria-label": "Close" });
    const ofChord = (action) => ({ start: this.stage.chord.beats[0], end: this.stage.chord.beats[1], ...action });
    this.selectButton = button("Select notes", () => (this.select(!this.stage.selection), this.stage.rolls.focus({ preventScroll: true })), { "aria-keyshortcuts": "S" });
    this.chartButton = button("Chart", () => this.chart.open(this.state));
    [this.undoButton, this.redoButton] = ["Undo", "Redo"].map((text) => button(text, () => this.send({ do: text.toLowerCase() }), { title: text === "Undo" ? "Ctrl-Z" : "Ctrl-Shift-Z" }));
    this.resetButton = button("Reset", () => this.send({ do: "reset" }), { title: "Back to the chords and tune as found" });
    this.harmonyButtons = ["Simple", "Rich"].map((text) => button(`${text} chords`, () => this.send({ do: "harmony", choice: text.toLowerCase() })));
    this.harmony = make("span", { className: "joined", role: "group", "aria-label": "Chords for a bare melody" }, ...this.harmonyButtons);
    this.hint = make("p", { className: "quiet hint" }, "Click a chord above the original to change it. ", make("i"), "is the tune.");
    const tools = make("div", { className: "tools" }, this.selectButton, this.chartButton, this.harmony, make("span", { className: "joined" }, this.undoButton, this.redoButton), this.resetButton);

    this.place = make("span", { className: "place" });
    this.symbol = make("input", { type: "text", "aria-label": "Chord", autocomplete: "off", autocapitalize: "off", spellcheck: false });
    this.splitButton = button("Split", () => this.split(), { title: "Cut it in two" });
    const onsubmit = async (event) => {
      event.preventDefault();
      if (await this.send(ofChord({ do: "change", symbol: this.symbol.value }))) this.close();
    };
    const remove = button("Remove", () => this.send(ofChord({ do: "remove" })).then((done) => done && this.close()), { title: "The chord before it goes on" });
    this.chordForm = make("form", { className: "strip", onsubmit }, this.place, this.symbol, make("button", { className: "primary" }, "Change"), this.splitButton, remove, close());
    this.symbol.addEventListener("keydown", (event) => event.key === "Escape" && this.close());

    this.count = make("span", { className: "place", role: "status" });
    this.tuneButtons = [["Make tune", true], ["Not tune", false]].map(([text, isTune]) => button(text, () => this.setTune(isTune)));
    this.tuneButtons.push(button("Clear", () => this.select(true)));
    this.noteForm = make("div", { className: "strip" }, this.count, ...this.tuneButtons, close());
    this.message = make("p", { className: "message", role: "alert" });
    this.node = make("div", { className: "stack editor" }, tools, this.hint, make("div", { className: "strips" }, this.chordForm, this.noteForm, this.message));
  }

  // The chord that is being changed is found again in each new sheet, and its field is left alone.
  show({ id, editor, compared }) {
    const { stage } = this;
    if (id !== this.id) this.message.textContent = "";
    if (stage.view !== this.view && stage.view?.beats.join() !== this.view?.beats.join()) stage.chord = null;
    if (compared && stage.view?.sides[0].take) stage.chord = stage.selection = null;
    const at = stage.chord?.beats[0];
    const chord = editor.sheet.chords.find(({ beats }) => beats[0] <= at && at < beats[1]);
    Object.assign(this, { id, state: editor, view: stage.view });
    if (JSON.stringify(chord) !== JSON.stringify(stage.chord ?? undefined)) this.choose(chord);
    stage.chord = chord;
    this.refresh();
  }

  // Resolves to whether it was taken.
  async send(edit, message = this.message) {
    const say = (text, isProblem) => {
      this.message.textContent = this.chart.message.textContent = "";
      message.textContent = text;
      message.classList.toggle("problem", isProblem);
    };
    this.onUse();
    const saved = await this.store.act({ do: "edit", edit }, { onRefusal: (error) => say(error.message, true), isQuiet: true });
    if (saved) say([...(saved.remarks ?? []), ...(saved.isBehind && edit.do !== "split" ? ["Press Transfer for a take with this correction."] : [])].join(" "), false);
    return Boolean(saved);
  }

  choose(chord, byUser = false) {
    if (byUser) this.onUse();
    this.stage.chord = chord;
    if (chord) {
      const { bars, beats } = this.stage.view;
      const [first, end] = chord.beats;
      const bar = indexAt(bars, beats[first]) + 1;
      const [beat, length] = [first - indexAt(beats, bars[bar - 1]) + 1, end - first];
      this.place.textContent = `Bar ${bar}${beat > 1 ? `, beat ${beat}` : ""} · ${counted(length, "beat")}`;
      this.symbol.value = chord.symbol;
      this.splitButton.disabled = length < 2;
      this.stage.selection = null;
    }
    this.refresh();
    if (!byUser) return;
    this.message.textContent = "";
    this.symbol.focus();
    this.symbol.select();
  }

  // At the bar line nearest its middle, or else at its middle. The second piece is then the one to change.
  async split() {
    const { bars, beats } = this.stage.view;
    const [start, end] = this.stage.chord.beats;
    const middle = Math.ceil((start + end) / 2);
    const lines = bars.map((time) => indexAt(beats, time)).filter((beat) => start < beat && beat < end);
    const at = lines.sort((one, other) => Math.abs(one - middle) - Math.abs(other - middle))[0] ?? middle;
    if (await this.send({ do: "split", at })) this.choose(this.state.sheet.chords.find((chord) => chord.beats[0] === at), true);
  }

  select(isOn) {
    this.onUse();
    if (isOn && this.store.state.compared) this.store.act({ do: "compare", take: null }).then((saved) => saved && this.select(true));
    Object.assign(this.stage, { selection: isOn ? new Set() : null, cursor: null });
    this.message.textContent = "";
    this.choose(null);
  }

  async setTune(isTune) {
    const { selection } = this.stage;
    if (await this.send({ do: "tune", notes: [...selection], isTune })) selection.clear();
    this.refresh();
  }

  // Whether there was anything to close.
  close() {
    const wasOpen = Boolean(this.stage.chord || this.stage.selection);
    if (this.message.matches(".problem")) this.message.textContent = "";
    this.stage.selection = null;
    this.choose(null);
    if (wasOpen) this.stage.rolls.focus({ preventScroll: true });
    return wasOpen;
  }

  refresh() {
    const { state, stage } = this;
    const count = stage.selection?.size;
    stage.draw();
    if (!state) return;
    this.chordForm.hidden = !stage.chord;
    this.noteForm.hidden = !stage.selection;
    this.hint.hidden = Boolean(stage.chord || stage.selection);
    const pitch = stage.view?.sides[0].pitch[stage.cursor];
    const cursor = pitch === undefined ? "" : `At ${PITCHES[pitch % 12]}${Math.floor(pitch / 12) - 1}. `;
    write(this.count, cursor + (count || cursor ? `${counted(count ?? 0, "note")} selected` : "Click notes, or drag around them."));
    for (const one of this.tuneButtons) one.disabled = !count;
    this.selectButton.setAttribute("aria-pressed", Boolean(stage.selection));
    [this.undoButton.disabled, this.redoButton.disabled, this.resetButton.disabled] = [!state.canUndo, !state.canRedo, !state.isCorrected];
    this.harmony.hidden = !state.harmony;
    this.harmonyButtons.forEach((one, index) => one.setAttribute("aria-pressed", state.harmony === ["simple", "rich"][index]));
  }
}
