// Requests to the public API. Paths are relative, so that a proxy may put Remq under a prefix.

import { storedKey } from "./key.js";

const TRIES = 6;
const RATE_PAUSE_MS = 700;

export class ApiError extends Error {
  constructor({ detail, status = 0, code = "", field = "", errors = [] }) {
    super(detail);
    Object.assign(this, { status, code, field, errors });
  }
}

let refused = () => {};

/** `listener` is called whenever Remq doesn't take the key, whichever request found that out. */
export function onRefusal(listener) {
  refused = listener;
}

export const api = {
  get: (url, query) => request("GET", url, { query }),
  post: (url, body, query) => request("POST", url, { body, query }),
  patch: (url, body) => request("PATCH", url, { body }),
  delete: (url) => request("DELETE", url, {}),
};

/** A template tag that makes each value one segment of a path. */
export function path(parts, ...names) {
  return String.raw(parts, ...names.map(segment));
}

/** The same, for a path inside a workspace. */
export function within(workspace) {
  if (/[/\\]/.test(workspace)) throw new ApiError({ detail: "A workspace's name has no slashes." });
  return (parts, ...names) => path`v1/workspaces/${workspace}` + path(parts, ...names);
}

/** Every item of a list. */
export async function everyItem(url) {
  const items = [];
  let cursor = null;
  do {
    const page = await api.get(url, { limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** For `catch`: turns a 404 into null. */
export function unlessMissing(error) {
  if (error.status === 404) return null;
  throw error;
}

function segment(name) {
  // Browsers resolve these even when escaped: erasing the user ".." would name the workspace.
  if (["", ".", ".."].includes(name)) {
    throw new ApiError({ detail: `A browser can't ask for "${name}". Use the remq command.` });
  }
  return encodeURIComponent(name);
}

async function request(method, url, options) {
  const response = await send(method, url, options);
  const answer = await response.json().catch(() => null);
  if (answer) return answer;
  throw errorOf(response);
}

async function send(method, url, { query = {}, body }, tries = TRIES) {
  const given = Object.entries(query).filter(([, value]) => value || value === false);
  const key = storedKey();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const isForm = body instanceof FormData;
  if (body && !isForm) headers["Content-Type"] = "application/json";
  const target = given.length ? `${url}?${new URLSearchParams(given)}` : url;
  const options = {
    method,
    headers,
    body: isForm ? body : JSON.stringify(body),
    cache: "no-store",
  };

  const response = await fetch(target, { ...options, redirect: "error" }).catch(() => {
    throw new ApiError({ detail: "Remq doesn't answer. Is it still running?" });
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === 429 && method === "GET" && tries > 1) {
    // A page asks for several things at once, which may be more than its key's rate allows.
    await new Promise((resolve) => setTimeout(resolve, RATE_PAUSE_MS * (1 + Math.random())));
    return send(method, url, { query }, tries - 1);
  }
  if (status === 401 && key === storedKey()) refused(); // a late answer may be about an older key
  throw errorOf(response, await response.json().catch(() => null));
}

function errorOf({ status }, problem) {
  return new ApiError({ detail: `The answer (HTTP ${status}) isn't Remq's.`, ...problem, status });
}
