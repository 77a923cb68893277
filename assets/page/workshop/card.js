// The page of one model or style.
import { make, refill, titled, write } from "../dom.js";
import { saveAs } from "../net.js";
import { badge, button, facts, pair, rest } from "./parts.js";
import { Sample } from "./sample.js";
import { use } from "./tabs.js";

const HOMES = { shipped: "Shipped", run: "Trained here", imported: "Imported", own: "Your own" };
const DELETED = { run: "Its checkpoint and its prepared songs go too, so it cannot be resumed.", imported: "", own: "" };

export const isStyle = (entry) => entry.key.startsWith("style:");
const part = (title, ...children) => make("div", { className: "part stack" }, make("h3", {}, title), ...children);
const paragraphs = (texts, className = "") => texts.map((text) => make("p", { className }, text));

export class Card {
  constructor(tab) {
    Object.assign(this, { tab, sample: new Sample() });
    this.title = make("h2", { tabIndex: -1 });
    this.use = button("Use in Transfer", () => this.takeToTransfer(), { className: "primary" });
    this.export = button("Export", () => this.act(() => this.download()));
    this.delete = button("Delete", () => this.ask(true), { className: "danger" });
    this.question = make("p", { id: "question" });
    this.keep = button("Keep it", () => this.ask(false), { "aria-describedby": "question" });
    this.confirm = button("Yes, delete it", () => this.act(() => this.remove()), { className: "danger" });
    this.confirmation = make("div", { className: "notice tools spread", hidden: true, onkeydown: ({ key }) => key === "Escape" && this.ask(false) }, this.question, make("div", { className: "tools" }, this.keep, this.confirm));
    this.message = make("p", { role: "status", id: "message" });
    this.words = make("div", { className: "stack" });
    this.details = make("div", { className: "stack" });
    const heading = make("div", { className: "tools spread" }, this.title, make("div", { className: "tools" }, this.delete, this.export, this.use));
    this.node = make("section", { className: "card stack", id: "card", "aria-label": "Card", hidden: true }, heading, this.confirmation, this.message, this.words, this.sample.node, this.details);
  }

  // `others` changes with the other models, of which this one may be a copy.
  async show(entry, canManage, others) {
    const stamp = JSON.stringify([entry, others]);
    if (stamp !== this.stamp) {
      const more = entry.problem ? {} : await this.tab.ask("card", entry.key).catch((error) => ({ problem: error.message }));
      if (entry.key !== this.tab.chosen) return;
      if (entry.key !== this.entry?.key) {
        this.confirmation.hidden = true;
        this.say("");
      }
      Object.assign(this, { entry: { ...entry, ...more }, stamp: more.problem ? null : stamp });
      this.draw(this.entry, canManage);
    }
    const { key, version, genres, problem } = this.entry;
    this.sample.node.hidden = Boolean(problem);
    if (problem) this.sample.close();
    else this.sample.show(key, version, genres, (source, withSound) => this.tab.ask("sample", key, source, withSound));
  }

  draw(card, canManage) {
    this.node.hidden = false;
    this.use.hidden = Boolean(card.problem) || card.step === 0;
    this.export.hidden = !canManage || Boolean(card.problem);
    this.delete.hidden = !canManage || card.home === "shipped";
    const isNamedByGenres = card.home === "shipped" && card.genres;
    const badges = [card.isDefault && badge("Default", "default"), card.isTraining && badge("Training", "training"), card.isPaper && badge("Paper's networks"), (card.variant ?? card.genre) && badge(titled(card.variant ?? card.genre)), badge(HOMES[card.home])];
    this.title.replaceChildren(make("span", {}, ...(isNamedByGenres ? pair(card.genres) : [make("bdi", {}, card.name)])), ...badges.filter(Boolean));
    const words = card.problem ? paragraphs([card.problem], "problem") : isStyle(card) ? paragraphs([card.about, "A style for Re-arrange: these players take up a song's tune, chords and form."].filter(Boolean)) : [...paragraphs(card.remarks, "notice"), ...paragraphs(card.does)];
    this.words.replaceChildren(...words);
    refill(this.details, [card.key, card.version, card.problem], () => (card.problem ? [] : isStyle(card) ? styleParts(card) : modelParts(card)));
  }

  takeToTransfer() {
    const { key, name, home, genre, genres, variant, isPaper } = this.entry;
    use(isStyle(this.entry) ? { style: name, genre } : { model: key, genres, variant: isPaper && home === "shipped" ? "paper" : variant });
  }

  say(text, isProblem = false) {
    write(this.message, text);
    this.message.className = isProblem ? "notice problem" : "notice good";
  }

  // Nothing can be deleted while its export is on the way.
  async act(action) {
    const controls = [this.export, this.delete, this.confirm];
    for (const control of controls) rest(control, true);
    this.say("");
    await action().catch((error) => this.say(error.message, true));
    for (const control of controls) rest(control, false);
  }

  async download() {
    const { url, name } = await this.tab.ask("export", this.entry.key);
    saveAs(url, name);
    this.say(`Exported as ${name}.`);
  }

  ask(asks) {
    const { name, home, isTraining } = this.entry;
    if (isTraining) return this.say("This run is still going; stop it in the Train tab first.", true);
    write(this.question, `Delete ${name} for good? ${DELETED[home]}`);
    this.confirmation.hidden = !asks;
    (asks ? this.keep : this.delete).focus();
  }

  async remove() {
    const { key, name } = this.entry;
    await this.tab.ask("delete", key);
    await this.tab.update();
    this.say(`${name} is deleted.`);
    this.title.focus();
  }
}

function modelParts({ scores, data, terms, making, recipe }) {
  const genres = data.map(({ genre, amount, terms }) => make("div", {}, make("p", {}, make("b", {}, make("bdi", {}, genre)), amount && `: ${amount}`), make("ul", { className: "quiet sources" }, ...terms.map((line) => make("li", {}, line)))));
  const settings = recipe.length > 0 && make("details", {}, make("summary", {}, "All settings"), facts(recipe));
  return [
    part("How well", ...(scores ? scoreTable(scores) : paragraphs(["It has no scores: it was saved before its first validation, or without them."]))),
    make("div", { className: "columns" }, part("What it learned from", ...(genres.length ? genres : paragraphs(["The card does not say."]))), make("div", { className: "stack" }, part("Terms", ...paragraphs([terms])), part("How it was made", facts(making), settings))),
  ];
}

function scoreTable({ method, directions, rows, unmeasured }) {
  const header = make("tr", {}, ...["Measure", ...directions, "Our aim"].map((text) => make("th", { scope: "col" }, text)));
  const lines = rows.map(({ label, meaning, aim, cells }) => {
    const figures = cells.map(({ text, misses }) => make("td", { className: misses ? "misses" : "" }, text, misses && make("small", {}, "misses the aim")));
    return make("tr", {}, make("th", { scope: "row" }, label, make("small", {}, meaning)), ...figures, make("td", { className: "quiet" }, aim));
  });
  const lacking = unmeasured.length ? ` Not measured: ${unmeasured.join(", ").toLowerCase()}.` : "";
  return [...paragraphs([method + lacking], "quiet"), make("table", { className: "scores" }, make("thead", {}, header), make("tbody", {}, ...lines))];
}

function styleParts(card) {
  return [make("div", { className: "columns" }, part("Players", facts(card.players)), part("How it plays", facts(card.facts)))];
}
