// Choosing notes on the original's roll: a click turns one on or off, and a drag adds all that it touches.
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
