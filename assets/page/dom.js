// Builds elements without ever parsing HTML, so that users' text stays text.
export function make(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "role" || name === "style" || name.includes("-")) node.setAttribute(name, value);
    else if (name.startsWith("on")) node[name] = (event) => void value(event); // Returning false would cancel the event.
    else node[name] = value;
  }
  node.append(...children.filter((child) => child !== null && child !== false && child !== undefined));
  return node;
}

export const button = (content, onclick, properties = {}) => make("button", { type: "button", onclick, ...properties }, ...[content].flat());

// Replaces a node's children when what they show has changed. The focus stays on the control of the same name.
export function refill(node, shown, build) {
  const text = JSON.stringify(shown);
  if (text === node.shown) return;
  node.shown = text;
  const name = (control) => control?.dataset.key ?? control?.getAttribute("aria-label");
  const focused = name(node.querySelector(":focus"));
  node.replaceChildren(...[build()].flat().filter(Boolean));
  if (focused) [...node.querySelectorAll("button, input, select, a")].find((control) => name(control) === focused)?.focus({ preventScroll: true });
}

export const write = (node, text) => node.textContent !== text && (node.textContent = text);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const titled = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// The index of the last entry of an ascending list that is at most `value`, or 0.
export function indexAt(ascending, value) {
  let [low, high] = [0, ascending.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (ascending[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
