// One player for the two versions that are shown: the transport, the rolls and what changed between them.
import { button, counted, indexAt, make, percent, refill, write } from "./dom.js";
import { icon } from "./icons.js";
import { Unreachable, asked } from "./net.js";
import { Score } from "./score.js";
import { Sound } from "./sound.js";
import { Stage, sideTitle } from "./stage.js";

// A new band may play the song's notes in another octave or key, and its own voicings of the same chords.
const ARRANGED_WORDS = { kept: "taken over", added: "new", removed: "left out", moved: "rephrased", harmony: "pitch classes alike" };
const RETRY_MS = 1000;
const clock = (time) => `${Math.floor(time / 60000)}:${String(Math.floor(time / 1000) % 60).padStart(2, "0")}`;
const firstBarWithNotes = ({ bars, sides }) => Math.max(bars[indexAt(bars, sides[0].start.reduce((one, other) => Math.min(one, other)))], 0);

export const pairUrl = ({ id, compared, shown }) => `projects/${id}/pairs/${compared ?? 0}/${shown ?? 0}`;
export const soundName = (name, offers) => offers.sounds.find((sound) => sound.name === name)?.name ?? null;
export const soundUrl = (saved, offers) => `${pairUrl(saved)}/sounds/${encodeURIComponent(soundName(saved.settings.sound, offers) ?? "default")}`;

export class Player {
  // `onChange` is called when other versions have arrived or the other side is heard, and `onLoop` with the bars that are looped.
  constructor(store, menu, onChange, onLoop) {
    const { messages } = store;
    Object.assign(this, { messages, onChange, onLoop, view: null, loading: null });
    this.sound = new Sound((error) => {
      if (error instanceof Unreachable) store.refresh(); // which says so until the app is back
      else messages.complain(error);
      this.refresh();
    });
    this.stage = new Stage(this.sound, () => this.refresh());
    this.score = new Score((bar) => this.view && this.goToBar(bar));
    const action = (content, act, properties) => button(content, () => this.view && (act(), this.refresh()), properties);
    this.playButton = action("", () => this.toggle(), { className: "primary play", id: "play", "aria-keyshortcuts": "Space" });
    this.sideButtons = [0, 1].map((side) => action("", () => this.sound.hear(side), { "aria-keyshortcuts": "F" }));
    this.sideGroup = make("span", { className: "joined", role: "group", "aria-label": "Hear" }, ...this.sideButtons);
    this.differenceButton = action("Show changes", () => this.toggleDifference(), { "aria-keyshortcuts": "D" });
    this.scoreButton = action("Score", () => this.toggleScore(), { "aria-pressed": false, title: "The score, beside the rolls" });
    this.loopButton = action("", () => this.setLoop(this.sound.loop ? null : this.loopWithOneMoreBar()), { title: "Or drag across the bars" });
    const zoom = [["−", 1 / 1.5, "Zoom out"], ["+", 1.5, "Zoom in"], ["Fit", 0, "Fit"]].map(([text, factor, label]) => action(text, () => this.stage.zoom(factor), { "aria-label": label }));
    for (const name of ["time", "notice", "changes"]) this[name] = make("div", { className: name });
    this.notice.setAttribute("role", "status");
    const transport = make("div", { className: "transport" }, this.playButton, this.sideGroup, this.time, this.loopButton, this.differenceButton, menu);
    const view = make("div", { className: "view-tools" }, this.stage.scroller, this.scoreButton, make("span", { className: "joined" }, ...zoom));
    this.node = make("section", { className: "card player", id: "player", "aria-label": "Player" }, transport, this.notice, make("div", { className: "views" }, this.stage.rolls, this.score.node), make("div", { className: "under" }, this.changes, view));
    new ResizeObserver(() => this.node.offsetParent || this.sound.pause()).observe(this.node); // Another tab is showing.
  }

