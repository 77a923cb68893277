// The section labels and chord symbols above one roll.
import { indexAt, make } from "./dom.js";

const PADDING = 4;
const NARROWEST_CELL = 3;
const SIZES = [13, 10];
const ruler = document.createElement("canvas").getContext("2d");

// In pixels. The lane's font is set in the style sheet too.
export function symbolWidth(symbol, size = SIZES[0]) {
  ruler.font = `600 ${size}px system-ui, sans-serif`;
  return ruler.measureText(symbol).width + PADDING;
}

// The whole symbol: as it is, smaller, or on two lines. Failing that its root, shown faintly, or nothing.
function fitted(symbol, room) {
  const size = SIZES.find((one) => symbolWidth(symbol, one) <= room);
  if (size) return { text: symbol, size };
  const fits = (text) => text.split("\n").every((line) => symbolWidth(line, SIZES[1]) <= room);
  const root = symbol.match(/^[A-G][♭♯]?(m(?!aj))?/)?.[0] ?? symbol;
  const stacked = [symbol.replace(/\/(?=[A-G])/, "\n/"), symbol.replace(/(?<=\d)(?=sus|alt|[♭♯(])/, "\n"), `${root}\n${symbol.slice(root.length)}`].find(fits);
  return { text: stacked ?? [`${root}…`, root].find(fits) ?? "", size: SIZES[1], isCut: !stacked };
}

export class Lane {
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.node = make("div", { className: "lane" });
    this.key = make("span", { className: "quiet key" });
    this.now = make("b", { className: "now", title: "The chord at the playhead" });
    this.cells = new Map();
  }

  draw(sheet, start, span, chosen) {
    const width = this.node.clientWidth;
    // A chord that is replaced between a press and its release would lose the click.
    const shown = JSON.stringify([sheet.key, sheet.chords, sheet.sections, start, span, width, chosen?.start]);
    if (shown === this.shown) return;
    this.shown = shown;
    const focused = [...this.cells].find(([, cell]) => cell.matches(":focus"))?.[0];
    const place = (item) => {
      const [left, right] = [item.start, item.end].map((time) => Math.max(0, Math.min(((time - start) / span) * width, width)));
      return { room: right - left, style: `left: ${left}px; width: ${right - left}px;` };
    };
    if (sheet !== this.sheet) this.starts = sheet.chords.map((chord) => chord.start);
    this.sheet = sheet;
    this.isInView = (chord) => chord && place(chord).room > 0;
    this.key.textContent = sheet.key;
    this.cells = new Map();
    for (let index = indexAt(this.starts, start); this.starts[index] < start + span; index += 1) {
      const chord = sheet.chords[index];
      const { room, style } = place(chord);
      if (room < NARROWEST_CELL) continue;
      const { text, size, isCut } = fitted(chord.symbol, room);
      const looks = { type: "button", className: isCut ? "chord cut" : "chord", title: chord.symbol, "aria-label": chord.symbol, style: `${style} font-size: ${size}px` };
      this.cells.set(index, make("button", { ...looks, "aria-pressed": chord.start === chosen?.start, onclick: () => this.onChoose(chord) }, text));
    }
    const parts = sheet.sections.map((section) => [section, place(section)]).filter(([, { room }]) => room >= NARROWEST_CELL);
    const labels = parts.map(([section, { room, style }]) => {
      const title = section.style ? `${section.label} · ${section.style}` : section.label;
      return make("span", { className: "part", title, style }, [title, section.label].find((text) => symbolWidth(text, 11) <= room) ?? "");
    });
    this.node.replaceChildren(...labels, ...this.cells.values());
    this.cells.get(focused)?.focus({ preventScroll: true });
    this.current = undefined;
  }

  follow(position) {
    if (!this.sheet) return;
    const found = indexAt(this.starts, position);
    const index = position < this.sheet.chords[found]?.end ? found : null;
    if (index === this.current) return;
    this.cells.get(this.current)?.removeAttribute("aria-current");
    this.cells.get(index)?.setAttribute("aria-current", "true");
    // Zoomed out, the chord at the playhead is spelled out in the corner.
    const cell = this.cells.get(index);
    const isShown = cell ? !cell.matches(".cut") : !this.isInView(this.sheet.chords[index]);
    this.now.textContent = isShown ? "" : this.sheet.chords[index].symbol;
    this.current = index;
  }
}
