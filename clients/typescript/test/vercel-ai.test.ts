import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { answer } from "../examples/vercel-ai.ts";
import { PATIENT, setUp, stored, W } from "./support.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** A model that looks up each of these orders in turn, and then answers. */
function lookingUp(...ids: string[]) {
  const calls = ids.map((id, at) => ({
    type: "tool-call" as const,
    toolCallId: `call-${at}`,
    toolName: "get_order",
    input: JSON.stringify({ order_id: id }),
  }));
  const doGenerate = [...calls, { type: "text" as const, text: "It has shipped." }].map((part) => ({
    content: [part],
    finishReason: {
      unified: part.type === "text" ? "stop" : "tool-calls",
      raw: undefined,
    } as const,
    usage,
    warnings: [],
  }));
  return new MockLanguageModelV4({ doGenerate });
}

function promptOf(model: MockLanguageModelV4, step: number): string {
  return JSON.stringify(model.doGenerateCalls[step]?.prompt);
}

test("what one run learned from an error is in the next run's prompt", async (t) => {
  const { remq } = setUp();
  t.after(() => remq.eraseWorkspace("support", { wait: true }));
  const [first, second] = [lookingUp("W1001", "#W1001"), lookingUp("#W2002")];

  assert.equal(
    await answer(remq, first, "Where is my order W1001?", { user: "ann", ...PATIENT }),
    "It has shipped.",
  );
  const [source] = await stored("support", 1);
  await remq.waitForJob(source?.job_id ?? "");
  await answer(remq, second, "Where is my order W2002?", { user: "bob", ...PATIENT });

  assert.doesNotMatch(promptOf(first, 0), /recalled_memory/);
  assert.match(promptOf(second, 0), /<recalled_memory>.*get_order.*order_id/);
});

test("a call that a rule warns of is stopped once, and the model is told why", async (t) => {
  const { remq } = setUp();
  t.after(() => remq.eraseWorkspace("support", { wait: true }));
  const path = { workspace: "support", tool: "get_order" };
  const body = { when: [], text: "Ask which order they mean." };
  await remq.waitForJob((await remq.request("POST", `${W}/tools/{tool}/rules`, { path, body })).id);
  const model = lookingUp("#W1", "#W1");

  await answer(remq, model, "Where is my order?", PATIENT);

  assert.match(promptOf(model, 1), /This call was not run.*Ask which order they mean/);
  assert.doesNotMatch(promptOf(model, 1), /shipped/);
  assert.match(promptOf(model, 2), /shipped/);
  await remq.waitForJob((await stored("support", 2))[1]?.job_id ?? "");
  const { calls, errors } = await remq.request("GET", `${W}/tools/{tool}`, { path });
  assert.deepEqual({ calls, errors }, { calls: 1, errors: [] });
});

test("a guarded tool that streams its results still gives the last", async () => {
  const { remq, workspace } = setUp();
  async function* progress() {
    yield "looking";
    yield "shipped";
  }
  const run = await remq.startRun(workspace, "Where is my order?");

  for (const execute of [progress, () => progress()]) {
    const tools = run.guard({ get_order: tool({ inputSchema: z.object({}), execute }) });
    const result = await generateText({ model: lookingUp("#W1"), prompt: "Where?", tools });
    assert.equal(result.toolResults[0]?.output, "shipped");
  }
});