  // `saved` is the project as the app has it, and undefined without a single song.
  show(saved, offers) {
    if (saved?.id !== this.saved?.id) this.clear();
    Object.assign(this, { saved, offers });
    this.node.hidden = !saved;
    if (!saved) return;
    const { downbeat_shift: shift, tempo_factor: factor } = saved.settings;
    const url = `${pairUrl(saved)}/view?grid=${shift},${factor}`;
    if (url !== this.url) this.load(url);
    else if (this.view && !this.loading) this.follow();
  }

  clear() {
    this.loading?.abort();
    this.sound.unload();
    this.stage.clear();
    this.score.show(null);
    this.view = this.url = this.loading = null;
    for (const node of [this.notice, this.changes]) refill(node, null, () => []);
    this.refresh();
  }

  async load(url) {
    this.loading?.abort();
    const stop = (this.loading = new AbortController());
    this.url = url;
    try {
      // The ear goes first, so the new notes are asked for once their sound has come.
      if (this.sound.playing && this.saved.timing) await this.loadSound(this.saved.timing, false);
      const view = await this.messages.during("Drawing the notes", ({ signal }) => asked(url, { signal }), stop);
      stop.signal.throwIfAborted();
      this.arrive(view);
    } catch (error) {
      if (stop !== this.loading) return;
      if (error instanceof Unreachable) return void setTimeout(() => stop === this.loading && this.load(url), RETRY_MS);
      this.clear(); // Other notes must not stand under this take's name.
      this.url = url;
      this.messages.complain(error);
    }
    this.loading = null;
    this.onChange();
  }

  arrive(view) {
    const isNewSong = !this.view;
    const isSamePair = !isNewSong && view.sides.map(({ take }) => take).join() === this.view.sides.map(({ take }) => take).join();
    this.view = view;
    this.loadSound(view, isSamePair);
    if (isNewSong) this.sound.seek(firstBarWithNotes(view));
    this.stage.difference &&= Boolean(view.counts);
    this.stage.show(view, isNewSong);
    this.keepLoopOnBars();
    this.follow();
  }

  loadSound(timing, keepsSide) {
    const { saved, offers } = this;
    return this.sound.load(soundUrl(saved, offers), JSON.stringify([saved.faders, offers.defaultSound]), timing, keepsSide);
  }

  // What changes without other notes: the corrections, the SoundFont and the mix.
  follow() {
    const { view, saved, offers } = this;
    const { sound } = saved.settings;
    this.loadSound(view, true);
    if (view.sides[0].take === null && view.sides[0].sheet !== saved.editor.sheet) this.stage.setSheet(0, saved.editor.sheet);
    const warnings = [...view.warnings, ...(sound && !soundName(sound, offers) ? [`The SoundFont ${sound} is not here, so ${offers.defaultSound} plays.`] : [])];
    refill(this.notice, warnings, () => warnings.map((warning) => make("p", {}, warning)));
    refill(this.changes, this.url, () => this.describeChanges());
    this.score.show(`${pairUrl(saved)}/score`, saved.shown ?? [this.url, saved.editor.sheet]);
    this.refresh();
  }

  describeChanges() {
    const { counts, content, sides } = this.view;
    if (!counts) return make("span", { className: "quiet" }, `${counted(sides[0].start.length, "note")}. Press Transfer for a take.`);
    const [first, second] = [0, 1].map((side) => sideTitle(this.view, side).toLowerCase());
    const words = !content ? { kept: "in both", added: `only ${sides[0].take ? "in " : ""}${second}`, removed: `only ${sides[0].take ? "in " : ""}${first}` } : sides[1].band ? ARRANGED_WORDS : {};
    const notes = Object.entries(counts).map(([change, count]) => make("span", { className: `count ${change}` }, make("i"), `${count.toLocaleString("en")} ${words[change] ?? change}`));
    const kept = content && make("b", { className: "kept-shares" }, `Melody kept ${percent(content.melody_kept)} · ${words.harmony ?? "harmony kept"} ${percent(content.chroma)}`);
    return [kept, make("span", { className: "counts" }, ...notes)];
  }

  barAt(time) {
    return Math.min(indexAt(this.view.bars, time) + 1, this.view.bars.length - 1);
  }

