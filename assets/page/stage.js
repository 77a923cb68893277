// The rolls side by side, with one zoom, one scroll position and one playhead.
import { clamp, indexAt, make, percent } from "./dom.js";
import { icon } from "./icons.js";
import { Lane, symbolWidth } from "./lane.js";
import { KEYS_WIDTH, drawRoll, extent } from "./roll.js";
import { selectNotes } from "./selection.js";

const SHORTEST_SPAN = 1500;
const [BARS_AT_FIRST, FEWEST_BARS_AT_FIRST] = [16, 2];
const READABLE_SHARE = 0.9;
const STACKED_WIDTH = 32;
const DRAG_PIXELS = 6;

export const sideTitle = ({ sides }, index) => (sides[0].take ? `Take ${sides[index].take}` : sides.length > 1 ? ["Before", "After"][index] : "Original");

export class Stage {
  constructor(sound, onChange) {
    Object.assign(this, { sound, onChange, start: 0, span: 1, difference: false, panels: [], cursor: null });
    this.rolls = make("div", { className: "rolls", tabIndex: 0, role: "application", "aria-label": "Piano-rolls. Space plays, F flips between the two." });
    this.scroller = make("input", { type: "range", className: "scroller", step: "any", "aria-label": "Scroll", oninput: () => this.look(Number(this.scroller.value)) });
    this.rolls.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(this.rolls);
    new MutationObserver(() => this.draw()).observe(document.body, { attributeFilter: ["class"] }); // The theme changed.
  }

  show(view, isNewSong) {
    Object.assign(this, { view, pitches: extent(view) });
    this.panels = view.sides.map((side, index) => this.panel(side, index));
    this.rolls.replaceChildren(...this.panels.map(({ figure }) => figure));
    this.isZoomed &&= !isNewSong;
    this.look(isNewSong ? this.sound.position : this.start, this.isZoomed ? this.span : this.readableSpan());
    this.movePlayhead(this.sound.playing);
  }

  // Until the user zooms: as many bars as leave most chord symbols room.
  readableSpan() {
    const { bars, duration, sides } = this.view;
    const width = this.panels[0].lane.node.clientWidth;
    const spans = sides.flatMap(({ sheet }) => sheet.chords.map(({ start, end, symbol }) => (width * (end - start)) / Math.min(symbolWidth(symbol), STACKED_WIDTH)));
    const readable = (width && spans.sort((one, other) => other - one)[Math.floor(READABLE_SHARE * spans.length)]) || Infinity;
    const most = bars[BARS_AT_FIRST + 2] ? bars[BARS_AT_FIRST] : duration;
    return clamp(readable, Math.min(bars[FEWEST_BARS_AT_FIRST] ?? most, most), most);
  }

  clear() {
    Object.assign(this, { view: null, panels: [], chord: null, selection: null, cursor: null });
    this.rolls.replaceChildren();
  }

  setSheet(side, sheet) {
    this.view.sides[side].sheet = sheet;
    this.draw();
  }

  panel(side, index) {
    const title = sideTitle(this.view, index);
    const likeliest = Math.max(...Object.values(side.heard));
    const shares = Object.entries(side.heard).map(([genre, share]) => make(share === likeliest ? "b" : "span", {}, `${genre} ${percent(share)}`));
    const verdict = make("span", { className: "verdict", title: "What the genre classifier hears" }, shares.length > 0 && make("span", { className: "lead-in" }, "heard as"), ...shares);
    const lane = new Lane((chord) => (side.take === null ? this.onChord(chord) : this.goTo(chord.start, index)));
    const tempo = this.view.speeds.some((speed) => speed !== 1) && make("span", { className: "quiet key bpm" }, `${side.bpm} bpm`);
    const caption = make("figcaption", {}, icon("speaker"), make("h2", {}, title), lane.key, tempo, verdict);
    const canvas = make("canvas", { role: "img", "aria-label": `${title}: ${side.start.length} notes`, onpointerdown: (event) => this.press(event, index) });
    const playhead = make("div", { className: "playhead" });
    return { canvas, playhead, lane, figure: make("figure", {}, caption, make("div", { className: "sheet" }, lane.node, lane.now, canvas, playhead)) };
  }

