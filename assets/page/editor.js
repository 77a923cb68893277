// Corrects the original's chords and tune. The server keeps the corrections, and gives them to every later take.
import { ChartBox } from "./chart.js";
import { failure, indexAt, make, posted } from "./dom.js";

export class Editor {
  constructor(stage) {
    this.stage = stage;
    this.queue = Promise.resolve();
    this.chart = new ChartBox((text) => this.send({ do: "chart", text }, this.chart.message));
    this.layOut();
    stage.onChord = (chord) => this.choose(chord, true);
    stage.onSelection = () => this.refresh();
    document.addEventListener("melody-chosen", ({ detail }) => {
      this.melody = detail;
      if (this.url) this.send({});
    });
  }

  layOut() {
    const button = (text, action, properties = {}) => {
      const onclick = (event) => {
        if (event.detail) this.stage.rolls.focus({ preventScroll: true }); // After a click, space should play.
        action();
      };
      return make("button", { type: "button", onclick, ...properties }, text);
    };
    const close = () => button("✕", () => this.close(), { "aria-label": "Close" });
    const ofChord = (action) => ({ start: this.stage.chord.beats[0], end: this.stage.chord.beats[1], ...action });
    this.selectButton = button("Select notes", () => this.select(!this.stage.selection));
    this.chartButton = button("Chart", () => this.showChart(this.chart.node.hidden));
    [this.undoButton, this.redoButton] = ["Undo", "Redo"].map((text) => button(text, () => this.send({ do: text.toLowerCase() }), { title: text === "Undo" ? "Ctrl-Z" : "Ctrl-Shift-Z" }));
    this.resetButton = button("Reset", () => this.send({ do: "reset" }), { title: "Back to the chords and tune as found" });
    this.harmonyButtons = ["Simple", "Rich"].map((text) => button(`${text} chords`, () => this.send({ do: "harmony", choice: text.toLowerCase() })));
    this.harmony = make("span", { className: "joined", role: "group", "aria-label": "Chords for a bare melody" }, ...this.harmonyButtons);
    const hint = make("span", { className: "quiet hint" }, make("i"), "is the tune. Click a chord to change it.");
    const tools = make("div", { className: "tools" }, make("h3", {}, "Correct"), this.selectButton, this.chartButton, this.harmony, make("span", { className: "joined" }, this.undoButton, this.redoButton), this.resetButton, hint);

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

    this.count = make("span", { className: "place" });
    this.tuneButtons = [["Make tune", true], ["Not tune", false]].map(([text, isTune]) => button(text, () => this.setTune(isTune)));
    this.tuneButtons.push(button("Clear", () => this.select(true)));
    this.noteForm = make("div", { className: "strip" }, this.count, ...this.tuneButtons, close());
    this.message = make("p", { className: "message", role: "alert" });
    this.node = make("div", { className: "editor", hidden: true }, tools, make("div", { className: "strips" }, this.chordForm, this.noteForm, this.message), this.chart.node);
  }

  // `url` is null for a take that cannot be corrected.
  open(url, isNewSong) {
    this.url = url;
    this.stage.chord = null;
    if (isNewSong || !url) {
      this.stage.selection = this.state = null;
      this.chart.node.hidden = true;
    }
    this.refresh();
    return url && this.send({});
  }

  // One at a time, so that they reach the server in order. Resolves to whether it was taken.
  send(action, message = this.message) {
    const { url, melody } = this;
    const work = async () => {
      const say = (text, isProblem) => {
        this.message.textContent = this.chart.message.textContent = "";
        message.textContent = text;
        message.classList.toggle("problem", isProblem);
      };
      try {
        const state = await posted(`${url}/edits`, { ...action, melody });
        if (url !== this.url) return false;
        this.state = state;
        this.chart.show(state, Boolean(action.do));
        this.stage.setSheet(0, state.sheet);
        const at = this.stage.chord?.beats[0];
        this.choose(state.sheet.chords.find(({ beats }) => beats[0] <= at && at < beats[1]));
        const isBehind = action.do && action.do !== "split" && this.stage.panels.length > 1;
        say([...state.warnings, ...(isBehind ? ["Press Transfer for a take with this correction."] : [])].join(" "), false);
        return true;
      } catch (error) {
        if (url === this.url) say(failure(error), true);
        return false;
      }
    };
    return (this.queue = this.queue.then(work));
  }

  choose(chord, byUser = false) {
    if (byUser && !this.state) return;
    this.stage.chord = chord;
    if (chord) {
      const { bars, beats } = this.stage.view;
      const [first, end] = chord.beats;
      const bar = indexAt(bars, beats[first]) + 1;
      const [beat, length] = [first - indexAt(beats, bars[bar - 1]) + 1, end - first];
      this.place.textContent = `Bar ${bar}${beat > 1 ? `, beat ${beat}` : ""} · ${length} beat${length > 1 ? "s" : ""}`;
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
    if (!this.state) return;
    this.stage.selection = isOn ? new Set() : null;
    this.message.textContent = "";
    this.choose(null);
  }

  async setTune(isTune) {
    const { selection } = this.stage;
    if (await this.send({ do: "tune", notes: [...selection], isTune })) selection.clear();
    this.refresh();
  }

  showChart(shown) {
    this.chart.node.hidden = !shown;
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
    this.node.hidden = !state;
    stage.draw();
    if (!state) return;
    this.chordForm.hidden = !stage.chord;
    this.noteForm.hidden = !stage.selection;
    this.count.textContent = count ? `${count} note${count > 1 ? "s" : ""} selected` : `Click notes${stage.panels.length > 1 ? " under Before" : ""}, or drag around them.`;
    for (const one of this.tuneButtons) one.disabled = !count;
    this.selectButton.setAttribute("aria-pressed", Boolean(stage.selection));
    this.chartButton.setAttribute("aria-pressed", !this.chart.node.hidden);
    [this.undoButton.disabled, this.redoButton.disabled, this.resetButton.disabled] = [!state.canUndo, !state.canRedo, !state.isCorrected];
    this.harmony.hidden = !state.harmony;
    this.harmonyButtons.forEach((one, index) => one.setAttribute("aria-pressed", state.harmony === ["simple", "rich"][index]));
  }
}
