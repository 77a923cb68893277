// The form for a new run. Its values outlast a reload, and each problem is said beside its field.
import { make, titled, write } from "../dom.js";
import { button, choice, facts, randomKey, rest } from "./parts.js";
import { SongBox } from "./song-box.js";

const KEY = "train-form";
const FOLLOW_MS = 300;
const PRESETS = { studio: "Small networks that train on a laptop.", paper: "The published networks. They need a GPU.", "paper-small": "The published design at a size for a laptop. Give it a quarter of an hour." };

export class TrainForm {
  constructor(tab, fields) {
    Object.assign(this, { tab, fields, problems: {}, isBusy: false, isStale: true });
    const genres = fields.corpus.map((standard) => ({ name: "", box: randomKey(), standard }));
    this.values = { page: randomKey(), data: "own", preset: "studio", variant: "base", genres, numbers: {}, ...JSON.parse(sessionStorage.getItem(KEY)) };
    this.layOut();
    this.change(this.values, {});
    this.findDevice();
  }

  layOut() {
    const { values, fields } = this;
    const chosen = (name, label, options) => {
      const made = choice(label, options, (value) => this.choose(name, value));
      made.set(values[name]);
      return made.node;
    };
    const labelled = (name, words) => {
      this[`${name}Words`] = make("p", { className: "quiet" });
      const options = Object.keys(words).map((value) => [value, titled(value)]);
      return make("div", { className: "setting" }, make("b", {}, titled(name)), chosen(name, titled(name), options), this[`${name}Words`]);
    };
    this.boxes = values.genres.map((genre, index) => new SongBox(this, index, genre));
    this.numbers = {};
    const [minutes, ...advanced] = fields.numbers.map((field) => this.numberField(field));
    const terms = make("details", { className: "standard" }, make("summary", {}, "Much of this music is in copyright: its sources and terms"), facts(Object.entries(fields.terms)));
    this.command = make("pre", { id: "command" });
    this.advanced = make("details", {}, make("summary", {}, "Advanced"), make("div", { className: "stack" }, ...advanced, make("p", { className: "quiet" }, "The same from a terminal:"), this.command));
    this.device = make("div", { className: "stack", id: "device" });
    this.controls = make("fieldset", { className: "stack" }, chosen("data", "Train on", [["own", "My own songs"], ["corpus", "The standard corpus"]]), terms, ...this.boxes.map((box) => box.node), labelled("preset", PRESETS), labelled("variant", fields.variants), minutes, this.advanced);

    this.check = button("Check the songs", () => this.submit(false));
    this.train = button("Train", () => this.submit(true), { className: "primary", id: "train" });
    this.remark = make("p", { role: "status", id: "remark" });
    this.progress = make("progress", { "aria-label": "Reading the songs" });
    // The second half of a double click on Train may land on this.
    const cancel = button("Cancel", ({ detail }) => detail < 2 && this.cancel(), { className: "small" });
    this.waiting = make("div", { className: "tools", hidden: true }, this.progress, cancel);
    const actions = make("div", { className: "actions stack" }, this.problemOf("form", this.train), this.remark, this.waiting, make("div", { className: "tools" }, this.check, this.train));
    this.found = make("span", { className: "quiet" }, "Looking for a GPU…");
    this.node = make("section", { className: "card form stack", "aria-label": "New run" }, make("div", { className: "tools spread" }, make("h2", {}, "New run"), this.found), this.device, this.controls, actions);
  }

  numberField({ name, label, about, usual }) {
    const input = (this.numbers[name] = make("input", { type: "number", step: "any", id: name, value: this.values.numbers[name] ?? usual[this.values.preset] }));
    input.oninput = () => this.change(this.values.numbers, { [name]: input.value });
    return make("div", { className: "setting figure" }, make("label", { htmlFor: name }, make("b", {}, label)), input, make("p", { className: "quiet" }, about), this.problemOf(name, input));
  }

  problemOf(field, control) {
    const node = make("p", { className: "problem", id: `problem-${field}`, role: "alert" });
    control.setAttribute("aria-describedby", node.id);
    this.problems[field] = { node, control };
    return node;
  }

  async findDevice() {
    const found = await this.tab.ask("device").catch(() => null);
    if (!found) return setTimeout(() => this.findDevice(), 10 * FOLLOW_MS);
    write(this.found, found.device);
    this.device.replaceChildren(...[found.problem && make("p", { className: "notice problem" }, found.problem), found.remedy && make("pre", {}, found.remedy)].filter(Boolean));
  }

  // What the server has of this form: it loses the songs when it is started again.
  async restore() {
    this.isStale = false;
    await Promise.all(this.boxes.map((box) => box.list()));
    const preparation = await this.tab.ask("preparation", this.values.page);
    if (preparation?.isBusy && !this.isBusy) this.follow(async () => preparation);
  }

  choose(name, value) {
    if (name === "preset") {
      this.values.numbers = { minutes: this.values.numbers.minutes };
      for (const field of this.fields.numbers.slice(1)) this.numbers[field.name].value = field.usual[value];
    }
    this.change(this.values, { [name]: value }, true);
  }

  change(part, changes, changesSongs = false) {
    Object.assign(part, changes);
    sessionStorage.setItem(KEY, JSON.stringify(this.values));
    write(this.remark, "");
    if (changesSongs) {
      for (const box of this.boxes) box.showReport(null);
      this.showProblems({ "songs-0": "", "songs-1": "", "songs-2": "", form: "" });
    }
    this.arrange();
    this.review();
  }

