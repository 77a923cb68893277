// The score of the version that is shown. It marks the bar that is playing, and a click on a bar goes there.
import { make, write } from "./dom.js";
import { Unreachable, fetched, wasCancelled } from "./net.js";

const MARGIN = 34; // above a staff, for its chords

export class Score {
  constructor(onBar) {
    this.mark = make("div", { className: "bar-mark", hidden: true });
    this.status = make("p", { className: "status", role: "status" });
    const host = make("div", { onclick: (event) => this.click(event, onBar) });
    this.pages = host.attachShadow({ mode: "open" }); // Verovio's class names are not ours.
    this.node = make("div", { className: "score", id: "score", hidden: true, tabIndex: 0, role: "region", "aria-label": "Score" }, this.status, this.mark, host);
    this.bars = [];
    new ResizeObserver(() => this.place()).observe(host);
  }

  // `version` changes whenever what is at `url` does. Nothing is engraved while the view is closed.
  show(url, version) {
    const wanted = this.node.hidden || !url ? null : JSON.stringify([url, version]);
    if (wanted === this.wanted) return;
    this.loading?.abort();
    Object.assign(this, { wanted, bars: [], loading: new AbortController() });
    this.pages.replaceChildren();
    this.place();
    write(this.status, wanted ? "Engraving…" : "");
    if (wanted) this.load(url, this.loading.signal);
  }

  // Each page is shown as it arrives.
  async load(url, signal) {
    try {
      const reader = (await fetched(url, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", piece; !(piece = await reader.read()).done; ) {
        signal.throwIfAborted();
        const lines = (rest + piece.value).split("\n");
        rest = lines.pop();
        for (const line of lines) this.add(JSON.parse(line));
      }
    } catch (error) {
      if (wasCancelled(error) || signal.aborted) return;
      write(this.status, (error.status ? error : new Unreachable()).message);
      if (!error.status) this.wanted = null; // The next answer from the app tries again.
    }
  }

  // The engraver has escaped the song's own text.
  add(svg) {
    const page = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    const font = [...page.querySelectorAll("style")].find(({ textContent }) => textContent.includes("@font-face"));
    font?.remove();
    if (font) Score.font ??= document.head.appendChild(make("style", {}, font.textContent)); // A shadow root cannot declare one.
    page.style.display = "block";
    this.pages.append(page);
    const hadBar = this.bar < this.bars.length;
    this.bars.push(...page.querySelectorAll(".measure"));
    write(this.status, "");
    if (!hadBar) this.place();
  }

  // Around the bar's staff lines, in the window.
  box(bar) {
    const lines = bar.querySelectorAll(".staff > path");
    const [first, last] = [lines[0], lines[lines.length - 1]].map((line) => line.getBoundingClientRect());
    return { left: first.left, right: first.right, top: first.top, bottom: last.bottom };
  }

  click({ clientX: x, clientY: y }, onBar) {
    const away = this.bars.map((bar) => this.box(bar)).map(({ left, right, top, bottom }) => (x < left || x > right ? Infinity : Math.max(top - y, y - bottom)));
    const nearest = Math.min(...away);
    if (nearest < MARGIN) onBar(away.indexOf(nearest));
  }

  follow(bar) {
    if (bar === this.bar) return;
    this.bar = bar;
    this.place();
  }

  // It scrolls only when the bar is out of sight.
  place() {
    const { node, mark } = this;
    mark.hidden = node.hidden || !this.bars[this.bar];
    if (mark.hidden) return;
    const [{ left, right, top, bottom }, frame] = [this.box(this.bars[this.bar]), node.getBoundingClientRect()];
    const y = top - frame.top - node.clientTop + node.scrollTop;
    Object.assign(mark.style, { left: `${left - frame.left - node.clientLeft}px`, top: `${y - 6}px`, width: `${right - left}px`, height: `${bottom - top + 12}px` });
    if (top < frame.top || Math.min(bottom, top + node.clientHeight - MARGIN) > frame.bottom) node.scrollTop = y - MARGIN;
  }
}
