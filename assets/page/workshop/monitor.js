// The runs, and how the chosen one is going.
import { make, refill, titled, write } from "../dom.js";
import { chart } from "./chart.js";
import { badge, button, pair, rest } from "./parts.js";
import { Sample } from "./sample.js";
import { showCard, use } from "./tabs.js";

const STEPS = [
  ["Give it two genres.", "Each needs at least 5 songs and 50 four-bar phrases. Hundreds of songs make a better model."],
  ["Watch it learn.", "Its scores and a sample to play appear here. It goes on when you close the page, or the app."],
  ["Use it.", "Its best state is kept, for Restyle in the Transfer tab and for export in the Models tab."],
];

export class Monitor {
  constructor(tab) {
    Object.assign(this, { tab, chosen: null, sample: new Sample() });
    this.runs = make("select", { id: "run", "aria-label": "Run", onchange: () => this.choose(this.runs.value) });
    this.title = make("h2", { tabIndex: -1 });
    this.progress = make("progress", { "aria-label": "Progress of the run" });
    this.line = make("p", { id: "run-status" });
    this.outcome = make("p", { id: "run-outcome", role: "status" });
    this.problem = make("p", { className: "notice", id: "run-problem", role: "alert" });
    this.stop = button("Stop", () => this.act("stop"), { className: "danger" });
    this.resume = button("Resume", () => this.act("resume"));
    this.retry = button("", () => this.act("retry"), { className: "primary" });
    this.use = button("Use in Transfer", () => use({ model: `run:${this.run.name}`, genres: this.run.genres.slice(0, 2), variant: this.run.variant }), { className: "primary" });
    this.card = button("Open its card", () => showCard(`run:${this.run.name}`));
    this.charts = make("div", { className: "charts" });
    this.log = make("pre", { id: "log" });
    const heading = make("div", { className: "tools spread" }, this.title, button("New run", () => tab.form.comeIntoView(), { className: "to-form" }), this.runs);
    const state = make("div", { className: "tools spread" }, make("div", { className: "lines" }, this.line, this.outcome), make("div", { className: "tools" }, this.stop, this.resume, this.card, this.retry, this.use));
    this.node = make("section", { className: "card monitor stack", "aria-label": "Runs", hidden: true }, heading, this.progress, state, this.problem, this.charts, this.sample.node, make("details", {}, make("summary", {}, "Log"), this.log));
    this.welcome = make("section", { className: "card welcome", hidden: true }, make("h2", {}, "Teach it two genres of your own"), make("ol", {}, ...STEPS.map(([step, words]) => make("li", {}, make("b", {}, step), make("p", { className: "quiet" }, words)))));
  }

  async choose(name, remark = "") {
    this.chosen = name;
    write(this.problem, remark);
    await this.tab.update();
  }

  comeIntoView() {
    this.title.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }

  async act(action) {
    const { name } = this.run;
    this.chosen = name;
    this.pending = { action, name };
    write(this.problem, "");
    this.describe();
    try {
      const started = await this.tab.ask(action, name);
      if (this.chosen === name) this.chosen = started ?? name;
    } catch (error) {
      if (!error.mayPass) write(this.problem, error.message); // The tab says so for as long as the app is away.
    }
    await this.tab.update();
    this.pending = null;
    if (this.run) this.describe();
  }

  // Returns the runs.
  async refresh() {
    const { chosen } = this;
    const { runs, run } = await this.tab.ask("runs", chosen);
    if (chosen !== this.chosen) return runs;
    this.run = run;
    this.node.hidden = !run;
    this.welcome.hidden = Boolean(run);
    this.sample.node.hidden = !run || run.sampleStep === null;
    if (this.sample.node.hidden) this.sample.close();
    if (!run) return runs;
    this.chosen = run.name;
    refill(this.runs, runs, () => runs.map(({ name, state }) => make("option", { value: name }, `${name} (${state})`)));
    this.runs.value = run.name;
    refill(this.charts, run.charts, () => run.charts.map(chart));
    if (run.sampleStep !== null) this.sample.show(run.name, run.sampleStep, run.genres, (source, withSound) => this.tab.ask("sample", run.name, run.sampleStep, source, withSound));
    write(this.log, run.log || "Nothing yet.");
    this.describe();
    return runs;
  }

  describe() {
    const { run } = this;
    const action = this.pending?.name === run.name && this.pending.action;
    const state = action === "stop" && run.canStop ? "stopping" : run.state;
    refill(this.title, [run.name, state], () => [make("span", {}, ...(run.genres ? pair(run.genres) : [run.name])), badge(titled(state), state)]);
    this.progress.value = run.progress;
    write(this.line, state === "stopping" ? "Stopping: it ends the step in hand and saves." : run.line);
    this.line.className = state === "failed" ? "problem" : "";
    write(this.outcome, run.outcome ?? "");
    write(this.stop, state === "stopping" ? "Stopping…" : "Stop");
    write(this.retry, run.retry ?? "");
    const focused = this.node.getRootNode().activeElement;
    for (const [control, isOffered] of [[this.stop, run.canStop], [this.resume, run.canResume], [this.retry, run.retry], [this.use, run.isUsable], [this.card, run.isUsable]]) {
      control.hidden = !isOffered;
      rest(control, action || state === "stopping");
      if (control === focused && !isOffered) this.title.focus({ preventScroll: true });
    }
  }
}
