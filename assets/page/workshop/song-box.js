// A genre in the Train tab's form: its name, its songs, and what reading them found.
import { counted, make, refill, titled, write } from "../dom.js";
import { chooser, droppedFiles, upload } from "./files.js";
import { button } from "./parts.js";

const FILES_AT_ONCE = 100;

export class SongBox {
  // `genre` is its part of the form's values: a name, a box on the server and a genre of the corpus.
  constructor(form, index, genre) {
    Object.assign(this, { form, genre, uploads: 0, queue: Promise.resolve(), cancelling: new AbortController() });
    const letter = "ABC"[index];
    const label = `Genre ${letter}`;
    this.name = make("input", { type: "text", id: `name-${index}`, value: genre.name, placeholder: "Its name", maxLength: form.fields.longestName, "aria-label": `Name of genre ${letter}`, className: "own" });
    this.name.oninput = () => form.change(genre, { name: this.name.value });
    const standard = make("select", { id: `standard-${index}`, "aria-label": `${label} of the corpus`, className: "standard" }, ...form.fields.corpus.map((name) => make("option", { value: name, selected: name === genre.standard }, titled(name))));
    standard.onchange = () => form.change(genre, { standard: standard.value }, true);
    this.entries = make("ul", { className: "entries", "aria-label": `Songs of genre ${letter}` });
    this.progress = make("span", { className: "quiet", role: "status" });
    this.cancel = button("Cancel", () => this.cancelling.abort(), { hidden: true, className: "small", "aria-label": `Cancel the upload for genre ${letter}` });
    const named = (text) => ({ className: "small", "aria-label": `${text} for genre ${letter}` });
    this.clear = button("Clear", () => this.remove(null), { className: "small", hidden: true, "aria-label": `Clear genre ${letter}` });
    this.choosers = [
      chooser("Add files", (files) => this.add(files), {}, { ...named("Add files"), id: `songs-${index}` }),
      chooser("Choose a folder", (files) => this.add(files), { webkitdirectory: true }, named("Choose a folder")),
    ];
    this.report = make("div", { className: "report" });
    const zone = make("div", { className: "zone own" }, this.entries, make("p", { className: "quiet invitation" }, "Drop in MIDI files, scores, folders or zips"), make("div", { className: "tools" }, ...this.choosers, this.clear, this.progress, this.cancel));
    this.node = make("div", { className: "genre", id: `genre-${index}`, role: "group", "aria-label": label }, make("div", { className: "tools" }, make("b", {}, label), this.name, standard), form.problemOf(`name-${index}`, this.name), zone, form.problemOf(`songs-${index}`, this.choosers[0].firstChild), this.report);
    this.node.ondragover = () => this.node.classList.add("over");
    this.node.ondragleave = this.node.ondrop = () => this.node.classList.remove("over");
    this.field = `songs-${index}`;
  }

  dropped(event) {
    this.add(droppedFiles(event));
  }

  // One after another, so that a drop during an upload is not lost.
  work(action) {
    this.uploads += 1;
    this.form.change(this.genre, {}, true);
    this.queue = this.queue.then(async () => {
      this.cancelling = new AbortController();
      try {
        await action(this.cancelling.signal).finally(() => this.list());
      } catch (error) {
        if (error.name !== "AbortError") this.form.showProblems({ [this.field]: error.message });
      }
      this.uploads -= 1;
      this.cancel.hidden = true;
      write(this.progress, "");
      this.form.arrange();
    });
  }

  add(coming) {
    this.work(async (signal) => {
      const given = await coming;
      if (!given.length) throw new Error("There are no files in that.");
      this.suggestName(given);
      this.cancel.hidden = false;
      for (let done = 0; done < given.length; done += FILES_AT_ONCE) {
        write(this.progress, `Uploading: ${done} of ${counted(given.length, "file")}`);
        const some = given.slice(done, done + FILES_AT_ONCE);
        // The report names the other files, but their bytes are of no use.
        const files = some.map(({ name, file }) => (this.form.fields.suffixes.some((suffix) => name.toLowerCase().endsWith(suffix)) ? file : new Blob()));
        await this.form.tab.ask("add_songs", this.genre.box, some.map(({ name }) => name), await upload(files, signal));
      }
    });
  }

  remove(name) {
    this.work(() => this.form.tab.ask("remove_songs", this.genre.box, name));
    this.choosers[0].firstChild.focus();
  }

  suggestName(given) {
    const [name, ...others] = new Set(given.map(({ name }) => /^([^/]+)(\/|\.zip$)/i.exec(name)?.[1]));
    if (!name || others.length || this.name.value || /^(train|val|test)$/i.test(name)) return;
    this.name.value = name.slice(0, this.name.maxLength);
    this.name.oninput();
  }

  async list() {
    const { entries, more } = await this.form.tab.ask("songs", this.genre.box);
    refill(this.entries, [entries, more], () => [
      ...entries.map(({ name, files, isRead }) => {
        const remark = files !== null ? `folder of ${counted(files, "file")}` : isRead ? "" : "not MIDI";
        const remove = button("✕", () => this.remove(name), { className: "bare", "aria-label": `Remove ${name}` });
        return make("li", {}, make("bdi", {}, name), make("span", { className: "quiet" }, remark), remove);
      }),
      more > 0 && make("li", { className: "quiet" }, `and ${more.toLocaleString("en")} more`),
    ]);
    this.clear.hidden = !this.entries.children.length;
    if (this.clear.hidden && this.form.values.data === "own") this.showReport(null);
  }

  showReport(report) {
    refill(this.report, report ?? null, () => {
      if (!report) return [];
      const { songs, phrases, skipped, skippedInAll } = report;
      const split = `${counted(phrases.train, "phrase")} to train, ${phrases.val.toLocaleString("en")} to validate, ${phrases.test.toLocaleString("en")} to test`;
      const reasons = skipped.map(([name, why]) => make("li", {}, make("bdi", {}, name), ": ", make("span", { className: "quiet" }, why)));
      if (skippedInAll > skipped.length) reasons.push(make("li", { className: "quiet" }, `and ${skippedInAll - skipped.length} more`));
      const list = make("ul", { tabIndex: 0, "aria-label": "Skipped files" }, ...reasons);
      return [make("p", {}, songs > 0 && make("b", {}, `${counted(songs, "song")}: `), split), skippedInAll > 0 && make("details", { open: skippedInAll <= 3 }, make("summary", {}, `${counted(skippedInAll, "file")} skipped`), list)];
    });
  }
}
