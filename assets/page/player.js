// <roll-player>: one player for before and after, with the song's takes and their downloads.
import { Band } from "./band.js";
import { clamp, failure, fetched, indexAt, make, percent, posted, shadowOf } from "./dom.js";
import { Editor } from "./editor.js";
import { Sound } from "./sound.js";
import { Stage } from "./stage.js";

const DOWNLOADS = { MIDI: "mid", WAV: "wav", FLAC: "flac", MP3: "mp3", PNG: "png", SVG: "svg" };
const KEY_HELP = "Click to seek, drag to loop bars. Space plays, F flips, D shows changes, ← → move, L loops a bar more, Esc ends it, + − 0 zoom, S selects notes.";
// A new band may play the song's notes in another octave or key, and its own voicings of the same chords.
const ARRANGED_WORDS = { kept: "taken over", added: "new", removed: "left out", moved: "rephrased", harmony: "pitch classes alike" };
const clock = (time) => `${Math.floor(time / 60000)}:${String(Math.floor(time / 1000) % 60).padStart(2, "0")}`;

class RollPlayer extends HTMLElement {
  constructor() {
    super();
    this.sound = new Sound((error) => this.complain(error));
    this.stage = new Stage(this.sound, () => this.refresh());
    this.editor = new Editor(this.stage);
    this.band = new Band(this.stage, (action) => this.retake(action));
    this.keys = {
      " ": () => this.toggle(),
      f: () => this.sound.hear(this.view.counts ? 1 - this.sound.side : 0),
      d: () => this.showDifference(!this.stage.difference),
      l: () => this.loopOneMoreBar(),
      s: () => this.editor.select(!this.stage.selection),
      escape: () => this.editor.close() || this.setLoop(null),
      arrowleft: () => this.skip(-1),
      arrowright: () => this.skip(1),
      home: () => this.skip(-Infinity),
      "+": () => this.stage.zoom(1.5),
      "=": () => this.stage.zoom(1.5),
      "-": () => this.stage.zoom(1 / 1.5),
      0: () => this.stage.zoom(0),
    };
    this.layOut();
    document.addEventListener("keydown", (event) => this.press(event));
  }

  layOut() {
    const button = (text, action, properties = {}) => {
      const onclick = (event) => {
        action();
        this.refresh();
        if (event.detail) this.stage.rolls.focus({ preventScroll: true }); // After a click, space should play.
      };
      return make("button", { type: "button", onclick, ...properties }, text);
    };
    this.button = button;
    this.playButton = button("Play", this.keys[" "], { className: "primary" });
    this.sideButtons = ["Before", "After"].map((text, side) => button(text, () => this.sound.hear(side)));
    this.sideGroup = make("span", { className: "joined", role: "group", "aria-label": "Hear" }, ...this.sideButtons);
    this.differenceButton = button("Show changes", this.keys.d);
    this.loopButton = button("", () => this.setLoop(null), { title: "End the loop" });
    const zoom = [["−", "-", "Zoom out"], ["+", "+", "Zoom in"], ["Fit", 0, "Fit"]].map(([text, key, label]) => button(text, this.keys[key], { "aria-label": label }));
    for (const name of ["time", "heading", "notice", "facts", "downloads", "takes"]) this[name] = make("div", { className: name });
    this.notice.setAttribute("role", "status");
    const transport = make("div", { className: "transport" }, this.playButton, this.sideGroup, this.time, this.loopButton, this.differenceButton, make("span", { className: "joined" }, ...zoom));
    const help = make("p", { className: "quiet keys" }, KEY_HELP);
    this.body = make("div", { className: "player", hidden: true }, this.heading, transport, this.stage.rolls, this.stage.scroller, this.band.node, this.editor.node, this.facts, this.takes, this.downloads, help);
    this.empty = make("p", { className: "empty", role: "status" });
    shadowOf(this).append(make("section", { "aria-label": "Player" }, this.empty, this.notice, this.body));
  }

  show(value) {
    if (value?.takes) {
      this.list = value.takes;
      return this.open(value.takes.at(-1), value.focus);
    }
    this.sound.pause();
    this.view = this.take = null;
    this.editor.open(null);
    this.notice.replaceChildren();
    this.body.hidden = true;
    this.empty.hidden = false;
    this.empty.textContent = value?.error ?? value?.message ?? "Drop in a MIDI file, or pick an example.";
    this.empty.classList.toggle("problem", Boolean(value?.error));
  }

  async open(take, focus = false) {
    this.take = take;
    const url = `takes/${take.token}`;
    try {
      const view = await (await fetched(`${url}/view`)).json();
      if (take !== this.take) return;
      const isNewSong = view.name !== this.view?.name && !(view.counts && this.sound.playing);
      if (isNewSong) {
        this.sound.pause();
        this.sound.seek(0, null);
      }
      this.view = view;
      this.sound.load(url, view);
      this.stage.difference &&= Boolean(view.counts);
      this.body.hidden = false;
      this.empty.hidden = true;
      this.stage.show(view, isNewSong);
      const corrected = this.editor.open(view.canBeCorrected ? url : null, isNewSong);
      this.band.show(view);
      this.describe(url);
      this.refresh();
      if (focus) {
        this.stage.rolls.focus({ preventScroll: true });
        this.playButton.scrollIntoView({ block: "nearest" });
      }
      await corrected;
      if (take === this.take) this.dataset.take = take.token;
    } catch (error) {
      this.complain(error);
    }
  }

