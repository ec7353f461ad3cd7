// Talking to the server.

import { byId, sentence } from "./dom.js";

// A body is an object, or a file's bytes.
export async function ask(path, body) {
  const [type, content] = body instanceof Blob ? ["octet-stream", body] : ["json", JSON.stringify(body)];
  const post = { method: "POST", headers: { "Content-Type": `application/${type}` }, body: content };
  let response;
  try {
    response = await fetch(`/api/${path}`, body ? post : {});
  } catch {
    throw new Error("the table does not answer. Is spin-env still running?");
  }
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({ error: "the table failed; its terminal says why" }));
  throw Object.assign(new Error(refusal.error), { status: response.status });
}

export function complain(message = "") {
  byId("error").textContent = sentence(message);
}
