// The kinds of control. Each has a `node`, and `show` for its value; it keeps no state that matters.
import { button, clamp, make, refill } from "./dom.js";

let groups = 0;

export const row = (label, ...children) => make("div", { className: "field" }, make("span", { className: "label", "aria-hidden": true }, label), ...children);

// One of a few. A choice has a value, a text, and perhaps `about`, which is also its description.
export function choices(label, id, onChoose, className = "segments") {
  const [name, node] = [`group-${(groups += 1)}`, make("div", { id, className, role: "radiogroup", "aria-label": label })];
  const one = ({ value, text, about, isOff = false }) => {
    const radio = make("input", { type: "radio", name, "aria-label": text, disabled: isOff, onchange: () => onChoose(value) });
    if (about) radio.setAttribute("aria-description", about);
    return make("label", { title: about ?? "" }, radio, make("bdi", {}, text), className === "cards" && make("small", {}, about));
  };
  const show = (list, chosen) => {
    refill(node, list, () => list.map(one));
    node.querySelectorAll("input").forEach((radio, index) => (radio.checked = list[index].value === chosen));
  };
  return { node, show };
}

export function dropdown(label, id, onChoose) {
  let values = [];
  const node = make("select", { id, "aria-label": label, onchange: () => onChoose(values[node.selectedIndex]) });
  const show = (list, chosen) => {
    values = list.map(({ value }) => value);
    refill(node, list, () => list.map(({ text }) => make("option", {}, text)));
    node.selectedIndex = Math.max(values.indexOf(chosen), 0);
  };
  return { node, show };
}

// What is being typed or dragged is left alone, unless the value itself changes.
function following(input, onShow = () => {}) {
  return (value) => {
    if (value !== input.shownValue) input.value = (input.shownValue = value) ?? "";
    onShow();
  };
}

export function slider(label, id, { low, high, step }, onChoose, inWords = (value) => value.toFixed(2)) {
  const reading = make("span", { className: "reading", "aria-hidden": true });
  const read = () => {
    reading.textContent = inWords(Number(input.value));
    input.style.setProperty("--filled", `${(100 * (input.value - low)) / (high - low)}%`);
  };
  const input = make("input", { id, type: "range", min: low, max: high, step, "aria-label": label, oninput: read, onchange: () => onChoose((input.shownValue = Number(input.value))) });
  return { node: row(label, input, reading), show: following(input, read) };
}

// Out of range it goes to the nearer end, and empty it is `empty`. With `nudge`, it has − and + buttons.
export function number(label, id, { low, high, step }, onChoose, { empty = null, placeholder = "", nudge = 0 } = {}) {
  const choose = (value) => {
    input.value = (input.shownValue = value === null ? null : clamp(Math.round(value / step) * step, Number(input.min), Number(input.max))) ?? "";
    onChoose(input.shownValue);
  };
  const input = make("input", { id, type: "number", min: low, max: high, step, placeholder, "aria-label": label, onchange: () => choose(input.value === "" ? empty : Number(input.value)) });
  const [less, more] = [["−", "less", -1], ["+", "more", 1]].map(([text, word, sign]) => nudge > 0 && button(text, () => choose(Number(input.value) + sign * nudge), { "aria-label": `${label}: ${word}` }));
  return { node: make("span", { className: "joined number" }, less, input, more), input, show: following(input) };
}

// A button that opens the system's file dialog.
export function filePicker(content, id, onFiles, { accept = "", multiple = false, ...properties } = {}) {
  const onchange = () => {
    if (input.files.length) onFiles([...input.files]);
    input.value = "";
  };
  const input = make("input", { type: "file", hidden: true, accept, multiple, onchange });
  return make("span", { id, className: "picker" }, button(content, () => input.click(), properties), input);
}
