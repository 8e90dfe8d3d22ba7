// The HTTP API, with the token from the page's own link.

import { language, t } from "./words.js";

const token = new URLSearchParams(location.search).get("token");

export async function request(path, { method, query, body, signal, headers } = {}) {
  let response;
  try {
    response = await fetch(`/api${path}${query ? `?${new URLSearchParams(query)}` : ""}`, {
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: {
        Authorization: `Bearer ${token}`,
        "Content-Type": "application/json",
        "Accept-Language": language,
        ...headers,
      },
    });
  } catch (error) {
    throw error.name === "AbortError" ? error : failure(t("offline"), t("offline.fix"));
  }
  if (response.ok) return response;
  if (response.status === 401) throw failure(t("restarted"), t("offline.fix"));
  const said = await response.json().catch(() => ({ error: response.statusText }));
  throw failure(said.error, said.fix);
}

const failure = (message, fix) => Object.assign(new Error(message), { fix });
const parsed = (response) => (response.status === 204 ? null : response.json());

export const get = (path, query, signal) => request(path, { query, signal }).then(parsed);
export const post = (path, body, query) =>
  request(path, { method: "POST", body, query }).then(parsed);
export const patch = (path, body) => request(path, { method: "PATCH", body }).then(parsed);
export const put = (path, body) => request(path, { method: "PUT", body }).then(parsed);
export const remove = (path) => request(path, { method: "DELETE" });

// An address for what the API gives, with no token in it for anybody to copy along.
export async function local(path, signal) {
  const address = URL.createObjectURL(await (await request(path, { signal })).blob());
  signal.addEventListener("abort", () => URL.revokeObjectURL(address));
  return address;
}

// Calls back with each event after the one with that id, until the run ends or pauses.
export async function follow(run, after, signal, heard) {
  const headers = { "Last-Event-ID": after };
  const response = await request(`/runs/${run}/events`, { signal, headers });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const lines of blocks.map((block) => block.split("\n"))) {
      const part = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length);
      if (part("data: ")) heard(JSON.parse(part("data: ")), part("id: "));
    }
  }
}

// Does the work again and again while the tab is in sight.
export async function repeat(milliseconds, signal, work) {
  while (!signal.aborted) {
    if (!document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}

// Sending the same order again after a lost reply reuses its key, so it cannot run twice.
export function starter() {
  let last, key;
  return async (order) => {
    if (last !== JSON.stringify(order)) [last, key] = [JSON.stringify(order), crypto.randomUUID()];
    const run = await post("/runs", { ...order, key });
    last = null;
    return run;
  };
}
