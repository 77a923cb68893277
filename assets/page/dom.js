// Builds elements without ever parsing HTML, so that users' text stays text.
export function make(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "role" || name === "style" || name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter((child) => child !== null && child !== false && child !== undefined));
  return node;
}

export function shadowOf(host) {
  const root = host.attachShadow({ mode: "open" });
  root.append(make("link", { rel: "stylesheet", href: new URL("elements.css", import.meta.url) }));
  return root;
}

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

export const failure = (error) => (error instanceof TypeError ? "The app does not answer; start it again and reload this page." : error.message);

export async function fetched(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function posted(url, value) {
  return (await fetched(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(value) })).json();
}
