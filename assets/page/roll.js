// Draws one piano-roll: bar ruler, keyboard, notes, a drum lane and the verdict strip.
import { clamp, indexAt, percent } from "./dom.js";

export const KEYS_WIDTH = 34;
const [RULER, DRUM_LANE, STRIP] = [20, 22, 17];
const BLACK_KEYS = new Set([1, 3, 6, 8, 10]);
const [KEPT, ADDED, REMOVED, MOVED] = [0, 1, 2, 3];
const CHANGE_COLOURS = ["#8b93a3", "#12a06b", "#e04f4f", "#e09a1a"];
const SELECTION_COLOUR = "#ff2d78";
const [SOURCE_COLOUR, TARGET_COLOUR] = ["#d9822b", "#6366f1"];

// The pitches that both rolls show, and whether they need a drum lane.
export function extent(view) {
  let [low, high, drums] = [127, 0, false];
  for (const side of view.sides) {
    side.pitch.forEach((pitch, note) => {
      if (side.drums[side.part[note]]) drums = true;
      else [low, high] = [Math.min(low, pitch), Math.max(high, pitch)];
    });
  }
  if (low > high) [low, high] = [60, 60];
  const margin = Math.max(2, Math.ceil((30 - (high - low)) / 2));
  return { low: low - margin, high: high + margin, drums };
}

// Where things are on the canvas.
function frameOf(canvas, view, { start, span, pitches }) {
  const [width, height, pen] = [canvas.clientWidth, canvas.clientHeight, canvas.getContext("2d")];
  const stripTop = height - (view.sides.some((side) => side.phrases) ? 2 * STRIP + 2 : 0);
  const floor = stripTop - (pitches.drums ? DRUM_LANE : 0) - 2;
  const row = (floor - RULER) / (pitches.high - pitches.low + 1);
  return {
    pen, view, width, height, floor, stripTop, row, pitches, start,
    end: start + span,
    ink: getComputedStyle(canvas).color,
    x: (time) => KEYS_WIDTH + ((time - start) / span) * (width - KEYS_WIDTH),
    y: (pitch) => floor - (pitch - pitches.low + 1) * row,
  };
}

// The original's pitched notes that a box of pixels touches.
export function notesIn(canvas, view, state, [left, top, width, height]) {
  const { x, y, row } = frameOf(canvas, view, state);
  const [side] = view.sides;
  return [...side.start.keys()].filter((note) => {
    const isAcross = x(side.start[note]) <= left + width && Math.max(x(side.end[note]), x(side.start[note]) + 1.5) >= Math.max(left, KEYS_WIDTH);
    return isAcross && !side.drums[side.part[note]] && y(side.pitch[note]) <= top + height && y(side.pitch[note]) + row > top;
  });
}

export function drawRoll(canvas, view, sideIndex, state) {
  const [frame, scale, { loop, difference }] = [frameOf(canvas, view, state), window.devicePixelRatio, state];
  const { pen, width, height } = frame;
  if (!width || !height) return;
  [canvas.width, canvas.height] = [width * scale, height * scale];
  pen.scale(scale, scale);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.save();
  pen.rect(KEYS_WIDTH, 0, width, height);
  pen.clip();
  drawGrid(frame, loop);
  pen.globalAlpha = sideIndex === 0 && state.selection?.size ? 0.45 : 1;
  drawNotes(frame, view.sides[sideIndex], difference);
  if (!difference) drawOver(frame, view.sides[sideIndex], view.sides[sideIndex].sheet.tune, frame.ink, 0.5);
  pen.globalAlpha = 1;
  if (sideIndex === 0 && state.selection) drawSelection(frame, state);
  if (view.sides[sideIndex].phrases) drawStrips(frame, view.sides[sideIndex]);
  pen.restore();
  drawKeyboard(frame);
}

function fill(pen, colour, alpha, ...box) {
  [pen.fillStyle, pen.globalAlpha] = [colour, alpha];
  pen.fillRect(...box);
  pen.globalAlpha = 1;
}

function drawGrid({ pen, view, width, floor, stripTop, row, pitches, start, end, ink, x, y }, loop) {
  for (let pitch = pitches.low; pitch <= pitches.high; pitch += 1) {
    if (BLACK_KEYS.has(pitch % 12)) fill(pen, ink, 0.04, 0, y(pitch), width, row);
  }
  fill(pen, ink, 0.06, 0, 0, width, RULER);
  fill(pen, ink, 0.15, 0, floor, width, 1);
  const [first, last] = [indexAt(view.bars, start), indexAt(view.bars, end)];
  const barWidth = (width - KEYS_WIDTH) / (last - first + 1);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(30 / barWidth)));
  for (let bar = first - (first % every); bar <= last; bar += every) {
    fill(pen, ink, 0.2, Math.round(x(view.bars[bar])), 0, 1, stripTop);
    if (bar < view.bars.length - 1) pen.fillText(bar + 1, Math.max(x(view.bars[bar]), bar ? -99 : KEYS_WIDTH) + 4, RULER / 2 + 1);
  }
  for (let beat = indexAt(view.beats, start); barWidth > 36 && view.beats[beat] < end; beat += 1) {
    fill(pen, ink, 0.06, Math.round(x(view.beats[beat])), RULER, 1, stripTop - RULER);
  }
  if (loop) {
    fill(pen, TARGET_COLOUR, 0.12, x(loop[0]), 0, x(loop[1]) - x(loop[0]), stripTop);
    fill(pen, TARGET_COLOUR, 0.9, x(loop[0]), RULER - 3, x(loop[1]) - x(loop[0]), 3);
  }
}

