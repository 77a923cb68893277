// Choosing notes on the original's roll: a click turns one on or off, and a drag adds all that it touches.
import { indexAt } from "./dom.js";
import { notesIn } from "./roll.js";

const DRAG_PIXELS = 4;
const REACH_PIXELS = 5;

export function selectNotes(down, stage) {
  const canvas = down.target;
  const point = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const [x, y] = point(down);
  const within = (box) => notesIn(canvas, stage.view, stage, box);
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    const [toX, toY] = point(move);
    if (!stage.band && Math.hypot(toX - x, toY - y) < DRAG_PIXELS) return;
    stage.band = [Math.min(x, toX), Math.min(y, toY), Math.abs(toX - x), Math.abs(toY - y)];
    stage.draw();
  };
  canvas.onpointerup = canvas.onpointercancel = (up) => {
    const { selection, band } = stage;
    if (up.type === "pointerup" && selection) {
      // Notes that double each other lie on one spot, and go together.
      const reached = (reach) => within([x - reach, y - reach, 2 * reach, 2 * reach]);
      const notes = band ? within(band) : (Array.from({ length: REACH_PIXELS + 1 }, (_, reach) => reached(reach)).find((found) => found.length) ?? []);
      const wereOn = !band && notes.every((note) => selection.has(note));
      for (const note of notes) selection[wereOn ? "delete" : "add"](note);
    }
    stage.band = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    stage.onSelection();
  };
}

// By keyboard: a cursor goes from note to note, starting at the playhead.
export function moveCursor(stage, step) {
  const [side] = stage.view.sides;
  const notes = [...side.start.keys()].filter((note) => !side.drums[side.part[note]]).sort((one, other) => side.start[one] - side.start[other] || side.pitch[other] - side.pitch[one]);
  const place = stage.cursor === null ? indexAt(notes.map((note) => side.start[note]), stage.sound.position - 1) : notes.indexOf(stage.cursor) + step;
  stage.cursor = notes[place] ?? stage.cursor;
  const time = side.start[stage.cursor];
  if (time < stage.start || time > stage.start + stage.span) stage.look(time - stage.span / 4);
  stage.onSelection();
}

export function toggleCursor(stage) {
  if (stage.cursor !== null && !stage.selection.delete(stage.cursor)) stage.selection.add(stage.cursor);
  stage.onSelection();
}
