// <transfer-tab>: puts the views together, and shows each of them the project whenever it changes.
import { Band } from "./band.js";
import { Bars } from "./bars.js";
import { Batch } from "./batch.js";
import { Controls, bringStyle } from "./controls.js";
import { make, write } from "./dom.js";
import { Downloads } from "./downloads.js";
import { dropVeil } from "./drops.js";
import { Editor } from "./editor.js";
import { KEY_HELP, listenForKeys } from "./keys.js";
import { Messages } from "./messages.js";
import { Mixer } from "./mixer.js";
import { Panels } from "./panels.js";
import { Player } from "./player.js";
import { REARRANGE, RESTYLE } from "./settings.js";
import { Songs } from "./songs.js";
import { SoundFonts, bringSound } from "./soundfonts.js";
import { Store } from "./store.js";
import { Takes } from "./takes.js";
import { Tracks } from "./tracks.js";
import { showTab } from "./workshop/tabs.js";

const SHEETS = ["parts", "layout", "player"];

class TransferTab extends HTMLElement {
  async connectedCallback() {
    if (this.store) return;
    this.setAttribute("aria-busy", true);
    this.messages = new Messages();
    this.store = new Store(this.messages, () => this.show());
    const links = SHEETS.map((name) => make("link", { rel: "stylesheet", href: new URL(`${name}.css`, import.meta.url) }));
    this.attachShadow({ mode: "open" }).append(...links, this.messages.node);
    await Promise.all(links.map((link) => new Promise((resolve) => (link.onload = link.onerror = resolve))));
    this.store.start();
  }

  layOut() {
    const { store } = this;
    const reveal = () => this.reveal();
    this.songs = new Songs(store, (files) => this.take(files), reveal);
    this.controls = new Controls(store, reveal);
    this.downloads = new Downloads(store);
    this.band = new Band(store, reveal);
    this.player = new Player(store, this.downloads.node, () => this.show(), (looped) => this.band.follow(looped));
    this.editor = new Editor(store, this.player.stage, () => this.panels.choose("Chords"));
    this.mixer = new Mixer(store);
    this.batch = new Batch(store, reveal);
    [this.takes, this.tracks, this.bars, this.soundFonts] = [new Takes(store, reveal), new Tracks(store), new Bars(store), new SoundFonts(store)];
    const keys = make("dl", { className: "key-help" }, ...KEY_HELP.map(([key, use]) => make("div", {}, make("dt", {}, key), make("dd", {}, use))));
    this.panels = new Panels({ Band: this.band.node, Mix: this.mixer.node, Chords: this.editor.node, Tracks: this.tracks.node, Bars: this.bars.node, Sound: this.soundFonts.node, Keys: keys });
    this.lower = make("div", { className: "lower" }, this.takes.node, this.panels.node);
    this.offline = make("div", { className: "toast problem", role: "alert" });
    this.messages.node.append(this.offline);
    const side = make("div", { className: "side" }, this.songs.node, this.controls.node);
    this.desk = make("div", { className: "desk" }, side, make("div", { className: "main" }, this.songs.welcome, this.batch.node, this.player.node, this.lower));
    const veil = dropVeil(() => Boolean(this.offsetParent), store.offers.uploads.suffixes, (files, takes) => this.take(files, takes));
    this.shadowRoot.append(this.desk, this.songs.dialog, this.editor.chart.node, veil);
    this.listen();
  }

  listen() {
    const { store } = this;
    listenForKeys(this.player, this.editor);
    document.addEventListener("visibilitychange", () => document.hidden || store.refresh());
    window.addEventListener("focus", () => store.refresh());
    let wasShowing = true;
    new ResizeObserver(() => {
      if (this.offsetParent && !wasShowing) store.refresh();
      wasShowing = Boolean(this.offsetParent);
    }).observe(this);
    document.addEventListener("use", ({ detail }) => store.whenOpen(() => this.use(detail)));
  }

  show() {
    const { store } = this;
    if (!store.offers) return;
    if (!this.desk) this.layOut();
    const { state, offers, link } = store;
    const { song, settings } = state;
    this.desk.classList.toggle("empty", !link);
    this.offline.hidden = !link?.trouble;
    write(this.offline, link?.trouble ? `${link.trouble} What you do meanwhile is kept, and sent as soon as it can be.` : "");
    for (const view of [this.songs, this.controls, this.batch]) view.show(state, offers);
    this.player.show(song && link.saved, offers);
    this.lower.hidden = !song;
    if (song) {
      for (const view of [this.takes, this.downloads, this.tracks, this.bars, this.soundFonts, this.editor]) view.show(state, offers);
      this.band.show(this.player.view, offers);
      this.mixer.show(this.player.view?.sides[this.player.sound.side], link, offers);
      this.panels.suggest(this.player.view?.sides[1]?.band ? "Band" : "Tracks");
      const differs = (...names) => names.some((name) => JSON.stringify(settings[name]) !== JSON.stringify(offers.defaults[name]));
      const marks = { Mix: state.faders.length > 0, Chords: state.editor.isCorrected, Tracks: differs("tracks", "melody"), Bars: differs("bars", "downbeat_shift", "tempo_factor"), Sound: differs("sound") || offers.soundToGetBytes > 0 };
      for (const [name, isChanged] of Object.entries(marks)) this.panels.mark(name, isChanged);
    }
    if (this.wantsRevealing && !this.player.loading) this.reveal();
    this.setAttribute("aria-busy", store.isBusy || Boolean(this.player.loading));
  }

  // Whatever a click causes is brought into view, which matters where the page is longer than the screen.
  reveal() {
    this.wantsRevealing = Boolean(this.player.loading);
    if (this.wantsRevealing) return;
    const node = this.store.state.batch ? this.batch.node : this.player.node;
    const { top, bottom } = node.getBoundingClientRect();
    if (top < 0 || Math.min(bottom, top + innerHeight / 2) > innerHeight || (node === this.player.node && bottom > innerHeight)) node.scrollIntoView({ block: "start" });
    if (!this.shadowRoot.activeElement?.offsetParent) this.player.playButton.focus({ preventScroll: true });
  }

  // A file goes where its kind belongs.
  async take(files, takes) {
    const name = files.length === 1 ? files[0].name.toLowerCase() : "";
    this.songs.dialog.close();
    this.editor.chart.node.close();
    if (/\.sf[23]$/.test(name)) {
      this.panels.choose("Sound");
      return bringSound(this.store, files[0]);
    }
    if (name && (takes === "style" || name.endsWith(".toml"))) return bringStyle(this.store, files[0]);
    const link = await this.store.openFiles(files);
    return link && (link.saved.batch || link.saved.shown ? this.reveal() : this.songs.node.scrollIntoView({ block: "nearest" }));
  }

  // From the Train and Models tabs.
  async use({ model, genres, variant, style, genre }) {
    const { store } = this;
    await store.refresh();
    showTab("Transfer"); // Only now, or a quick click there would come before the choice.
    const { to } = store.state.settings;
    if (style) store.set({ engine: REARRANGE, to: store.offers.genres.includes(genre) ? genre : to, style });
    else if (!model.startsWith("shipped:")) store.set({ engine: RESTYLE, model });
    else {
      const target = genres.includes(to) ? to : genres[0];
      store.set({ engine: RESTYLE, model: null, variant, to: target, source: genres.find((one) => one !== target) });
    }
  }
}

customElements.define("transfer-tab", TransferTab);
