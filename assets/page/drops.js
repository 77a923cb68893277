// Files dropped anywhere on the page, while the tab is showing.
import { make } from "./dom.js";
import { droppedFiles } from "./workshop/files.js";

const LINGER_MS = 700; // A drag that leaves the window does not always say so.

// Of a folder, only its songs.
async function songsOf(event, suffixes) {
  const isWanted = ({ name }) => !name.includes("/") || suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
  const place = ({ name }) => (name.includes("/") ? name : "");
  const found = (await droppedFiles(event)).filter(isWanted);
  return found.sort((one, other) => place(one).localeCompare(place(other), "en", { numeric: true })).map(({ file }) => file);
}

// `onDrop` gets the files, or a promise of them, and what the control under the pointer takes, if it says.
export function dropVeil(isShowing, suffixes, onDrop) {
  const words = make("b");
  const veil = make("div", { className: "veil", hidden: true }, words);
  const isWanted = (event) => isShowing() && event.dataTransfer?.types.includes("Files");
  const taker = (event) => event.composedPath().find((node) => node.dataset?.takes)?.dataset.takes;
  let timer;
  const over = (event) => {
    if (!isWanted(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = "copy";
    words.textContent = taker(event) ? "Drop to take its style" : "Drop to open";
    veil.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => (veil.hidden = true), LINGER_MS);
  };
  document.addEventListener("dragenter", over);
  document.addEventListener("dragover", over);
  document.addEventListener("drop", (event) => {
    if (!isWanted(event)) return;
    event.preventDefault();
    veil.hidden = true;
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    onDrop(hasFolder ? songsOf(event, suffixes) : [...event.dataTransfer.files], taker(event));
  });
  return veil;
}