  // A new take from the one that is shown, unless another song has come meanwhile.
  async retake(action) {
    const { take, list } = this;
    if (!take) return;
    await this.editor.queue;
    const value = await posted(`takes/${take.token}/retake`, { ...action, melody: this.editor.melody });
    if (this.take && this.list === list) await this.show(value);
  }

  describe(url) {
    const { view } = this;
    this.heading.replaceChildren(make("h2", {}, make("bdi", {}, view.name)), make("span", { className: view.gridIsGuess ? "guess" : "quiet" }, view.grid));
    this.notice.replaceChildren(...view.warnings.map((warning) => make("p", {}, warning)));
    this.sideGroup.hidden = this.differenceButton.hidden = this.facts.hidden = this.downloads.hidden = !view.counts;
    const takes = this.list.map((take, index) => this.button(`${index + 1}. ${take.label}`, () => this.open(take), { "aria-pressed": take === this.take }));
    this.takes.replaceChildren(make("h3", {}, "Takes"), ...takes);
    this.takes.hidden = !view.counts && takes.length < 2;
    if (!view.counts) return;
    const words = view.sides[1].band ? ARRANGED_WORDS : {};
    const counts = Object.entries(view.counts).map(([change, count]) => make("span", { className: `count ${change}` }, make("i"), `${count.toLocaleString("en")} ${words[change] ?? change}`));
    const kept = `Melody kept ${percent(view.content.melody_kept)} · ${words.harmony ?? "harmony kept"} ${percent(view.content.chroma)}`;
    this.facts.replaceChildren(make("h3", {}, "Notes"), ...counts, make("b", {}, kept));
    const link = (text, file, className = "") => make("a", { href: `${url}/${file}`, download: "", className }, text);
    const links = Object.entries(DOWNLOADS).map(([text, kind]) => link(text, `after.${kind}`, kind === "mid" ? "primary" : ""));
    this.downloads.replaceChildren(make("h3", {}, "Download"), ...links, link("Original as WAV", "before.wav"));
  }

  complain(error) {
    this.notice.replaceChildren(make("p", { className: "problem" }, failure(error)));
    this.refresh();
  }

  refresh() {
    if (!this.view) return;
    const { playing, loop, side, position, speeds } = this.sound;
    const bar = (time) => Math.min(indexAt(this.view.bars, time) + 1, this.view.bars.length - 1);
    const write = (node, text) => node.textContent !== text && (node.textContent = text);
    write(this.playButton, playing ? "Pause" : "Play");
    write(this.time, `${clock(position / speeds[side])} / ${clock(this.view.duration / speeds[side])} · bar ${bar(position)}`);
    const looped = loop ? [...new Set([bar(loop[0]), bar(loop[1] - 1)])].join("–") : "";
    write(this.loopButton, loop ? `Loop ${looped} ✕` : "");
    this.band.follow(looped);
    this.loopButton.hidden = !loop;
    this.sideButtons.forEach((button, index) => button.setAttribute("aria-pressed", index === side));
    this.differenceButton.setAttribute("aria-pressed", this.stage.difference);
    this.facts.classList.toggle("legend", this.stage.difference);
    this.stage.movePlayhead();
    cancelAnimationFrame(this.nextFrame);
    if (playing) this.nextFrame = requestAnimationFrame(() => this.refresh());
  }

  press(event) {
    const [target] = event.composedPath();
    const key = event.key.toLowerCase();
    const step = this.editor.state && { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key];
    const action = event.ctrlKey || event.metaKey ? step && (() => this.editor.send({ do: step })) : this.keys[key];
    const isTyping = target.matches("textarea, select, input:not([type=radio], [type=range], [type=checkbox])");
    const hasOwnUse = target.matches("input, button, a, summary") && /^( |Arrow|Home)/.test(event.key);
    if (!action || !this.view || !this.offsetParent || isTyping || hasOwnUse || event.altKey) return;
    event.preventDefault();
    action();
    this.refresh();
  }

  toggle() {
    if (this.sound.playing) this.sound.pause();
    else this.sound.play();
    this.stage.movePlayhead(true);
  }

  showDifference(shown) {
    this.stage.difference = shown && Boolean(this.view.counts);
    this.stage.draw();
  }

  skip(bars) {
    const { bars: starts } = this.view;
    this.sound.seek(Math.max(starts[clamp(indexAt(starts, this.sound.position) + bars, 0, starts.length - 2)], 0), null);
    this.stage.movePlayhead(true);
    this.stage.draw();
  }

  loopOneMoreBar() {
    this.setLoop(this.stage.barsAround(...(this.sound.loop ?? [this.sound.position, this.sound.position])));
  }

  setLoop(loop) {
    this.sound.seek(this.sound.position, loop);
    this.stage.draw();
  }
}

customElements.define("roll-player", RollPlayer);
