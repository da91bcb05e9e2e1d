import { invalid, PermanentError, RemqError } from "./errors.ts";
import { guarded } from "./guard.ts";
import { type Http, newId, toJson, W } from "./http.ts";
import type { BackgroundSender } from "./sender.ts";
import type { Check, Job, Messages, Schemas } from "./types.ts";

const QUERY_CHARS = 8_000;
const ONE_SLOW_TRY = { tries: 1, timeoutMs: 30_000 };
export const WAIT_MS = 2_000;

export interface RunOptions {
  /** Whose run it is. Their personal memories are recalled, and erasing them erases the run. */
  user?: string;
  /** The tools whose guides are wanted. */
  tools?: string[];
  /** Further workspaces to read. */
  also?: string[];
  maxTokens?: number;
  /** The run is stored with these, and so is what it teaches. */
  tags?: string[];
  /** Recall only memories that have all of these. */
  onlyTags?: string[];
  /** Attempts at one task are compared. */
  taskId?: string;
  runId?: string;
  /** The longest that the agent waits for Remq at any one point. By default 2 seconds. */
  timeoutMs?: number;
}

export interface Services {
  http: Http;
  sender: BackgroundSender;
  warn: (message: string) => void;
}

/** One run of an agent. If Remq is down or slow, its methods warn and carry on. */
export class Run {
  /** The `run_id` of its retrieval, its checks and its trajectory. */
  readonly id: string;
  /** The block to put in the prompt; empty if nothing is relevant or Remq didn't answer. */
  text = "";
  /** What happened. Set it before the run ends. */
  messages: Messages = [];
  /** How it went, from 0 to 1. */
  score: number | undefined;
  /** What came of it, such as a failing test's output or the user's complaint. */
  feedback: string | undefined;
  /** The definitions of the agent's tools, as a model's API takes them. */
  tools: readonly object[] = [];
  /** Afterwards: the job that learns from the run, if Remq accepted it in time. */
  job: Job | undefined;

  readonly #services: Services;
  readonly #workspace: string;
  readonly #options: RunOptions;
  readonly #user: string | undefined;
  readonly #timeoutMs: number;
  readonly #began = Date.now();
  readonly #stopped = new Set<string>();
  #ending: Promise<void> | undefined;

  private constructor(services: Services, workspace: string, options: RunOptions) {
    this.id = options.runId || newId();
    this.#services = services;
    this.#workspace = workspace;
    this.#options = options;
    this.#user = options.user?.toString();
    this.#timeoutMs = options.timeoutMs ?? WAIT_MS;
  }

  static async start(services: Services, workspace: string, task: string, options: RunOptions) {
    if (!workspace) throw invalid("workspace", "must not be empty");
    if (typeof task !== "string") {
      throw invalid("task", "must be text: what the agent was asked to do");
    }
    const run = new Run(services, workspace, options);
    await run.#carryingOn("The run goes on without memories", () => run.#recall(task));
    return run;
  }

