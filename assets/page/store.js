// The one project of the page. Every control edits it here, and every view is shown its state.
import { counted } from "./dom.js";
import { Link } from "./link.js";
import { Unreachable, asked, deleted, posted, uploaded } from "./net.js";
import { consistent } from "./settings.js";

const OPEN = "cyclegan-project"; // in this window's storage; empty after it was deleted
const WATCH_MS = 400;
const RETRY_MS = 1000;
const WORDS = { transfer: "Making the take", variants: "Making the three variants", "round trip": "Making the round trip", touch: "Asking the band", edit: "Correcting" };
const SLOW_SETTINGS = ["downbeat_shift", "tempo_factor", "melody"];

export class Store {
  constructor(messages, onChange) {
    Object.assign(this, { messages, onChange, links: new Map(), link: null, wished: null, opening: null, uploads: 0 });
  }

  // Before there is a song, the controls still hold what is chosen.
  get state() {
    return this.link?.state ?? { settings: this.settingsWithoutSong };
  }

  get isBusy() {
    return Boolean(!this.isStarted || this.opening || this.uploads || this.link?.waiting.length || this.link?.saved.batch?.isRunning);
  }

  async start() {
    try {
      await this.lookAround();
    } catch (error) {
      this.messages.complain(error);
      if (error instanceof Unreachable) setTimeout(() => this.start(), RETRY_MS);
      return;
    }
    this.messages.clear();
    const [last, { recent }] = [sessionStorage.getItem(OPEN), this.offers];
    const wanted = recent.find(({ id }) => id === last) ?? (last !== "" && recent[0]);
    if (wanted && !this.opening && !this.link) await this.openRecent(wanted.id);
    this.isStarted = true;
    this.onChange();
  }

  async lookAround() {
    this.offers = await asked("offers");
    this.settingsWithoutSong ??= this.offers.defaults;
    this.onChange();
  }

  // Another window or tab of the app may have changed things.
  async refresh() {
    const { link } = this;
    if (!this.isStarted) return;
    await Promise.allSettled([this.lookAround(), link && !link.waiting.length && this.sent(link, null)]);
  }

  // Only the last song asked for is opened.
  open(load) {
    return (this.opened = this.openOne(load));
  }

  // What is chosen while a song is on its way is meant for that song.
  async whenOpen(choose) {
    while (this.opening) await this.opened;
    return choose();
  }

  async openOne(load) {
    this.opening?.abort();
    const stop = (this.opening = new AbortController());
    this.messages.clear();
    this.onChange();
    try {
      const saved = await this.messages.during("Opening", load, stop);
      stop.signal.throwIfAborted();
      this.use(saved);
      return this.link;
    } catch (error) {
      this.messages.complain(error);
      return null;
    } finally {
      if (this.opening === stop) this.opening = null;
      setTimeout(this.onChange); // by when the caller has asked for its first take
    }
  }

  use(saved) {
    const known = this.links.get(saved.id);
    const link = (this.link = known ?? new Link(saved, () => link === this.link && this.changed()));
    if (!link.waiting.length) link.saved = saved;
    this.links.set(saved.id, link);
    sessionStorage.setItem(OPEN, saved.id);
    if (!known) for (const action of link.unsent) this.act(action);
    this.changed();
  }

  changed() {
    const { link } = this;
    clearTimeout(this.watch);
    if (link.saved.batch?.isRunning && !link.waiting.length) this.watch = setTimeout(() => this.sent(link, null).catch(() => {}), WATCH_MS);
    this.onChange();
  }

  // A new song gets what the user was last after: nothing that was about the last song, or that an example brought.
  get wishes() {
    const { settings } = this.state;
    return this.link ? { ...this.wished, sound: settings.sound } : settings;
  }

  // `files` may be a promise, as a folder takes a moment to read.
  async openFiles(files) {
    const link = await this.open(async (progress) => {
      const chosen = this.checked(await files);
      if (chosen.length > this.offers.uploads.most) throw new Error(this.offers.uploads.tooMany);
      return uploaded("projects", chosen, { settings: this.wishes }, progress);
    });
    const takes = link?.saved.takes?.length;
    if (takes) this.messages.say(`Opened with its ${counted(takes, "take")}.`);
    return link;
  }

  openRecent(id) {
    return this.open(({ signal }) => asked(`projects/${id}`, { signal }));
  }

  // A song that was opened before keeps its settings and its take, unless some are `insisted` on.
  async openWithTake(url, settings = {}, insisted = null) {
    const link = await this.open(({ signal }) => posted(url, { settings }, signal));
    if (link && insisted) this.set(insisted);
    return link && (link.saved.takes.length && !insisted ? link.saved : this.act({ do: "transfer" }));
  }

  async remove(id) {
    try {
      await deleted(`projects/${id}`);
      if (id === this.link?.saved.id) this.close();
      this.links.delete(id);
      await this.lookAround();
    } catch (error) {
      this.messages.complain(error);
    }
  }

  close() {
    this.settingsWithoutSong = { ...this.offers.defaults, ...this.wishes };
    this.link = null;
    sessionStorage.setItem(OPEN, "");
    this.onChange();
  }

  set(values) {
    const settings = consistent(values, this.state.settings, this.offers);
    const [next, { wishes }] = [{ ...this.state.settings, ...settings }, this.offers];
    if (wishes.some((name) => name in values)) this.wished = Object.fromEntries(wishes.map((name) => [name, next[name]]));
    if (this.link) return this.act({ do: "set", settings });
    this.settingsWithoutSong = { ...this.settingsWithoutSong, ...settings };
    return this.onChange();
  }

  // Resolves to the project after it, or to null if it was refused or another song is open by then.
  async act(action, { onRefusal = (error) => this.messages.complain(error), isQuiet = false } = {}) {
    const { link } = this;
    if (!link) return this.messages.say("Open a song first, or pick an example.") ?? null;
    this.messages.clear();
    try {
      const isHeardAgain = SLOW_SETTINGS.some((name) => name in (action.settings ?? {}));
      const text = !link.saved.batch && (isHeardAgain ? "Finding the bars, tune and chords" : WORDS[action.do]);
      const saved = await (text ? this.messages.during(text, ({ signal }) => this.sent(link, action, signal)) : this.sent(link, action));
      if (link !== this.link) return null;
      if (saved.remarks?.length && !isQuiet) this.messages.say(saved.remarks.join(" "));
      return saved;
    } catch (error) {
      if (link === this.link) onRefusal(error);
      return null;
    }
  }

  async sent(link, action, signal) {
    try {
      return await link.send(action, signal);
    } catch (error) {
      if (error.status === 404 && link === this.link) {
        this.close();
        this.messages.complain(error);
      }
      throw error;
    }
  }

  // A style or a SoundFont, which becomes a setting of the song that it was brought for.
  async bring(url, file, settingsOf) {
    const { link } = this;
    this.uploads += 1;
    this.messages.clear();
    this.onChange();
    try {
      const answer = await this.messages.during(`Reading ${file.name}`, (progress) => uploaded(url, this.checked([file]), {}, progress));
      await this.lookAround();
      if (link === this.link) await this.set(settingsOf(answer));
    } catch (error) {
      this.messages.complain(error);
    }
    this.uploads -= 1;
    this.onChange();
  }

  checked(files) {
    const { mostBytes } = this.offers.uploads;
    if (!files.length) throw new Error("That holds no MIDI files or scores.");
    if (files.reduce((bytes, { size }) => bytes + size, 0) > mostBytes) throw new Error(`The page takes up to ${(mostBytes / 1e6).toLocaleString("en")} MB at once.`);
    return files;
  }
}
