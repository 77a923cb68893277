// The player's keys. They work wherever the focus is, unless the control that has it needs the key itself.
import { moveCursor, toggleCursor } from "./selection.js";

export const KEY_HELP = [
  ["Space", "Play, pause"],
  ["F", "Flip between the two"],
  ["← → Home", "Move by a bar"],
  ["L, Esc", "Loop a bar more; end it"],
  ["D", "Show changes"],
  ["+ − 0", "Zoom"],
  ["S, ← →, Enter", "Select notes"],
  ["Ctrl-Z", "Undo a correction"],
];

export function listenForKeys(player, editor) {
  const { stage } = player;
  const across = (step) => () => (stage.selection ? moveCursor(stage, step) : player.skip(step));
  const actions = {
    " ": () => player.toggle(),
    f: () => player.flip(),
    d: () => player.toggleDifference(),
    l: () => player.setLoop(player.loopWithOneMoreBar()),
    s: () => (editor.select(!stage.selection), stage.rolls.focus({ preventScroll: true })),
    escape: () => editor.close() || player.setLoop(null),
    enter: () => stage.selection && toggleCursor(stage),
    arrowleft: across(-1),
    arrowright: across(1),
    home: () => player.skip(-Infinity),
    "+": () => stage.zoom(1.5),
    "=": () => stage.zoom(1.5),
    "-": () => stage.zoom(1 / 1.5),
    0: () => stage.zoom(0),
  };
  // A button that was reached by Tab is pressed by Space. One that was clicked only happens to have the focus.
  let cameByPointer = false;
  document.addEventListener("pointerdown", () => (cameByPointer = true), true);
  const needsKey = (target, { key }) => {
    if (target.matches("textarea, input:not([type=radio], [type=range], [type=number])") || target.closest("dialog[open], details[open]")) return true;
    if (key === " ") return !cameByPointer && target.matches("button, a, summary, select");
    if (target.matches("select, input[type=number]")) return !(cameByPointer && /^[fdls]$/i.test(key));
    if (key === "Enter") return target !== stage.rolls;
    return /^(Arrow|Home)/.test(key) && target.matches("input, [role=tab]");
  };
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") cameByPointer = false;
    const [[target], key] = [event.composedPath(), event.key.toLowerCase()];
    const step = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key];
    const action = event.ctrlKey || event.metaKey ? step && (() => editor.send({ do: step })) : actions[key];
    if (!action || !player.view || !player.node.offsetParent || event.altKey || needsKey(target, event)) return;
    event.preventDefault();
    if (key === " " && target.matches("button, a, summary, select")) stage.rolls.focus({ preventScroll: true });
    action();
    player.refresh();
  });
}
