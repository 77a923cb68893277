// Which song is open, and the ways to another: a file, an example or a recent one.
import { button, counted, make, refill, titled, write } from "./dom.js";
import { filePicker } from "./fields.js";
import { icon } from "./icons.js";
import { AUTO, RESTYLE, consistent, ownModel } from "./settings.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// The same list fills the page while there is no song, and a dialog once there is.
export class Songs {
  constructor(store, openFiles, onTake) {
    Object.assign(this, { store, onTake, doomed: null });
    const open = (files) => (this.dialog.close(), openFiles(files));
    this.name = make("bdi");
    this.facts = make("p", { className: "quiet", id: "song-facts" });
    this.saved = make("span", { className: "saved", id: "saved" });
    const picker = filePicker([icon("up"), "Open…"], "songs", open, { multiple: true, title: "A MIDI file, a MusicXML score or a text chart; several, a zip or a project" });
    this.listButton = button([icon("list"), "Songs"], () => this.showDialog(), { title: "Examples and recent songs" });
    this.node = make("section", { className: "card song", "aria-label": "Song" }, make("h2", { id: "song-name" }, this.name), this.facts, make("div", { className: "tools" }, picker, this.listButton, this.saved));

    this.examples = make("div", { className: "examples", id: "examples" });
    this.recent = make("div", { id: "recent" });
    const choose = filePicker("Choose a file…", "choose", open, { multiple: true, className: "primary" });
    const words = [make("h2", {}, "Drop a MIDI file or a score anywhere"), make("p", { className: "quiet" }, "Get it back in another genre, with its tune intact. Several files, a folder, a zip or a saved project will do too.")];
    this.list = make("div", { className: "library" }, make("div", { className: "invitation" }, icon("up"), ...words, choose), make("h3", {}, "Or hear an example"), this.examples, this.recent);
    this.welcome = make("section", { className: "card welcome", "aria-label": "Songs" });
    const close = button(icon("cross"), () => this.dialog.close(), { className: "bare close", "aria-label": "Close" });
    this.dialog = make("dialog", { "aria-label": "Songs", onclick: ({ target }) => target === this.dialog && this.dialog.close() }, close);
  }

  showDialog() {
    this.doomed = null;
    this.dialog.showModal();
    this.store.refresh();
  }

  show(state, offers) {
    const { id, name, song, batch } = state;
    const { link, isStarted } = this.store;
    write(this.name, name ?? "No song yet");
    write(this.facts, song?.grid ?? (batch ? "All get the same settings." : "Open one, or pick an example."));
    this.facts.classList.toggle("guess", Boolean(song?.gridIsGuess));
    const isWaiting = Boolean(link?.waiting.some(({ action }) => action));
    const isStuck = isWaiting && Boolean(link.trouble);
    refill(this.saved, [id, isWaiting, isStuck], () => id && (isStuck ? [icon("alert"), "Not saved"] : isWaiting ? "Saving…" : [icon("tick"), "Saved"]));
    this.saved.classList.toggle("problem", isStuck);
    [this.listButton.hidden, this.welcome.hidden] = [!id, Boolean(id) || !isStarted];
    const home = id ? this.dialog : this.welcome;
    if (this.list.parentNode !== home) home.append(this.list);
    if (!id) this.dialog.close();
    const examples = offers.examples.map((example) => ({ ...example, to: this.chosenTarget ?? example.to, engine: this.store.wished?.engine ?? example.engine, ...this.chosenModel }));
    refill(this.examples, examples, () => examples.map((example) => this.example(example)));
    refill(this.recent, [offers.recent, id, this.doomed], () => this.recentSongs(offers, id));
  }

  // An example has the engine and the genre that show it off, unless others were chosen for it beforehand.
  get chosenTarget() {
    const { link, state, offers } = this.store;
    const { to, style } = state.settings;
    return !link && offers.genres.includes(to) && (to !== offers.defaults.to || style !== AUTO) ? to : null;
  }

  // One of the user's own, with its target.
  get chosenModel() {
    const { wishes, offers } = this.store;
    return ownModel(wishes, offers) && { model: wishes.model, to: wishes.to };
  }

  example({ name, title, about, to, engine, model = null }) {
    const open = async () => {
      const { wishes: own, offers } = this.store;
      const wishes = { ...own, ...consistent({ engine, model, source: null, to, ...(this.chosenTarget ? {} : { style: AUTO }) }, { ...offers.defaults, ...own }, offers) };
      this.dialog.close();
      if (await this.store.openWithTake(`examples/${encodeURIComponent(name)}`, wishes, model && { engine, model, to })) this.onTake();
    };
    return button([icon("play"), make("span", {}, make("b", {}, title), make("small", {}, `${about} → ${titled(to)}${engine === RESTYLE ? ", restyled" : ""}`))], open, { className: "example" });
  }

  recentSongs({ recent, daysKept }, openId) {
    const ask = (id) => {
      this.doomed = id;
      this.store.onChange();
    };
    const line = ({ id, name, takes, time }) => {
      const open = async () => {
        this.dialog.close();
        if (await this.store.openRecent(id)) this.onTake();
      };
      const facts = [id === openId && "open", takes !== null && counted(takes, "take"), when.format(1000 * time)].filter(Boolean).join(" · ");
      const question = [button("Delete for good", () => this.store.remove(id), { className: "danger" }), button("Keep", () => ask(null), { "data-key": id })];
      const bin = button(icon("bin"), () => ask(id), { className: "bare", "aria-label": `Delete ${name}`, "data-key": id });
      return make("li", {}, button([make("bdi", {}, name), make("small", {}, facts)], open, { className: "entry" }), ...(id === this.doomed ? question : [bin]));
    };
    const note = daysKept && make("p", { className: "quiet" }, `This server keeps them for this browser until ${daysKept} days after your last visit. Download a project to keep it longer.`);
    return recent.length > 0 && [make("h3", {}, "Recent songs"), make("ul", { className: "entries" }, ...recent.map(line)), note];
  }
}