function drawNotes({ pen, floor, row, start, end, x, y }, side, difference) {
  const thickness = Math.max(row - 1, 1.5);
  // Zoomed out, most notes fall on a pixel that is already painted.
  const paintedTo = new Float32Array(2 * 4 * 128).fill(-Infinity);
  let colour = null;
  for (let note = 0; note < side.start.length && side.start[note] < end; note += 1) {
    if (side.end[note] < start) continue;
    const [pitch, isDrum, change] = [side.pitch[note], side.drums[side.part[note]], difference ? side.change[note] : KEPT];
    const left = x(side.start[note]);
    const length = isDrum ? 1.5 : Math.max(x(side.end[note]) - left - 1, 1.5);
    const lane = (4 * isDrum + change) * 128 + pitch;
    if (length <= 2 && left + length < paintedTo[lane] + 1) continue;
    paintedTo[lane] = left + length;
    const wanted = difference || isDrum ? CHANGE_COLOURS[change] : side.colours[side.part[note] % side.colours.length];
    if (wanted !== colour) pen.fillStyle = pen.strokeStyle = colour = wanted;
    const top = y(pitch);
    if (isDrum) pen.fillRect(left, floor + DRUM_LANE - 4 - clamp(pitch - 35, 0, 17), length, 3);
    else if (!difference || change === ADDED) pen.fillRect(left, top, length, thickness);
    else if (change === REMOVED) pen.strokeRect(left + 0.5, top, length, Math.max(thickness, 2.5));
    else pen.fillRect(left, top + thickness / 2 - 0.75, length, 1.5);
    if (change === MOVED && !isDrum) {
      const reach = Math.max(thickness / 2 + 1, 2.5);
      pen.beginPath();
      pen.moveTo(left, top + thickness / 2 - reach);
      pen.lineTo(left + 1.6 * reach, top + thickness / 2);
      pen.lineTo(left, top + thickness / 2 + reach);
      pen.fill();
    }
  }
}

// Paints some notes again, on top and `grow` pixels larger. The tune is in ink, the one colour that no track has.
function drawOver({ pen, row, start, end, x, y }, side, notes, colour, grow) {
  pen.fillStyle = colour;
  for (const note of notes) {
    if (side.end[note] < start || side.start[note] > end) continue;
    const [left, sideways] = [x(side.start[note]), Math.max(grow - 0.5, 0)];
    const length = Math.max(x(side.end[note]) - left - 1, 1.5);
    pen.fillRect(left - sideways, y(side.pitch[note]) - grow, length + 2 * sideways, Math.max(row - 1, 1.5) + 2 * grow);
  }
}

function drawSelection(frame, { selection, band, cursor }) {
  const { pen, view } = frame;
  if (cursor !== null) drawOver(frame, view.sides[0], [cursor], TARGET_COLOUR, 4);
  drawOver(frame, view.sides[0], selection, SELECTION_COLOUR, 2);
  drawOver(frame, view.sides[0], view.sides[0].sheet.tune.filter((note) => selection.has(note)), frame.ink, 0);
  if (!band) return;
  fill(pen, SELECTION_COLOUR, 0.12, ...band);
  pen.strokeStyle = SELECTION_COLOUR;
  pen.strokeRect(...band);
}

function drawStrips({ pen, width, stripTop, start, end, ink, x }, { phrases, route, targetByPhrase: shares, keptByPhrase, band }) {
  const cell = (phrase, top, colour, alpha, texts) => {
    const [left, right] = [Math.max(x(phrases[phrase]), KEYS_WIDTH), Math.min(x(phrases[phrase + 1]), width)];
    fill(pen, colour, alpha, left, top, Math.max(right - left - 1, 0.5), STRIP - 1);
    const text = right - left > 12 && texts.find((candidate) => pen.measureText(candidate).width < right - left - 7);
    pen.fillStyle = ink;
    if (text) pen.fillText(text, left + 4, top + STRIP / 2);
  };
  for (let phrase = indexAt(phrases, start); phrase < shares.length && phrases[phrase] < end; phrase += 1) {
    if (shares[phrase] === null) continue;
    const [genre, share, colour] = shares[phrase] >= 0.5 ? [route[1], shares[phrase], TARGET_COLOUR] : [route[0], 1 - shares[phrase], SOURCE_COLOUR];
    cell(phrase, stripTop + 2, colour, share * 0.9 - 0.35, [`${genre} ${percent(share)}`, genre, [...genre][0]]);
    if (!keptByPhrase) continue;
    const [melody, harmony] = keptByPhrase[phrase].map(percent);
    const texts = [`melody ${melody} · ${band ? "pitches" : "harmony"} ${harmony}`, `${melody} · ${harmony}`, harmony];
    cell(phrase, stripTop + 2 + STRIP, ink, 0.07, texts);
  }
}

function drawKeyboard({ pen, floor, row, pitches, ink, y }) {
  fill(pen, "#f4f5f7", 1, KEYS_WIDTH - 13, RULER, 12, floor - RULER);
  for (let pitch = pitches.low; pitch <= pitches.high; pitch += 1) {
    if (BLACK_KEYS.has(pitch % 12)) fill(pen, "#2a2f3a", 1, KEYS_WIDTH - 13, y(pitch), 8, row);
    if (pitch % 12 === 0 || pitch % 12 === 5) fill(pen, "#9aa1ad", 1, KEYS_WIDTH - 13, y(pitch) + row - 0.5, 12, 0.5);
    pen.fillStyle = ink;
    if (pitch % 12 === 0) pen.fillText(`C${pitch / 12 - 1}`, 2, y(pitch) + row / 2);
  }
  if (pitches.drums) pen.fillText("Kit", 2, floor + DRUM_LANE / 2);
}
