// The chart as text: to read, copy, download, or paste over.
import { button, make } from "./dom.js";
import { icon } from "./icons.js";
import { saveText } from "./net.js";

export class ChartBox {
  constructor(onUse) {
    this.text = make("textarea", { "aria-label": "Chart as text", wrap: "off", autocapitalize: "off", spellcheck: false });
    this.message = make("p", { className: "message", role: "alert" });
    const use = button("Use this chart", () => onUse(this.text.value), { className: "primary" });
    const tools = make("div", { className: "tools" }, use, button("Copy", () => this.copy()), button("Download chart", () => saveText(this.text.value, this.name)));
    const hint = make("p", { className: "quiet" }, "Edit it, or paste your own: | C | Am7 | Dm7 G7 |");
    const close = button(icon("cross"), () => this.node.close(), { className: "bare close", "aria-label": "Close" });
    this.node = make("dialog", { "aria-label": "Chart", id: "chart" }, make("div", { className: "stack chart" }, make("h2", {}, "Chart"), hint, this.text, tools, this.message), close);
  }

  open(editor) {
    this.show(editor);
    this.message.textContent = "";
    this.node.showModal();
  }

  show({ chart, chartName }) {
    [this.text.value, this.name] = [chart, chartName];
    this.text.setSelectionRange(0, 0);
    this.text.scrollLeft = 0;
  }

  // The clipboard API is missing on plain HTTP, which is how the app is served to others.
  copy() {
    this.text.select();
    this.message.classList.remove("problem");
    this.message.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl-C to copy it.";
  }
}
