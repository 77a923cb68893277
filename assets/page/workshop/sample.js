// A short before and after: two rolls, and one Play for whichever is chosen.
import { counted, make, refill, write } from "../dom.js";
import { button, choice, drawn, pair, rest } from "./parts.js";

const SIDES = ["Before", "After"];

// What became of each note of each side. Notes of one pitch pair up, first those in the same place and then those near it.
function changesOf([before, after], sixteenth) {
  const changes = [before.map(() => "removed"), after.map(() => "added")];
  for (const [reach, change] of [[0.2, "kept"], [1.5, "moved"]]) {
    before.forEach(([start, , pitch], index) => {
      const isMatch = (note, other) => changes[1][other] === "added" && note[2] === pitch && Math.abs(note[0] - start) < reach * sixteenth;
      const match = changes[0][index] === "removed" ? after.findIndex(isMatch) : -1;
      if (match >= 0) [changes[0][index], changes[1][match]] = ["kept", change];
    });
  }
  return changes;
}

export class Sample {
  constructor() {
    this.side = 1;
    this.source = 0;
    this.sounds = [];
    this.playButton = button("Play", () => (this.isPlaying ? this.pause() : this.play()), { className: "primary play", "aria-label": "Play the sample" });
    this.sides = choice("Hear", SIDES.map((text, side) => [side, text]), (side) => this.hear(side));
    this.position = make("input", { type: "range", min: 0, max: 100, step: "any", value: 0, "aria-label": "Place in the sample", oninput: () => this.seek(this.position.value / 100) });
    this.directions = make("div");
    this.rolls = SIDES.map((_, side) => make("div", { className: "roll", onclick: (event) => this.point(side, event) }));
    this.about = make("p", { className: "quiet", role: "status" });
    const transport = make("div", { className: "tools" }, this.playButton, this.sides.node, this.position, this.directions);
    this.node = make("div", { className: "sample" }, transport, make("div", { className: "rolls" }, ...this.rolls), this.about);
    this.hear(1);
  }

  get isPlaying() {
    return this.sounds.some((sound) => !sound.paused);
  }

  // `get(source, withSound)` fetches it. A new version of the same subject waits until the old one has stopped playing.
  show(subject, version, genres, get) {
    if (subject === this.subject && (version === this.version || this.isPlaying || this.isWaiting)) return;
    if (subject !== this.subject) {
      this.source = 0;
      for (const roll of this.rolls) roll.replaceChildren();
    }
    Object.assign(this, { subject, version, get });
    refill(this.directions, [subject, genres], () => {
      if (!genres) return [];
      const turn = (source) => {
        this.source = source;
        this.load(this.isPlaying);
      };
      const directions = choice("Direction", [0, 1].map((source) => [source, ...pair([genres[source], genres[1 - source]], "→")]), turn);
      directions.set(0);
      return [directions.node];
    });
    this.load(false);
  }

  close() {
    this.pause();
    this.subject = null;
  }

  async load(plays) {
    this.pause();
    for (const sound of this.sounds.splice(0)) URL.revokeObjectURL(sound.src);
    const request = (this.request = {});
    this.isWaiting = plays;
    this.refresh();
    write(this.about, plays ? "Making the sound…" : "Making the sample…");
    try {
      const view = await this.get(this.source, plays);
      // Held here, so that they last longer than the server keeps them.
      const blobs = await Promise.all((view.sounds ?? []).map(async (url) => (await fetch(url)).blob()));
      if (request !== this.request) return;
      this.seconds = view.seconds;
      this.sounds = blobs.map((blob) => Object.assign(new Audio(URL.createObjectURL(blob)), { onended: () => this.seek(0) }));
      this.draw(view);
      if (!plays) this.seek(0);
      if (this.isWaiting) this.play();
    } catch (error) {
      if (request !== this.request) return;
      for (const roll of this.rolls) roll.replaceChildren();
      write(this.about, error.message);
      if (error.mayPass) this.version = null; // So that it is asked for again once the app is back.
    }
    this.isWaiting = false;
    this.refresh();
  }

  draw({ about, sides, seconds, sixteenth, isEdit, colours, remark }) {
    const pitches = sides.flat().map((note) => note[2]);
    const [low, high] = [Math.min(...pitches) - 2, Math.max(...pitches) + 3];
    const changes = changesOf(sides, sixteenth);
    sides.forEach((notes, side) => {
      const marks = notes.map(([start, end, pitch, part], index) => {
        const paint = isEdit ? { class: changes[side][index] } : { fill: colours[part % colours.length] };
        return drawn("rect", { x: start, y: high - pitch - 1, width: Math.max(end - start - seconds / 600, seconds / 260), height: 1, ...paint });
      });
      const picture = drawn("svg", { viewBox: `0 0 ${seconds} ${high - low}`, preserveAspectRatio: "none", role: "img", "aria-label": `Piano-roll, ${SIDES[side].toLowerCase()}` }, ...marks);
      const tally = (change) => make("span", {}, make("i", { className: change }), `${changes[side].filter((one) => one === change).length} ${change}`);
      const key = make("span", { className: "quiet tools" }, ...(isEdit ? [["removed"], ["added", "moved"]][side].map(tally) : [counted(notes.length, "note")]));
      this.rolls[side].replaceChildren(make("p", {}, make("b", {}, SIDES[side]), key), picture);
    });
    write(this.about, [about, remark].filter(Boolean).join(" "));
  }

  play() {
    if (!this.sounds.length) return this.load(true);
    const sound = this.sounds[this.side];
    sound.currentTime = (this.position.value / 100) * this.seconds;
    sound.play().catch((error) => error.name === "AbortError" || write(this.about, "This browser would not play the sample."));
    this.refresh();
  }

  pause() {
    this.isWaiting = false;
    for (const sound of this.sounds) sound.pause();
    this.refresh();
  }

  hear(side) {
    this.side = side;
    this.sides.set(side);
    this.rolls.forEach((roll, index) => roll.classList.toggle("heard", index === side));
    this.seek(this.position.value / 100);
  }

  point(side, event) {
    const { left, width } = this.rolls[side].getBoundingClientRect();
    this.position.value = (100 * (event.clientX - left)) / width;
    this.hear(side);
  }

  seek(share) {
    const { isPlaying } = this;
    for (const sound of this.sounds) sound.pause();
    this.position.value = 100 * share;
    if (isPlaying) this.play();
    this.refresh();
  }

  refresh() {
    const { isPlaying } = this;
    if (isPlaying) this.position.value = (100 * this.sounds[this.side].currentTime) / this.seconds;
    this.node.style.setProperty("--filled", `${this.position.value}%`);
    write(this.playButton, isPlaying ? "Pause" : "Play");
    this.playButton.ariaLabel = `${this.playButton.textContent} the sample`;
    rest(this.playButton, this.isWaiting);
    cancelAnimationFrame(this.nextFrame);
    if (isPlaying) this.nextFrame = requestAnimationFrame(() => this.refresh());
  }
}
