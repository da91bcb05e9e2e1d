import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import type { RequestListener } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client, type Run } from "remq";
import { MESSAGES, network, PATIENT, serve, setUp, stored, W } from "./support.ts";

function agent(run: Run) {
  run.messages = MESSAGES;
  run.score = 1;
  return "done";
}

test("a run is stored with its score, and without the block that it recalled", async () => {
  const { remq, workspace, warnings } = setUp();
  const note = { when_to_use: "A parcel is late", content: "Ask the depot before you refund." };
  await remq.addMemories(workspace, [note], { wait: true });

  const run = await remq.startRun(workspace, "My parcel is late", { user: "ann", ...PATIENT });
  run.messages = [{ role: "system", content: `Be kind.\n${run.text}` }, ...MESSAGES];
  run.score = 0.5;
  run.feedback = "It came a day later.";
  run.tools = [{ name: "track", description: "Find a parcel.", parameters: { type: "object" } }];
  await run.end();

  assert.match(run.text, /Ask the depot/);
  const [, source] = await stored(workspace, 2);
  assert.deepEqual([source?.run_id, source?.user, source?.score], [run.id, "ann", 0.5]);
  assert.equal(source?.job_id, run.job?.id);
  for (const kept of [/Be kind/, /a day later/, /Find a parcel/])
    assert.match(JSON.stringify(source), kept);
  assert.doesNotMatch(JSON.stringify(source), /Ask the depot/);
  assert.deepEqual(warnings, []);
});

test("an agent's own error passes through, and its run is still stored", async () => {
  const { remq, workspace } = setUp();
  const failing = (run: Run) => {
    run.messages = MESSAGES;
    throw new RangeError("a private detail");
  };

  await assert.rejects(remq.run(workspace, "task", failing, PATIENT), RangeError);

  const source = JSON.stringify(await stored(workspace, 1));
  assert.match(source, /"raised":"RangeError"/);
  assert.doesNotMatch(source, /private detail/);
});

test("what JSON can't hold costs neither the run nor the agent", async () => {
  const { remq, workspace, warnings } = setUp();
  const image = { type: "image", image: Buffer.alloc(20_000_000) };
  const odd = await remq.startRun(workspace, "task", PATIENT);
  odd.messages = [
    { role: "user", content: [{ type: "text", text: "Count them" }, image] },
    {
      role: "assistant",
      tool_calls: [{ id: "1", name: "count", arguments: { up_to: 10n ** 20n } }],
    },
  ];
  odd.score = Number.NaN;
  await odd.end();
  const circle = await remq.startRun(workspace, "task", PATIENT);
  circle.messages = [Object.assign(image, { image })];
  circle.score = 1;
  await circle.end();

  assert.match(JSON.stringify(await stored(workspace, 1)), /100000000000000000000/);
  assert.equal((await remq.reportOutcome(workspace, { run_id: circle.id, score: 0 })).replaced, 1);
  assert.match(warnings.join("\n"), /^.*without its score.*\n.*messages are left out.*$/);
});

const TROUBLES: Record<string, RequestListener> = {
  hangs: () => {},
  "hangs in mid-answer": (_, response) => response.write("{"),
  "drops the connection": (request) => request.socket.destroy(),
  "answers 500": (_, response) => response.writeHead(500).end(),
  "is some other server": (_, response) => response.end('{"hello": "world"}'),
};
for (const [trouble, answer] of Object.entries(TROUBLES)) {
  test(`an agent carries on when Remq ${trouble}`, async (t) => {
    const { remq, workspace, warnings } = setUp({ url: await serve(t, answer) });

    const run = await remq.startRun(workspace, "task", { timeoutMs: 50 });
    const tools = run.guard({ track: { execute: async (_: object) => "shipped" } });
    assert.equal(await tools.track.execute({}), "shipped");
    agent(run);
    await run.end();
    await remq.close(0);

    assert.equal(run.text, "");
    assert.match(warnings[0] ?? "", /without memories/);
    assert.match(warnings[1] ?? "", /unchecked/);
    assert.match(warnings.at(-1) ?? "", /closed with 1 run/);
  });
}

test("runs from an outage arrive afterwards, in order and once", async () => {
  const net = network();
  const { remq, workspace, warnings } = setUp({ fetch: net.fetch });
  net.down = true;
  for (const runId of ["first", "second"]) {
    assert.equal(await remq.run(workspace, "task", agent, { runId }), "done");
  }

  Object.assign(net, { down: false, answersToLose: 1 });

  assert.deepEqual(
    (await stored(workspace, 2)).map((source) => source.run_id),
    ["first", "second"],
  );
  await remq.close(PATIENT.timeoutMs);
  const { items } = await remq.request("GET", "/v1/jobs", { query: { workspace } });
  assert.equal(items.filter((job) => job.kind === "trajectories").length, 2);
  assert.equal(warnings.filter((warning) => warning.includes("Sending goes on")).length, 1);
});

test("a run that is refused does not hold up the next", async () => {
  const { remq, workspace, warnings } = setUp();
  await remq.run(workspace, "task", agent, { taskId: "x".repeat(999), ...PATIENT });
  await remq.run(workspace, "task", agent, PATIENT);
  await remq.close();

  assert.equal((await stored(workspace, 1)).length, 1);
  assert.match(warnings.join("\n"), /^remq: Remq refused a run: .*task_id.*$/);
});

test("a run that waits while its user is erased, by whichever client, is not stored", async () => {
  const net = network();
  const { remq, workspace } = setUp({ fetch: net.fetch });
  net.down = true;
  for (const user of ["ann", "bob", "cy"]) await remq.run(workspace, "task", agent, { user });

  await assert.rejects(remq.eraseUser(workspace, "ann", { tries: 1 }), { code: "unreachable" });
  await assert.rejects(new Client().eraseUser(workspace, "bob"), { name: "NotFound" });
  net.down = false;
  await remq.close(PATIENT.timeoutMs);

  const { items } = await remq.request("GET", `${W}/sources`, { path: { workspace } });
  assert.deepEqual(
    items.map((source) => source.user),
    ["cy"],
  );
});

test("a Remq that is down neither crashes a process nor keeps it alive", async (t) => {
  const url = await serve(t, (request) => request.socket.destroy());
  const script = `
    import { Client } from "remq";
    const remq = new Client({ url: "${url}" });
    console.log(await remq.run("w", "task", (run) => ((run.score = 1), "done")));`;

  const ended = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);

  assert.equal(ended.stdout, "done\n");
  assert.match(ended.stderr, /Sending goes on while this process lives/);
});
