// The tests need a real gateway at REMQ_URL. tests/system/test_typescript.py starts one.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Client, type ClientOptions } from "remq";

assert.ok(process.env.REMQ_URL, "set REMQ_URL to a gateway that holds nothing of value");

export const W = "/v1/workspaces/{workspace}";
/** For a run that must not give up on a busy machine. */
export const PATIENT = { timeoutMs: 60_000 };
export const MESSAGES = [
  { role: "user", content: "Where is my parcel?" },
  { role: "assistant", content: "It left the depot this morning." },
];

export function setUp(options: ClientOptions = {}) {
  const warnings: string[] = [];
  const remq = new Client({ warn: (message) => warnings.push(message), ...options });
  return { remq, warnings, workspace: randomUUID() };
}

/** The gateway behind a network that the test can break. */
export function network() {
  const state = {
    down: false,
    /** So many requests reach the gateway, and their answers are lost. */
    answersToLose: 0,
    fetch: (async (url, init) => {
      if (state.down) throw new TypeError("fetch failed");
      const response = await fetch(url, init);
      if (state.answersToLose-- > 0) throw new TypeError("fetch failed");
      return response;
    }) as typeof fetch,
  };
  return state;
}

export async function serve(t: TestContext, answer: RequestListener): Promise<string> {
  const server = createServer(answer).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The workspace's stored sources with their content, oldest first, once there are `count`. */
export async function stored(workspace: string, count: number) {
  const remq = new Client();
  const list = () => remq.request("GET", `${W}/sources`, { path: { workspace } });
  while (((await list().catch(() => undefined))?.total ?? 0) < count) await setTimeout(100);
  const sources = (await list()).items.reverse();
  return Promise.all(
    sources.map(({ id }) =>
      remq.request("GET", `${W}/sources/{source_id}`, { path: { workspace, source_id: id } }),
    ),
  );
}
