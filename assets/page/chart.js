// The chart as text: to read, copy, download, or paste over.
import { make } from "./dom.js";

const MOST_ROWS = 18;

export class ChartBox {
  constructor(onUse) {
    this.text = make("textarea", { "aria-label": "Chart as text", wrap: "off", autocapitalize: "off", spellcheck: false });
    this.message = make("p", { className: "message", role: "alert" });
    this.link = make("a", { href: "#", onclick: () => this.offerFile() }, "Download chart");
    const use = make("button", { type: "button", className: "primary", onclick: () => onUse(this.text.value) }, "Use this chart");
    const copy = make("button", { type: "button", onclick: () => this.copy() }, "Copy");
    const hint = make("span", { className: "quiet" }, "Edit it, or paste your own: | C | Am7 | Dm7 G7 |");
    this.node = make("div", { className: "chart", hidden: true }, this.text, make("div", { className: "tools" }, use, copy, this.link, hint), this.message);
  }

  // Opening another take leaves what is being typed alone.
  show({ chart, chartName }, wasCorrected) {
    if (wasCorrected || chart !== this.chart || this.node.hidden) this.text.value = chart;
    this.chart = chart;
    this.text.setSelectionRange(0, 0);
    this.text.scrollLeft = 0;
    this.text.rows = Math.min(chart.split("\n").length, MOST_ROWS);
    this.link.download = chartName;
  }

  offerFile() {
    URL.revokeObjectURL(this.link.href);
    this.link.href = URL.createObjectURL(new Blob([this.text.value], { type: "text/plain" }));
  }

  // The clipboard API is missing on plain HTTP, which is how the app is served to others.
  copy() {
    this.text.select();
    this.message.classList.remove("problem");
    this.message.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl-C to copy it.";
  }
}
