import { JobFailed, RetryableError } from "./errors.ts";
import { type Connection, Http, type RequestOptions, W } from "./http.ts";
import { Run, type RunOptions, type Services, WAIT_MS } from "./run.ts";
import { BackgroundSender } from "./sender.ts";
import type {
  Answer,
  Check,
  Job,
  Method,
  Outcome,
  Parts,
  Retrieval,
  Route,
  Schemas,
  WithAnyMessages,
} from "./types.ts";

const POLL_MS = 20_000;

export interface ClientOptions extends Connection {
  /** Told of whatever a run carries on without. By default `console.warn`. */
  warn?: (message: string) => void;
}

export interface WriteOptions extends RequestOptions {
  /** Return once the job has succeeded, or throw `JobFailed`. */
  wait?: boolean;
}

/** Talks to a Remq gateway. Bodies and answers have the API's own field names. */
export class Client {
  readonly #services: Services;

  constructor(options: ClientOptions = {}) {
    const warn = (message: string) => {
      try {
        (options.warn ?? console.warn)(`remq: ${message}`);
      } catch {} // a logger's fault must not become the agent's
    };
    this.#services = { http: new Http(options), sender: new BackgroundSender(warn), warn };
  }

  /** Recall what bears on `task`, call `agent`, and hand the run over even if that throws. */
  async run<T>(
    workspace: string,
    task: string,
    agent: (run: Run) => T | Promise<T>,
    options: RunOptions = {},
  ): Promise<T> {
    const run = await this.startRun(workspace, task, options);
    try {
      return await agent(run);
    } catch (error) {
      await run.end(error);
      throw error;
    } finally {
      await run.end();
    }
  }

  /** The first half of `run`, for an agent that streams. Call `end` when it is done. */
  startRun(workspace: string, task: string, options: RunOptions = {}): Promise<Run> {
    return Run.start(this.#services, workspace, task, options);
  }

  /** The few memories that bear on a query or on the run so far. `text` goes in the prompt. */
  retrieve(
    workspace: string,
    request: WithAnyMessages<Schemas["RetrievalRequest"]>,
    options?: RequestOptions,
  ): Promise<Retrieval> {
    const body = request as Schemas["RetrievalRequest"];
    return this.request("POST", `${W}/retrieve`, { path: { workspace }, body }, options);
  }

  /** Ask about a tool call before making it. Unlike a run's `check`, it throws if Remq is down. */
  check(
    workspace: string,
    request: WithAnyMessages<Schemas["CheckRequest"]>,
    options?: RequestOptions,
  ): Promise<Check> {
    const body = request as Schemas["CheckRequest"];
    return this.request("POST", `${W}/check`, { path: { workspace }, body }, options);
  }

  /** Submit runs to learn from. */
  addTrajectories(
    workspace: string,
    trajectories: WithAnyMessages<Schemas["Trajectory"]>[],
    options?: WriteOptions,
  ): Promise<Job> {
    const parts = { path: { workspace }, body: { trajectories } };
    return this.#job(this.request("POST", `${W}/trajectories`, parts, options), options);
  }

  /** Submit a conversation, or its latest turns, to learn about its user. */
  addConversation(
    workspace: string,
    conversation: WithAnyMessages<Schemas["Conversation"]>,
    options?: WriteOptions,
  ): Promise<Job> {
    const parts = { path: { workspace }, body: conversation as Schemas["Conversation"] };
    return this.#job(this.request("POST", `${W}/conversations`, parts, options), options);
  }

  /** Write memories directly. One that repeats a stored memory strengthens it. */
  addMemories(
    workspace: string,
    memories: Schemas["NewMemory"][],
    options?: WriteOptions,
  ): Promise<Job> {
    const parts = { path: { workspace }, body: { memories } };
    return this.#job(this.request("POST", `${W}/memories`, parts, options), options);
  }

  /** Record tool calls that no run's messages show. */
  addToolCalls(
    workspace: string,
    calls: Schemas["NewToolCall"][],
    options?: WriteOptions,
  ): Promise<Job> {
    const parts = { path: { workspace }, body: { calls } };
    return this.#job(this.request("POST", `${W}/tool-calls`, parts, options), options);
  }

  /** Say how a run went, from 0 to 1. A second score for it replaces the first. */
  reportOutcome(
    workspace: string,
    body: Schemas["NewOutcome"],
    options?: RequestOptions,
  ): Promise<Outcome> {
    return this.request("POST", `${W}/outcomes`, { path: { workspace }, body }, options);
  }

  /** Erase all that was sent with this `user` or waits to be, and all that it taught. */
  eraseUser(workspace: string, user: string, options?: WriteOptions): Promise<Job> {
    this.#services.sender.purge(workspace, String(user));
    const parts = { path: { workspace, user } };
    return this.#job(this.request("DELETE", `${W}/users/{user}`, parts, options), options);
  }

  /** Erase a workspace, everything in it, and what waits to be sent to it. */
  eraseWorkspace(workspace: string, options?: WriteOptions): Promise<Job> {
    this.#services.sender.purge(workspace);
    return this.#job(this.request("DELETE", W, { path: { workspace } }, options), options);
  }

  /** The job as it stands, after waiting up to `waitMs` for it to finish. */
  getJob(
    id: string,
    { waitMs = 0, ...options }: RequestOptions & { waitMs?: number } = {},
  ): Promise<Job> {
    const parts = { path: { job_id: id }, query: { wait: waitMs / 1000 } };
    return this.request("GET", "/v1/jobs/{job_id}", parts, options);
  }

  /** The job once it has succeeded. Throws `JobFailed`, or `RetryableError` while it goes on. */
  async waitForJob(
    id: string,
    { timeoutMs = Infinity, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
  ): Promise<Job> {
    const giveUpAt = Date.now() + timeoutMs;
    for (;;) {
      const waitMs = Math.min(Math.max(giveUpAt - Date.now(), 0), POLL_MS);
      const job = await this.getJob(id, { waitMs, signal });
      if (job.status === "succeeded") return job;
      if (job.status !== "queued" && job.status !== "running") throw new JobFailed(job);
      if (Date.now() >= giveUpAt) {
        throw new RetryableError(`job ${id} is still ${job.status}`, { code: "wait_ran_out" });
      }
    }
  }

  /** Any route of the API that takes and gives JSON, typed by its method and path. */
  request<M extends Method, P extends Route<M>>(
    method: M,
    route: P,
    parts: Parts<M, P>,
    options?: RequestOptions,
  ): Promise<Answer<M, P>> {
    return this.#services.http.request(method, route, parts, options);
  }

  /** Before the process exits: one more try for the runs that Remq hasn't accepted yet. */
  close(timeoutMs = WAIT_MS): Promise<void> {
    return this.#services.sender.close(timeoutMs);
  }

  async #job(submitted: Promise<Job>, { wait, signal }: WriteOptions = {}): Promise<Job> {
    const job = await submitted;
    return wait && job.status !== "succeeded" ? this.waitForJob(job.id, { signal }) : job;
  }
}