  arrange() {
    const { data, preset, variant } = this.values;
    const isUploading = this.boxes.some((box) => box.uploads);
    this.node.dataset.data = data;
    this.boxes[2].node.hidden = variant !== "full";
    write(this.presetWords, PRESETS[preset]);
    write(this.variantWords, this.fields.variants[variant]);
    write(this.train, this.isBehind ? "Train next" : "Train");
    this.controls.disabled = this.isBusy;
    this.waiting.hidden = !this.isBusy;
    for (const control of [this.check, this.train]) rest(control, this.isBusy || isUploading);
  }

  get sent() {
    const { data, preset, variant } = this.values;
    const genres = this.values.genres.slice(0, variant === "full" ? 3 : 2);
    const numbers = Object.fromEntries(Object.entries(this.numbers).map(([name, input]) => [name, input.value === "" ? null : input.valueAsNumber]));
    return { names: genres.map((genre) => (data === "own" ? genre.name.trim() : genre.standard)), boxes: data === "own" ? genres.map((genre) => genre.box) : null, preset, variant, numbers };
  }

  // As the user types. What is merely not filled in yet waits for a click.
  async review() {
    const sent = (this.reviewed = this.sent);
    const answer = await this.tab.ask("review", sent).catch(() => null);
    if (!answer || sent !== this.reviewed) return;
    write(this.command, answer.command);
    const fields = [...Object.keys(this.numbers), ...sent.names.flatMap((name, index) => (name ? [`name-${index}`] : []))];
    this.showProblems(Object.fromEntries(fields.map((field) => [field, answer.problems[field] ?? this.advice(field)])));
  }

  // A setting that the run in view failed of, for as long as the form has the same value.
  async blame(blamed = {}) {
    if (JSON.stringify(blamed) === JSON.stringify(this.blamed ?? {})) return;
    this.blamed = blamed;
    await this.review();
    const field = Object.keys(blamed).find((name) => this.advice(name));
    const isBesideRun = this.node.offsetLeft < this.tab.monitor.node.offsetLeft;
    if (field && isBesideRun) this.problems[field].node.scrollIntoView({ block: "nearest" });
  }

  advice(field) {
    const blamed = this.blamed?.[field];
    return blamed && blamed.value === this.numbers[field].valueAsNumber ? blamed.advice : "";
  }

  showProblems(problems) {
    for (const [field, text] of Object.entries(problems)) {
      const { node, control } = this.problems[field];
      if (text && text !== node.textContent && this.advanced.contains(node)) this.advanced.open = true;
      write(node, text);
      if (control.matches("input")) control.setAttribute("aria-invalid", Boolean(text));
    }
  }

  dropped(event) {
    const box = this.boxes.find(({ node }) => event.composedPath().includes(node));
    if (box && this.values.data === "own" && !this.isBusy) return box.dropped(event);
    write(this.remark, this.isBusy ? "Wait until the songs are read, or cancel." : this.values.data === "own" ? "Drop songs on the box of their genre." : "Choose “My own songs” to drop in files.");
    this.remark.scrollIntoView({ block: "nearest" });
  }

  comeIntoView() {
    this.controls.querySelector(":checked").focus({ preventScroll: true });
    this.node.scrollIntoView();
  }

  submit(trains) {
    this.reviewed = null;
    this.showProblems(Object.fromEntries(Object.keys(this.problems).map((field) => [field, ""])));
    write(this.remark, "Reading the songs");
    this.follow(() => this.tab.ask("prepare", this.values.page, this.sent, trains));
  }

  cancel() {
    this.tab.ask("cancel", this.values.page).catch((error) => this.showProblems({ form: error.message }));
    this.check.focus();
  }

  async follow(begin) {
    this.isBusy = true;
    this.progress.removeAttribute("value");
    this.arrange();
    let state;
    try {
      for (state = await begin(); state?.isBusy; state = await this.tab.ask("preparation", this.values.page)) {
        write(this.remark, state.doing);
        if (state.progress) this.progress.value = state.progress;
        else this.progress.removeAttribute("value");
        await new Promise((resolve) => setTimeout(resolve, FOLLOW_MS));
      }
    } catch (error) {
      state = { problems: { form: error.message } };
    }
    this.isBusy = false;
    this.arrange();
    this.conclude(state ?? { problems: { form: "The app was started again meanwhile." } });
  }

  conclude({ problems, reports = [], remark, run }) {
    this.boxes.forEach((box, index) => box.showReport(reports[index]));
    this.showProblems(problems);
    this.isStale = true;
    write(this.remark, run ? "" : (remark ?? ""));
    const first = Object.values(this.problems).filter(({ node }) => node.textContent).sort((one, other) => (one.node.compareDocumentPosition(other.node) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1))[0];
    if (first) {
      first.control.focus({ preventScroll: true });
      first.node.parentNode.scrollIntoView({ block: "nearest" });
    } else if (run) this.tab.monitor.choose(run, remark).then(() => this.tab.monitor.comeIntoView());
    else if (reports.length) for (const box of [this.boxes[reports.length - 1], this.boxes[0]]) box.report.scrollIntoView({ block: "nearest" });
  }
}