  /**
   * Ask about a call before making it. If `text` isn't empty, give the model that instead.
   * A call is stopped once: made again, it goes through.
   */
  async check(tool: string, input: unknown, messages = this.messages): Promise<Check> {
    const found = await this.#carryingOn("The call goes ahead unchecked", async () => {
      const call = { tool, input } as Schemas["PlannedCall"];
      const key = toJson(call);
      if (this.#stopped.has(key)) return undefined;
      const soFar = messages.length ? (messages as Schemas["Message"][]) : null;
      const body = { call, messages: soFar, run_id: this.id, user: this.#user };
      const check = await this.#services.http.request(
        "POST",
        `${W}/check`,
        { path: { workspace: this.#workspace }, body },
        { tries: 1, timeoutMs: this.#timeoutMs },
      );
      mustHave(check.warnings);
      if (check.text) this.#stopped.add(key);
      return check;
    });
    return found ?? { warnings: [], text: "", withheld: false };
  }

  /** The Vercel AI SDK's tools, each checked before it runs. The model is told why one didn't. */
  guard<Tools extends Record<string, object>>(tools: Tools): Tools {
    return guarded(tools, (tool, input, messages) => this.check(tool, input, messages));
  }

  /** Hand the run over, once. `error` is what ended it, of which only the name is sent. */
  end(error?: unknown): Promise<void> {
    this.#ending ??= this.#carryingOn("The run is not handed over", () => this.#handOver(error));
    return this.#ending;
  }

  async #recall(task: string): Promise<void> {
    const { tools, also, maxTokens: max_tokens, onlyTags: tags } = this.#options;
    const query = task.slice(0, QUERY_CHARS);
    const body = { query, user: this.#user, run_id: this.id, tools, also, max_tokens, tags };
    const { text } = await this.#services.http.request(
      "POST",
      `${W}/retrieve`,
      { path: { workspace: this.#workspace }, body },
      { tries: 1, timeoutMs: this.#timeoutMs },
    );
    this.text = mustHave(text);
  }

  async #handOver(error: unknown): Promise<void> {
    const { http, sender } = this.#services;
    const ended = Date.now();
    const [workspace, user, score] = [this.#workspace, this.#user, this.#validScore()];
    // A copy, since the agent may go on to change them.
    const copy = async (name: "messages" | "tools") =>
      (await this.#carryingOn(`The run's ${name} are left out`, () => toJson([...this[name]]))) ??
      "[]";
    const [messages, tools] = await Promise.all([copy("messages"), copy("tools")]);
    const feedback = String(this.feedback ?? "").trim() || undefined;
    if (messages === "[]" && score === undefined) return;
    const idempotencyKey = newId();

    const send = async (signal: AbortSignal) => {
      const [path, options] = [{ workspace }, { idempotencyKey, signal, ...ONE_SLOW_TRY }];
      // By its age, the gateway turns away a run whose user was erased while it waited.
      const ages = { age_seconds: since(this.#began), score_age_seconds: since(ended) };
      const fields = { run_id: this.id, user, feedback, ...ages };
      if (messages === "[]" && score !== undefined) {
        const body = { ...fields, score };
        mustHave((await http.request("POST", `${W}/outcomes`, { path, body }, options)).score);
        return undefined;
      }
      const trajectory: Schemas["Trajectory"] = {
        ...fields,
        score,
        messages: JSON.parse(messages),
        tools: JSON.parse(tools),
        generated_run_id: !this.#options.runId,
        task_id: this.#options.taskId,
        tags: this.#options.tags,
        metadata: error === undefined ? {} : { raised: String(Object(error).name ?? "Error") },
      };
      const parts = { path, body: { trajectories: [trajectory] } };
      const job = await http.request("POST", `${W}/trajectories`, parts, options);
      mustHave(job.progress);
      return job;
    };
    const chars = messages.length + tools.length + (feedback?.length ?? 0);
    this.job = await sender.send({ workspace, user, chars, send }, this.#timeoutMs);
  }

  #validScore(): number | undefined {
    if (this.score === undefined || this.score === null) return undefined;
    const score = Number(this.score);
    if (score >= 0 && score <= 1) return score;
    this.#services.warn("The run goes to Remq without its score, which must be from 0 to 1");
    return undefined;
  }

  async #carryingOn<T>(consequence: string, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const why = error instanceof RemqError ? error.message : String(error).split("\n")[0];
      this.#services.warn(`${consequence}: ${why}`);
      return undefined;
    }
  }
}

/** Another server's JSON must not reach a prompt, or pass for a receipt. */
function mustHave<T>(field: T | undefined): T {
  if (field !== undefined) return field;
  throw new PermanentError("the answer is not Remq's: check the URL", { code: "not_remq" });
}

function since(time: number): number {
  return Math.max(Date.now() - time, 0) / 1000;
}
