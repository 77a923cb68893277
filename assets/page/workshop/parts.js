// Small pieces that both tabs are built from.
import { make } from "../dom.js";

export const amount = (count, unit) => `${count.toLocaleString("en")} ${unit}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const randomKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
export const badge = (text, kind = "") => make("span", { className: `badge ${kind}` }, text);
export const pair = ([first, second], sign = "↔") => [make("bdi", {}, first), ` ${sign} `, make("bdi", {}, second)];

// Only on a change, or a screen reader would repeat it and a selection would be lost.
export function write(node, text) {
  if (node.textContent !== (text ?? "")) node.textContent = text ?? "";
}

// A button that rests stays focusable, which a disabled one does not.
export function button(text, action, properties = {}) {
  const node = make("button", { type: "button", ...properties }, text);
  node.onclick = (event) => node.getAttribute("aria-disabled") !== "true" && action(event);
  return node;
}

export const rest = (node, rests) => node.setAttribute("aria-disabled", Boolean(rests));

// Radio buttons, drawn as one strip.
export function choice(label, options, onchange) {
  const name = randomKey();
  const inputs = options.map(([value]) => make("input", { type: "radio", name, value, onchange: () => onchange(value) }));
  const node = make("div", { className: "choice", role: "radiogroup", "aria-label": label }, ...options.map(([, ...text], index) => make("label", {}, inputs[index], make("span", {}, ...text))));
  return { node, set: (value) => inputs.forEach((input, index) => (input.checked = options[index][0] === value)) };
}

export function facts(rows) {
  return make("dl", { className: "facts" }, ...rows.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
}

export function drawn(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Rebuilds a node only when what it shows has changed, and gives the focus back to the control with the same `data-key`.
export function redraw(node, value, build) {
  const shown = JSON.stringify(value);
  if (node.shown === shown) return;
  const focused = node.getRootNode().activeElement;
  const key = node.contains(focused) && focused.dataset.key;
  node.shown = shown;
  node.replaceChildren(...build(value).filter(Boolean));
  if (key) [...node.querySelectorAll("[data-key]")].find((control) => control.dataset.key === key)?.focus({ preventScroll: true });
}
