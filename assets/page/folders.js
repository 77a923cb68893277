// Gradio's file boxes take dropped files only. This opens a dropped folder and hands them its files.
async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return files;
    for (const inner of some) files.push(...(await filesUnder(inner)));
  }
}

async function openFolders(event) {
  const input = event.target.closest?.("#songs, [id^=genre-]")?.querySelector("input[type=file]");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!input || !entries.some((entry) => entry.isDirectory)) return;
  event.preventDefault();
  event.stopPropagation();
  const chosen = new DataTransfer();
  for (const entry of entries) (await filesUnder(entry)).forEach((file) => chosen.items.add(file));
  input.files = chosen.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

document.addEventListener("drop", openFolders, { capture: true });
