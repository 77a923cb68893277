// The SoundFont that plays. The one that is shown as chosen is the one that is heard.
import { button, make, write } from "./dom.js";
import { finished } from "./downloads.js";
import { choices, filePicker } from "./fields.js";
import { deleted, posted } from "./net.js";
import { soundName } from "./player.js";

export const bringSound = (store, file) => store.bring("sounds", file, ({ name }) => ({ sound: name }));

export class SoundFonts {
  constructor(store) {
    this.store = store;
    this.fonts = choices("SoundFont", "sounds", (sound) => store.set({ sound }), "tiles");
    this.remove = button("Delete this SoundFont", () => this.delete());
    const add = filePicker("Add your own…", "soundfont", ([file]) => bringSound(store, file), { accept: ".sf2,.sf3" });
    const note = make("span", { className: "quiet" }, "An .sf2 or .sf3 file. The take that is shown keeps the choice.");
    this.get = button("", () => this.download(), { className: "primary", title: "A far better set of instruments, under the MIT licence" });
    this.node = make("div", { className: "stack" }, this.fonts.node, make("div", { className: "tools" }, this.get, add, this.remove, note));
  }

  show({ settings }, offers) {
    const chosen = soundName(settings.sound, offers);
    this.fonts.show([{ value: null, text: offers.defaultSound }, ...offers.sounds.map(({ name }) => ({ value: name, text: name }))], chosen);
    this.remove.hidden = !offers.sounds.find(({ name }) => name === chosen)?.isOwn;
    this.get.hidden = !offers.soundToGetBytes;
    write(this.get, `Get MuseScore General (${Math.round(offers.soundToGetBytes / 1e6)} MB)`);
  }

  async download() {
    const { store } = this;
    this.get.disabled = true;
    try {
      await store.messages.during("Downloading MuseScore General", (progress) => finished(posted("sounds/default", {}), progress));
      await store.lookAround();
    } catch (error) {
      store.messages.complain(error);
    }
    this.get.disabled = false;
  }

  async delete() {
    const { store } = this;
    const { sound } = store.state.settings;
    await store.set({ sound: null });
    await deleted(`sounds/${encodeURIComponent(sound)}`).catch((error) => store.messages.complain(error));
    await store.refresh();
  }
}
