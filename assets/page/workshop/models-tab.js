// <models-tab>: every model and style, and the card of the chosen one. demo/models_tab.py is its other half.
import { make, refill, titled, write } from "../dom.js";
import { Card, isStyle } from "./card.js";
import { chooser, droppedFiles, upload } from "./files.js";
import { badge, button, choice, pair } from "./parts.js";
import { Tab } from "./tab.js";

const OWN = { models: "Yours", styles: "Your own" };
const NONE_YET = { models: "None yet. Train one, or import its zip.", styles: "None yet. Export one, edit its text, and import it." };

class ModelsTab extends Tab {
  name = "Models";

  layOut() {
    this.card = new Card(this);
    this.kinds = choice("Show", [["models", "Models"], ["styles", "Styles"]], (kind) => this.choose(kind === "styles" ? "style:" : ""));
    this.import = chooser("Import", (files) => this.takeIn(files), { accept: ".zip,.toml" }, { id: "import", title: "A model's zip or a style's .toml; or drop it on this tab" });
    this.import.hidden = true;
    this.imported = make("div", { className: "stack", role: "status", id: "imported" });
    this.list = make("nav", { className: "list", id: "list", "aria-label": "Models and styles" });
    this.body.classList.add("models");
    this.body.append(make("section", { className: "card library stack" }, make("div", { className: "tools spread" }, this.kinds.node, this.import), this.imported, this.list), this.card.node);
  }

  get chosen() {
    return sessionStorage.getItem("card") ?? "";
  }

  async choose(key, intoView = false) {
    sessionStorage.setItem("card", key);
    await this.update();
    if (intoView) this.card.title.scrollIntoView({ block: "nearest" });
  }

  async refresh() {
    const chosen = this.chosen;
    const listing = await this.ask("listing");
    if (chosen !== this.chosen) return; // It may be older than an import; the new choice has its own refresh.
    const kind = isStyle({ key: this.chosen }) ? "styles" : "models";
    const entries = listing[kind];
    const entry = entries.find(({ key }) => key === this.chosen) ?? entries.find(({ isDefault }) => isDefault) ?? entries.find(({ home }) => home === "shipped");
    sessionStorage.setItem("card", entry.key);
    this.canManage = listing.canManage;
    this.import.hidden = !listing.canManage;
    this.kinds.set(kind);
    refill(this.list, [entries, entry.key], () => this.groups(kind, entries, entry.key));
    await this.card.show(entry, listing.canManage, entry.home === "imported" && entries);
  }

  groups(kind, entries, chosen) {
    const groups = new Map(this.canManage ? [[OWN[kind], []]] : []);
    for (const entry of entries) {
      const title = entry.home !== "shipped" ? OWN[kind] : (entry.genres?.map(titled).join(" ↔ ") ?? titled(entry.genre));
      groups.set(title, [...(groups.get(title) ?? []), entry]);
    }
    return [...groups].map(([title, members]) => {
      const items = members.map((entry) => button(line(entry), () => this.choose(entry.key, true), { "data-key": entry.key, "aria-current": entry.key === chosen }));
      return make("div", { role: "group", "aria-label": title }, make("h3", {}, title), ...items, !items.length && make("p", { className: "quiet" }, NONE_YET[kind]));
    });
  }

  leave() {
    this.card.sample.pause();
    this.imported.replaceChildren();
  }

  async dropped(event) {
    if (this.canManage) this.takeIn(await droppedFiles(event));
  }

  async takeIn(files) {
    this.imported.replaceChildren();
    for (const { name, file } of files) {
      const note = make("p", { className: "notice" }, `Importing ${name}…`);
      this.imported.append(note);
      note.scrollIntoView({ block: "nearest" });
      try {
        const { key, isNew } = await this.ask("take_in", name, ...(await upload([file])));
        const known = key.slice(key.indexOf(":") + 1);
        write(note, isNew ? `Imported as ${known}.` : `${name} is already here, as ${known}.`);
        note.classList.add("good");
        await this.choose(key);
      } catch (error) {
        write(note, error.message);
        note.classList.add("problem");
      }
    }
  }
}

function line(entry) {
  const { name, home, genres, variant, step, problem, isPaper, isDefault, isTraining } = entry;
  const badges = [isDefault && badge("Default", "default"), isTraining && badge("Training", "training"), home === "imported" && badge("Imported")];
  const title = home === "shipped" && genres ? (isPaper ? "Paper's networks" : titled(variant)) : name;
  const facts = home === "shipped" ? [] : problem ? [isStyle(entry) ? "Cannot be read" : "No model"] : genres ? [...pair(genres), step === null ? "" : `, step ${step.toLocaleString("en")}`] : [];
  return make("span", {}, make("bdi", {}, title), ...badges, facts.length > 0 && make("small", {}, ...facts));
}

customElements.define("models-tab", ModelsTab);
