import { errorOf, invalid, RetryableError } from "./errors.ts";
import type { Answer, Method, Parts, Route } from "./types.ts";

export const W = "/v1/workspaces/{workspace}";

const DEFAULT_URL = "http://127.0.0.1:8002";
const TRIES = 4;
const LONGEST_DELAY_MS = 10_000;

export interface Connection {
  /** By default `REMQ_URL`, else http://127.0.0.1:8002. */
  url?: string;
  /** By default `REMQ_API_KEY`. */
  apiKey?: string;
  /** For each try of a request. By default a minute. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

export interface RequestOptions {
  /** The same key never makes a second job. By default each call has its own. */
  idempotencyKey?: string;
  signal?: AbortSignal;
  /** For each try. By default the client's. */
  timeoutMs?: number;
  /** How often to ask while Remq is down or busy. By default 4. */
  tries?: number;
}

interface Untyped {
  path?: Record<string, unknown>;
  query?: Record<string, unknown>;
  body?: unknown;
}

export class Http {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #timeoutMs: number;
  readonly #fetch: typeof fetch;

  constructor(connection: Connection) {
    const env = (globalThis as { process?: { env?: Record<string, string> } }).process?.env;
    const url = connection.url || env?.REMQ_URL || DEFAULT_URL;
    if (!/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/.test(url) || !URL.canParse(url)) {
      throw invalid("url", `must be an address like ${DEFAULT_URL}, with no password or query`);
    }
    const key = (connection.apiKey || env?.REMQ_API_KEY || "").trim();
    // Or `fetch` would refuse it with an error that quotes it.
    if (/[^ -~]/.test(key)) throw invalid("apiKey", "holds a character that no key has");
    this.#url = url.replace(/\/+$/, "");
    this.#headers = key ? { Authorization: `Bearer ${key}` } : {};
    this.#timeoutMs = connection.timeoutMs ?? 60_000;
    // A browser's `fetch` refuses to be called as a method of anything but the window.
    this.#fetch = (url, init) => (connection.fetch ?? fetch)(url, init);
  }

  /** Every route is safe to repeat, by its nature or by its idempotency key. */
  async request<M extends Method, P extends Route<M>>(
    method: M,
    route: P,
    parts: Parts<M, P>,
    { idempotencyKey, signal, timeoutMs = this.#timeoutMs, tries = TRIES }: RequestOptions = {},
  ): Promise<Answer<M, P>> {
    const { path, query, body } = parts as Untyped;
    const url = this.#url + filled(route, path) + queryString(query);
    const headers = new Headers(this.#headers);
    if (method !== "GET") headers.set("Idempotency-Key", idempotencyKey ?? newId());
    if (body !== undefined) headers.set("Content-Type", "application/json");
    const init = { method, headers, body: body === undefined ? null : toJson(body), signal };
    // A long poll may stay silent for as long as it was asked to wait.
    const silentMs = timeoutMs + Number(query?.wait ?? 0) * 1000;

    for (let tried = 1; ; tried++) {
      try {
        return (await this.#tryOnce(url, init, silentMs)) as Answer<M, P>;
      } catch (error) {
        if (!(error instanceof RetryableError) || tried >= tries) throw error;
        const asked = error.retryAfterMs ?? 0;
        if (asked > (tries - tried) * LONGEST_DELAY_MS) throw error; // every try would be too early
        const backoff = (1 + Math.random()) * 125 * 2 ** tried;
        await sleep(Math.min(asked + backoff, LONGEST_DELAY_MS), signal);
      }
    }
  }

  async #tryOnce(url: string, init: RequestInit, timeoutMs: number): Promise<unknown> {
    const late = new AbortController();
    const timer = after(timeoutMs, () => late.abort());
    const signal = AbortSignal.any(init.signal ? [init.signal, late.signal] : [late.signal]);
    let response: Response;
    let text: string;
    try {
      response = await this.#fetch(url, { ...init, signal, redirect: "manual" });
      text = await response.text();
    } catch (cause) {
      init.signal?.throwIfAborted();
      const why = late.signal.aborted
        ? `did not answer within ${timeoutMs} ms`
        : `cannot be reached (${Object(cause).cause?.code ?? cause})`;
      throw new RetryableError(`Remq ${why}`, { code: "unreachable", cause });
    } finally {
      clearTimeout(timer);
    }
    const answer = parsed(text);
    if (response.ok && typeof answer === "object" && answer) return answer;
    throw errorOf(response, answer);
  }
}

export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Messages hold whatever tools returned. Remq reads no images or files, so those stay behind. */
export function toJson(body: unknown): string {
  return JSON.stringify(body, function (this: Record<string, unknown>, key, value) {
    const original = this[key]; // a Buffer's `toJSON` has already made `value` a list of numbers
    if (ArrayBuffer.isView(original) || original instanceof ArrayBuffer) return "";
    return typeof value === "bigint" || value instanceof Error ? String(value) : value;
  });
}

/** `setTimeout` takes anything past 24 days, such as Infinity, for no delay at all. */
export function after(ms: number, action: () => void): ReturnType<typeof setTimeout> {
  return setTimeout(action, Math.min(ms, 2 ** 31 - 1));
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = after(ms, wake);
    signal?.addEventListener("abort", wake);
  });
}

function filled(route: string, path: Untyped["path"]): string {
  return route.replace(/{(\w+)}/g, (_, name: string) => {
    const value = String(path?.[name] ?? "");
    // A URL drops these even when escaped, so erasing the user ".." would reach the workspace.
    if (/^\.{0,2}$/.test(value)) throw invalid(name, 'must not be empty, "." or ".."');
    return encodeURIComponent(value.replace(/\p{Surrogate}/gu, "?"));
  });
}

function queryString(query: Untyped["query"] = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => [name, String(each)]),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
