// Small pieces that both tabs are built from.
import { button as plainButton, make } from "../dom.js";

export const randomKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
export const badge = (text, kind = "") => make("span", { className: `badge ${kind}` }, text);
export const pair = ([first, second], sign = "↔") => [make("bdi", {}, first), ` ${sign} `, make("bdi", {}, second)];

// A button that rests stays focusable, which a disabled one does not.
export const button = (content, action, properties) => plainButton(content, (event) => event.currentTarget.getAttribute("aria-disabled") !== "true" && action(event), properties);
export const rest = (node, rests) => node.setAttribute("aria-disabled", Boolean(rests));

// Radio buttons, drawn as one strip.
export function choice(label, options, onchange) {
  const name = randomKey();
  const inputs = options.map(([value]) => make("input", { type: "radio", name, value, onchange: () => onchange(value) }));
  const node = make("div", { className: "segments", role: "radiogroup", "aria-label": label }, ...options.map(([, ...text], index) => make("label", {}, inputs[index], make("span", {}, ...text))));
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