  refresh() {
    const { view } = this;
    const { playing, loop, side } = this.sound;
    refill(this.playButton, playing, () => (playing ? [icon("pause"), "Pause"] : [icon("play"), "Play"]));
    const looped = loop ? [...new Set([this.barAt(loop[0]), this.barAt(loop[1] - 1)])].join("–") : "";
    write(this.loopButton, `Loop ${looped}`.trim());
    this.onLoop(looped);
    this.loopButton.setAttribute("aria-pressed", Boolean(loop));
    this.sideGroup.hidden = this.differenceButton.hidden = !view?.counts;
    cancelAnimationFrame(this.nextFrame);
    if (!view) return write(this.time, "");
    if (side !== this.heard) queueMicrotask(this.onChange);
    this.heard = side;
    this.sideButtons.slice(0, view.sides.length).forEach((one, index) => {
      write(one, sideTitle(view, index));
      one.setAttribute("aria-pressed", index === side);
    });
    this.differenceButton.setAttribute("aria-pressed", this.stage.difference);
    this.changes.classList.toggle("legend", this.stage.difference);
    this.showPosition();
  }

  // At every frame, so it touches only what has changed: without a graphics card, each redraw takes time from the music.
  showPosition() {
    const { playing, side, position, speeds } = this.sound;
    write(this.time, `${clock(position / speeds[side])} / ${clock(this.view.duration / speeds[side])} · bar ${this.barAt(position)}`);
    this.stage.movePlayhead();
    this.score.follow(this.barAt(position + 1) - 1);
    if (playing) this.nextFrame = requestAnimationFrame(() => (this.sound.playing ? this.showPosition() : this.refresh()));
  }

  toggle() {
    if (this.sound.playing) this.sound.pause();
    else this.sound.play();
    this.stage.movePlayhead(true);
  }

  flip() {
    this.sound.hear(this.view.counts ? 1 - this.sound.side : 0);
  }

  toggleDifference() {
    this.stage.difference = !this.stage.difference && Boolean(this.view.counts);
    this.stage.draw();
  }

  toggleScore() {
    this.scoreButton.setAttribute("aria-pressed", this.score.node.hidden);
    this.score.node.hidden = !this.score.node.hidden;
    if (!this.loading) this.follow();
  }

  goToBar(bar) {
    const { bars, sides } = this.view;
    this.stage.goTo(bars[Math.min(bar, bars.length - 2)], sides.length - 1);
    this.stage.movePlayhead(true);
  }

  // Inside a loop it goes round the loop's bars.
  skip(step) {
    const { loop, position } = this.sound;
    const { bars } = this.view;
    const [first, last] = loop ? [indexAt(bars, loop[0]), indexAt(bars, loop[1] - 1)] : [0, bars.length - 2];
    const wanted = indexAt(bars, position + 1) + step;
    const [below, above] = loop && Number.isFinite(step) ? [last, first] : [first, last];
    this.sound.seek(Math.max(bars[wanted < first ? below : wanted > last ? above : wanted], 0));
    this.stage.movePlayhead(true);
    this.stage.draw();
  }

  loopWithOneMoreBar() {
    return this.stage.barsAround(...(this.sound.loop ?? [this.sound.position, this.sound.position]));
  }

  setLoop(loop) {
    this.sound.seek(this.sound.position, loop);
    this.stage.draw();
  }

  // After a change of grid, each end goes to the nearest bar line.
  keepLoopOnBars() {
    const { loop } = this.sound;
    if (!loop) return;
    const bars = this.view.bars.map((time) => Math.max(time, 0));
    const nearest = (time) => [indexAt(bars, time)].map((bar) => bar + (bars[bar + 1] - time < time - bars[bar]))[0];
    const first = Math.min(nearest(loop[0]), bars.length - 2);
    const moved = [bars[first], bars[Math.max(nearest(loop[1]), first + 1)]];
    if (moved.join() !== loop.join()) this.setLoop(moved);
  }
}
