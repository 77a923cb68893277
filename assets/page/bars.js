// Which bars are transferred, and where the bars are.
import { make } from "./dom.js";
import { choices, number, row } from "./fields.js";

const TEMPOS = [{ value: 0.5, text: "Half" }, { value: 1, text: "As found" }, { value: 2, text: "Double" }];

export class Bars {
  constructor(store) {
    const range = { low: 1, high: 1, step: 1 };
    const setBars = (first, last) => store.set({ bars: first > 1 || last !== null ? [first, last] : null });
    const now = () => store.state.settings.bars ?? [1, null];
    this.first = number("First bar", "first-bar", range, (first) => setBars(first, now()[1] < first ? null : now()[1]), { empty: 1 });
    this.last = number("Last bar", "last-bar", range, (last) => setBars(Math.min(now()[0], last ?? Infinity), last), { placeholder: "end" });
    this.shift = number("Shift downbeat", "shift", store.offers.ranges.downbeat_shift, (shift) => store.set({ downbeat_shift: shift }), { empty: 0, nudge: 1 });
    this.tempo = choices("Grid tempo", "grid-tempo", (factor) => store.set({ tempo_factor: factor }));
    const words = (text) => make("span", { className: "quiet" }, text);
    const rows = [
      row("Only bars", this.first.node, words("to"), this.last.node, words("The rest stays as it is.")),
      row("Shift downbeat", this.shift.node, words("beats later")),
      row("Grid tempo", this.tempo.node),
    ];
    this.node = make("div", { className: "stack bars" }, ...rows);
  }

  show({ settings, song }) {
    const [first, last] = settings.bars ?? [1, null];
    this.first.input.max = this.last.input.max = song.bars;
    this.first.show(first);
    this.last.show(last);
    this.shift.show(settings.downbeat_shift);
    this.tempo.show(TEMPOS, settings.tempo_factor);
  }
}
