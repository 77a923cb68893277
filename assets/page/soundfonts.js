// The SoundFont that plays. The one that is shown as chosen is the one that is heard.
import { button, make } from "./dom.js";
import { choices, filePicker } from "./fields.js";
import { deleted } from "./net.js";
import { soundName } from "./player.js";

export const bringSound = (store, file) => store.bring("sounds", file, ({ name }) => ({ sound: name }));

export class SoundFonts {
  constructor(store) {
    this.store = store;
    this.fonts = choices("SoundFont", "sounds", (sound) => store.set({ sound }), "tiles");
    this.remove = button("Delete this SoundFont", () => this.delete());
    const add = filePicker("Add your own…", "soundfont", ([file]) => bringSound(store, file), { accept: ".sf2,.sf3" });
    const note = make("span", { className: "quiet" }, "An .sf2 or .sf3 file. The take that is shown keeps the choice.");
    this.node = make("div", { className: "stack" }, this.fonts.node, make("div", { className: "tools" }, add, this.remove, note));
  }

  show({ settings }, offers) {
    const chosen = soundName(settings.sound, offers);
    this.fonts.show([{ value: null, text: "Built in" }, ...offers.sounds.map(({ name }) => ({ value: name, text: name }))], chosen);
    this.remove.hidden = !offers.sounds.find(({ name }) => name === chosen)?.isOwn;
  }

  async delete() {
    const { store } = this;
    const { sound } = store.state.settings;
    await store.set({ sound: null });
    await deleted(`sounds/${encodeURIComponent(sound)}`).catch((error) => store.messages.complain(error));
    await store.refresh();
  }
}