  look(start, span = this.span) {
    const { duration } = this.view;
    this.span = clamp(span, Math.min(SHORTEST_SPAN, duration), duration);
    this.start = clamp(start, 0, duration - this.span);
    this.scroller.style.setProperty("--seen", `${(100 * this.span) / duration}%`);
    Object.assign(this.scroller, { max: duration - this.span, value: this.start, disabled: this.span >= duration });
    this.draw();
  }

  zoom(factor, around = clamp(this.sound.position, this.start, this.start + this.span)) {
    this.isZoomed = true;
    const span = clamp(this.span / factor, SHORTEST_SPAN, this.view.duration);
    this.look(around - ((around - this.start) * span) / this.span, span);
  }

  draw() {
    if (this.drawPending || !this.view) return;
    this.drawPending = requestAnimationFrame(() => {
      this.drawPending = null;
      if (!this.view) return;
      const state = { ...this, loop: this.dragged ?? this.sound.loop };
      this.panels.forEach(({ canvas, lane }, index) => {
        drawRoll(canvas, this.view, index, state);
        lane.draw(this.view.sides[index].sheet, this.start, this.span, index ? null : this.chord);
        canvas.classList.toggle("selecting", index === 0 && Boolean(this.selection));
      });
      this.movePlayhead();
    });
  }

  // When the playhead leaves the page, the page turns; the notes are not redrawn in between.
  movePlayhead(follow = false) {
    const share = (this.sound.position - this.start) / this.span;
    const visible = share >= 0 && share <= 1;
    if (!visible && (follow || (this.sound.playing && this.playheadWasVisible && this.start === this.lastStart))) {
      this.look(this.sound.position - this.span * 0.02);
    }
    [this.playheadWasVisible, this.lastStart] = [visible, this.start];
    this.panels.forEach(({ canvas, playhead, lane, figure }, index) => {
      lane.follow(this.sound.position);
      playhead.toggleAttribute("hidden", !visible);
      playhead.style.transform = `translateX(${Math.round(KEYS_WIDTH + share * (canvas.clientWidth - KEYS_WIDTH))}px)`;
      figure.classList.toggle("heard", index === this.sound.side && this.panels.length > 1);
    });
  }

  timeAt(event, canvas) {
    const box = canvas.getBoundingClientRect();
    return clamp(this.start + ((event.clientX - box.left - KEYS_WIDTH) / (box.width - KEYS_WIDTH)) * this.span, 0, this.view.duration);
  }

  barsAround(from, to) {
    const bar = (time) => Math.min(indexAt(this.view.bars, time), this.view.bars.length - 2);
    return [Math.max(this.view.bars[bar(Math.min(from, to))], 0), this.view.bars[bar(Math.max(from, to)) + 1]];
  }

  // A flip never ends the loop. A click outside it, in the roll that is heard, does.
  goTo(time, side) {
    const { loop } = this.sound;
    const isInside = loop && time >= loop[0] && time < loop[1];
    if (isInside || !loop || side === this.sound.side) this.sound.seek(Math.max(time, 0), isInside ? loop : null);
    this.sound.hear(side);
    this.draw();
    this.onChange();
  }

  press(down, side) {
    if (this.selection && side === 0) return selectNotes(down, this);
    const canvas = down.target;
    const from = this.timeAt(down, canvas);
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => {
      if (!this.dragged && Math.abs(move.clientX - down.clientX) < DRAG_PIXELS) return;
      this.dragged = this.barsAround(from, this.timeAt(move, canvas));
      this.draw();
    };
    canvas.onpointerup = canvas.onpointercancel = (up) => {
      if (up.type === "pointerup" && this.view) {
        if (this.dragged) this.sound.seek(this.dragged[0], this.dragged);
        else this.goTo(from, side);
        this.sound.hear(side);
      }
      this.dragged = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      this.draw();
      this.onChange();
    };
  }

  wheel(event) {
    const canvas = event.target.closest("canvas");
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (!canvas || !(event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))) return;
    event.preventDefault();
    if (event.ctrlKey) this.zoom(Math.exp(-event.deltaY / 200), this.timeAt(event, canvas));
    else this.look(this.start + (sideways / canvas.clientWidth) * this.span);
  }
}
