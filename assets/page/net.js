// Requests to the app. A refusal is its sentence; no answer at all is `Unreachable`.
import { make } from "./dom.js";

const PROXY_FAULTS = [502, 503, 504];

export class Unreachable extends Error {
  message = "The app does not answer.";
}

export const wasCancelled = (error) => error.name === "AbortError";

function refusal(status, text) {
  if (PROXY_FAULTS.includes(status)) return new Unreachable();
  return Object.assign(new Error(status < 500 ? text : "That failed; the app's terminal says why."), { status });
}

const lost = (error) => Promise.reject(wasCancelled(error) ? error : new Unreachable());

export async function fetched(url, options) {
  const response = await fetch(url, options).catch(lost);
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

export const asked = async (url, options) => (await fetched(url, options)).json().catch(lost);
export const posted = (url, value, signal) => asked(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(value), signal });
export const deleted = (url) => asked(url, { method: "DELETE" });

// `fetch` cannot tell how far an upload is.
export function uploaded(url, files, facts, { signal, report }) {
  const [request, form] = [new XMLHttpRequest(), new FormData()];
  form.append("facts", JSON.stringify({ ...facts, names: files.map(({ name }) => name) }));
  for (const file of files) form.append("files", file);
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => request.abort());
    request.upload.onprogress = ({ loaded, total }) => report(loaded < total ? loaded / total : null);
    request.onload = () => (request.status === 200 ? resolve(JSON.parse(request.responseText)) : reject(refusal(request.status, request.responseText)));
    request.onerror = () => reject(new Unreachable());
    request.onabort = () => reject(signal.reason);
    request.open("POST", url);
    request.send(form);
  });
}

export function saveAs(href, download = "") {
  make("a", { href, download }).click();
}

export function saveText(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  saveAs(href, name);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
