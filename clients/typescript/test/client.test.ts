import assert from "node:assert/strict";
import { test } from "node:test";
import { CallerError, Client, JobFailed, NotFound, RetryableError } from "remq";
import { MESSAGES, network, serve, setUp, stored, W } from "./support.ts";

const NOTE = { when_to_use: "A parcel is late", content: "Ask the depot before you refund." };

test("a memory that was waited for can be retrieved", async () => {
  const { remq, workspace } = setUp();
  const job = await remq.addMemories(workspace, [NOTE]);

  const { result } = await remq.waitForJob(job.id);
  const found = await remq.retrieve(workspace, { query: "My parcel is late" });

  assert.deepEqual(
    found.memories.map((memory) => memory.id),
    result.created,
  );
  assert.match(found.text, /Ask the depot/);
});

test("every write reaches its route", async () => {
  const { remq, workspace } = setUp();
  const [user, wait] = ["a/b ?#é", { wait: true }];
  await remq.addTrajectories(workspace, [{ messages: MESSAGES, run_id: "r" }], wait);
  await remq.addConversation(workspace, { user, messages: MESSAGES }, wait);
  await remq.addToolCalls(workspace, [{ tool: "track", output: "ok", success: true }], wait);

  assert.equal((await remq.reportOutcome(workspace, { run_id: "r", score: 1 })).score, 1);
  const path = { workspace, tool: "track" };
  assert.equal((await remq.request("GET", `${W}/tools/{tool}`, { path })).calls, 1);
  assert.equal((await remq.eraseUser(workspace, user, wait)).result.removed?.sources, 1);
  assert.equal((await remq.eraseWorkspace(workspace, wait)).result.removed?.tool_calls, 1);
});

test("a refusal is an error of its family, with its code and field", async () => {
  const { remq, workspace } = setUp();
  await assert.rejects(remq.addTrajectories(workspace, [{ messages: MESSAGES, score: 7 }]), {
    name: "CallerError",
    status: 422,
    field: "trajectories[0].score",
  });
  await assert.rejects(remq.getJob("none"), NotFound);
  await assert.rejects(new Client({ apiKey: "wrong" }).getJob("none"), { code: "unauthorized" });
  // @ts-expect-error: the types know the fields too
  await assert.rejects(remq.retrieve(workspace, { qeury: "x" }), CallerError);
  // @ts-expect-error: and the routes
  await assert.rejects(remq.request("GET", "/v1/nothing", {}), NotFound);
});

test("a write whose answer was lost is sent again, and makes one job", async () => {
  const net = network();
  const { remq, workspace } = setUp({ fetch: net.fetch });
  net.answersToLose = 1;

  await remq.addMemories(workspace, [NOTE]);

  assert.equal((await remq.request("GET", "/v1/jobs", { query: { workspace } })).total, 1);
});

test("erasing a user named like a parent folder does not erase the workspace", async () => {
  const { remq, workspace } = setUp();
  await remq.addMemories(workspace, [NOTE], { wait: true });

  for (const user of ["..", ".", ""]) {
    await assert.rejects(remq.eraseUser(workspace, user), { field: "user" });
  }

  assert.equal((await stored(workspace, 1)).length, 1);
});

test("waiting ends with the job's failure, the timeout or the signal", async (t) => {
  const error = { code: "llm_refused", message: "the model refused" };
  const url = await serve(t, (request, response) => {
    const failed = request.url?.includes("/bad");
    response.end(JSON.stringify({ id: "j", status: failed ? "failed" : "running", error }));
  });
  const { remq } = setUp({ url });

  await assert.rejects(
    remq.waitForJob("bad"),
    (e) => e instanceof JobFailed && e.code === error.code,
  );
  await assert.rejects(remq.waitForJob("slow", { timeoutMs: 20 }), { code: "wait_ran_out" });
  const signal = AbortSignal.timeout(20);
  await assert.rejects(remq.waitForJob("slow", { signal }), { name: "TimeoutError" });
});

test("a gateway that asks for a long pause is not asked again", async (t) => {
  let requests = 0;
  const url = await serve(t, (_, response) => {
    requests++;
    response.writeHead(429, { "Retry-After": "3600" });
    response.end(JSON.stringify({ code: "token_budget_spent", detail: "spent" }));
  });

  const error = await setUp({ url })
    .remq.getJob("j")
    .catch((error) => error);

  assert.ok(error instanceof RetryableError);
  assert.deepEqual([error.retryAfterMs, requests], [3_600_000, 1]);
});

test("a wrong address or key is named without being quoted", async (t) => {
  const url = await serve(t, (_, response) => response.end("<html>Welcome</html>"));
  await assert.rejects(setUp({ url }).remq.getJob("j"), { code: "not_remq" });
  for (const options of [
    { url: "remq:8002" },
    { url: "http://a:s3cret@remq" },
    { apiKey: "s3cret\n!" },
  ]) {
    assert.throws(
      () => new Client(options),
      (e) => e instanceof CallerError && !e.message.includes("s3cret"),
    );
  }
});
