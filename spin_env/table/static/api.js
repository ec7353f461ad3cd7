// Talking to the server.

import { byId, sentence } from "./dom.js";

export const RETRY_MS = 5000; // after a request with no answer
const SILENCE = "The table does not answer. Is spin-env still running?";
const own = {}; // the header that names this page's server
let unanswered = null; // the last deed, if it had no answer, as {deed, ticket}

// What the table offers. From here on, no other server on its port answers this page.
export async function connect() {
  const setup = await ask("table");
  own["Spin-Launch"] = setup.launch;
  return setup;
}

// A body is an object, or a file's bytes.
export async function ask(path, body) {
  const request = body ? post(path, body) : { headers: own };
  let response, text;
  try {
    response = await fetch(`/api/${path}`, request);
    text = await response.text();
  } catch {
    throw new Error(SILENCE);
  }
  if (request.headers["Spin-Ticket"] === unanswered?.ticket) unanswered = null;
  if (byId("error").textContent === SILENCE) complain();
  if (response.ok) return JSON.parse(text);
  if (response.status === 410) return new Promise(() => location.reload()); // all that the page knows is another table's
  const explained = response.headers.get("Content-Type") === "application/json";
  throw Object.assign(new Error(explained ? JSON.parse(text).error : "the table failed; its terminal says why"), { status: response.status });
}

// A deed that is tried again keeps its ticket, so the server does it only once.
function post(path, body) {
  if (body instanceof Blob) return { method: "POST", headers: { ...own, "Content-Type": "application/octet-stream" }, body };
  const content = JSON.stringify(body);
  if (unanswered?.deed !== path + content) unanswered = { deed: path + content, ticket: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  return { method: "POST", headers: { ...own, "Content-Type": "application/json", "Spin-Ticket": unanswered.ticket }, body: content };
}

export function complain(message = "") {
  byId("error").textContent = sentence(message);
}
