// The files of the take that is shown, and of the project.
import { button, make, refill } from "./dom.js";
import { icon } from "./icons.js";
import { asked, deleted, fetched, posted, saveAs } from "./net.js";
import { pairUrl, soundUrl } from "./player.js";

const MADE = [
  ["WAV", "after", "wav"],
  ["FLAC", "after", "flac"],
  ["MP3", "after", "mp3"],
  ["PNG", "after", "png"],
  ["SVG", "after", "svg"],
];
const WRITTEN = [
  ["Score PDF", "after", "pdf"],
  ["MusicXML", "after", "musicxml"],
  ["Parts", "after", "parts.zip"],
];
const LEAD_SHEETS = ["C", "Bb", "Eb"].map((key) => [`In ${key.replace("b", "♭")}`, "after", `lead-sheet-${key}.pdf`]);

// A browser tells nobody when a link's download fails, so the app is asked first.
export async function download(url, messages) {
  try {
    await fetched(url, { method: "HEAD" });
    saveAs(url);
  } catch (error) {
    messages.complain(error.message ? error : new Error("That is no longer kept; reload the page."));
  }
}

// Watches slow work that the app has begun. Resolves to its address, or to null if it was cancelled.
export async function finished(begun, { signal, report }) {
  const url = `downloads/${(await begun).token}`;
  while (!signal.aborted) {
    const { progress, isDone } = await asked(url);
    if (isDone && !signal.aborted) return url;
    report(progress || null);
  }
  await deleted(url);
  return null;
}

export class Downloads {
  constructor(store) {
    this.store = store;
    this.midi = button([icon("down"), "MIDI"], () => download(`${pairUrl(store.state)}/after.mid`, store.messages), { title: "Download the take that is shown" });
    this.list = make("div", { className: "menu" });
    this.menu = make("details", {}, make("summary", { "aria-label": "More downloads", title: "Audio, scores, pictures and the project" }, "More"), this.list);
    this.node = make("div", { className: "joined downloads", id: "downloads" }, this.midi, this.menu);
    document.addEventListener("click", (event) => event.composedPath().includes(this.menu) || (this.menu.open = false));
    this.menu.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
    this.menu.addEventListener("focusout", ({ relatedTarget }) => relatedTarget && !this.menu.contains(relatedTarget) && (this.menu.open = false));
  }

  close() {
    this.menu.open = false;
    this.menu.firstChild.focus({ preventScroll: true });
  }

  show({ shown, compared, faders }) {
    const item = (text, action) => button(text, () => (this.close(), action()));
    const made = ([text, side, kind]) => item(text, () => this.make(side, kind));
    const group = (title, ...items) => make("div", { role: "group", "aria-label": title }, make("h3", {}, title), make("div", { className: "tools" }, ...items));
    refill(this.list, [shown, compared, faders.length > 0], () => [
      group(`Audio${shown ? ` of take ${shown}` : ""}${faders.length ? ", in your mix" : ""}`, ...MADE.slice(0, 3).map(made)),
      group("MIDI and audio for each player", made(["Stems", "after", "stems.zip"])),
      shown && group("To compare, equally loud", made([`${compared ? `Take ${compared}` : "Original"} as WAV`, "before", "wav"])),
      group("For players", ...WRITTEN.map(made)),
      group("Lead sheet", ...LEAD_SHEETS.map(made)),
      group("Picture", ...MADE.slice(3).map(made)),
      group("Song, corrections and all takes", item("Project", () => download(`projects/${this.store.state.id}/file`, this.store.messages))),
    ]);
  }

  // It goes on whichever take or song is chosen meanwhile.
  async make(side, kind) {
    const { messages, offers, link } = this.store;
    const number = side === "after" ? link.saved.shown : link.saved.compared;
    try {
      await messages.during(`${kind.split(".").pop().toUpperCase()} of ${number ? `take ${number}` : "the original"}`, async (progress) => {
        const url = await finished(posted(`${soundUrl(link.saved, offers)}/downloads`, { side, kind }), progress);
        if (url) saveAs(`${url}/file`);
      });
    } catch (error) {
      messages.complain(error);
    }
  }
}
