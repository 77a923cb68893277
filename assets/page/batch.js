// Several songs at once: how each stands, how far the work is, and its zip.
import { button, counted, make, refill, write } from "./dom.js";
import { download } from "./downloads.js";
import { icon } from "./icons.js";

export class Batch {
  constructor(store, onTake) {
    Object.assign(this, { store, onTake });
    this.status = make("h2", { role: "status", id: "batch-status" });
    this.bar = make("progress", { "aria-label": "Songs transferred" });
    this.cancel = button("Cancel", () => store.act({ do: "cancel" }));
    this.zip = button([icon("down"), "Download the zip"], () => download(`projects/${store.state.id}/file`, store.messages), { className: "primary" });
    this.rows = make("ul", { className: "entries", id: "batch-report" });
    this.node = make("section", { className: "card batch", "aria-label": "Several songs" }, make("div", { className: "transport" }, this.status, this.cancel, this.zip), this.bar, this.rows);
  }

  show({ id, batch }) {
    this.node.hidden = !batch;
    if (!batch) return;
    const { rows, isRunning, hasZip, error } = batch;
    const [ready, refused, done, failed] = ["ready", "refused", "done", "failed"].map((state) => rows.filter((row) => row.state === state).length);
    const songs = rows.length - refused;
    const faults = [failed > 0 && `${failed} failed.`, refused > 0 && `${counted(refused, "file")} cannot be used.`];
    const waiting = [`${counted(songs, "song")} ${songs === 1 ? "is" : "are"} ready.`, ...faults, "Press Transfer for a zip."];
    const words = isRunning ? [`Transferring ${Math.min(songs - ready + 1, songs)} of ${songs}…`] : hasZip ? [ready > 0 && "Cancelled.", `${done} of ${songs} transferred.`, ...faults] : waiting;
    write(this.status, error ?? words.filter(Boolean).join(" "));
    this.status.classList.toggle("problem", Boolean(error));
    this.bar.value = 1 - ready / songs;
    [this.bar.hidden, this.cancel.hidden, this.zip.hidden] = [!isRunning, !isRunning, !hasZip || !done];
    refill(this.rows, [id, rows], () => rows.map((row, index) => this.row(row, `projects/${id}/songs/${index}`)));
  }

  row({ name, state, text, warnings }, url) {
    const isBad = state === "refused" || state === "failed";
    const open = async () => (await this.store.openWithTake(url)) && this.onTake();
    const remarks = warnings.map((warning) => make("small", { className: "warning" }, warning));
    const words = make("span", { className: "words" }, make("bdi", {}, name), make("small", {}, text.replace(`${name}: `, "") || "Ready"), ...remarks);
    const mark = make("span", { className: "mark" }, isBad ? icon("alert") : state === "done" && icon("tick"));
    return make("li", { className: isBad ? "problem" : state }, mark, words, state === "done" && button("Open", open, { "aria-label": `Open ${name}`, title: "Hear it, and work on it alone" }));
  }
}
