// Files from a drop or a chooser, each with its path inside what was given, and their upload.
import { make } from "../dom.js";
import { button } from "./parts.js";

async function under(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    for (const inner of some) for (const one of await under(inner)) found.push(one);
  }
}

// A drop's items last only until its handler first waits.
export async function droppedFiles({ dataTransfer }) {
  const items = [...dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(items.map(([entry, file]) => (entry?.isDirectory ? under(entry) : [{ name: file.name, file }])))).flat();
}

export function chooser(text, onfiles, input = {}, properties = {}) {
  const files = make("input", { type: "file", multiple: true, hidden: true, ...input });
  files.onchange = () => {
    onfiles([...files.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
    files.value = "";
  };
  return make("span", {}, button(text, () => files.click(), properties), files);
}

// Returns where the server has put each.
export async function upload(files, signal) {
  const body = new FormData();
  for (const file of files) body.append("files", file, "upload");
  const response = await fetch("gradio_api/upload", { method: "POST", body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The upload broke off: a file cannot be read, or the app does not answer.");
  });
  if (!response.ok) throw new Error(response.status === 413 ? "That file is too large to upload." : "The app refused the upload; reload the page.");
  return response.json();
}
