import { CallerError, PermanentError } from "./errors.ts";
import { after } from "./http.ts";
import type { Job } from "./types.ts";

const MOST_CHARS = 32 * 1024 * 1024;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

export interface Item {
  workspace: string;
  user: string | undefined;
  chars: number;
  /** One try, which is safe to repeat. */
  send(signal: AbortSignal): Promise<Job | undefined>;
}

/** Sends each workspace's runs in order, and keeps each until it is accepted or refused. */
export class BackgroundSender {
  readonly #warn: (message: string) => void;
  /** Each with what to tell of its first try. */
  readonly #waiting = new Map<Item, (job?: Job) => void>();
  #stop = new AbortController();
  #round: Promise<void> = Promise.resolve();
  #isRoundQueued = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #pauseMs = 0;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  /** The job, if the first try makes one within `timeoutMs`. More tries follow. */
  async send(item: Item, timeoutMs: number): Promise<Job | undefined> {
    const chars = [...this.#waiting.keys()].reduce((sum, each) => sum + each.chars, item.chars);
    if (chars > MOST_CHARS) {
      this.#warn("A run is dropped: more than 32 MB would wait for Remq");
      return undefined;
    }
    const firstTry = new Promise<Job | undefined>((tell) => this.#waiting.set(item, tell));
    this.#queueRound();
    return within(timeoutMs, firstTry, () =>
      this.#warn(`The run is not handed over yet: Remq did not answer within ${timeoutMs} ms`),
    );
  }

  /** Drop a workspace's runs, or one user's. */
  purge(workspace: string, user?: string): void {
    for (const item of this.#waiting.keys()) {
      if (item.workspace === workspace && (user ?? item.user) === item.user) this.#finish(item);
    }
  }

  /** Try once more to send what waits, and drop what is left after `timeoutMs`. */
  async close(timeoutMs: number): Promise<void> {
    this.#queueRound();
    await within(timeoutMs, this.#round);
    if (this.#waiting.size) {
      this.#warn(`The client closed with ${this.#waiting.size} run(s) lost to Remq`);
    }
    for (const item of this.#waiting.keys()) this.#finish(item);
    this.#stop.abort();
    this.#stop = new AbortController();
  }

  #queueRound(): void {
    if (this.#isRoundQueued) return;
    this.#isRoundQueued = true;
    this.#round = this.#round.then(async () => {
      this.#isRoundQueued = false;
      clearTimeout(this.#timer);
      await this.#sendAll();
      const pauseMs = Math.min(2 * this.#pauseMs || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      this.#pauseMs = this.#waiting.size ? pauseMs : 0;
      if (this.#waiting.size) {
        this.#timer = after(pauseMs, () => this.#queueRound());
        Object(this.#timer).unref?.(); // a Remq that is down must not keep the process alive
      }
    });
  }

  async #sendAll(): Promise<void> {
    const heldUp = new Set<string>(); // a limit that one workspace has reached spares the others
    for (const [item, tell] of this.#waiting) {
      try {
        if (!heldUp.has(item.workspace)) this.#finish(item, await item.send(this.#stop.signal));
      } catch (error) {
        if (!this.#waiting.has(item)) continue;
        if (isRefusal(error)) {
          this.#warn(`Remq refused a run: ${error.message}`);
          this.#finish(item);
          continue;
        }
        if (!this.#pauseMs && !heldUp.size) {
          this.#warn(`${Object(error).message}. Sending goes on while this process lives`);
        }
        // A 500 may be this run's own fault, so the next gets its turn.
        if (!(error instanceof PermanentError)) heldUp.add(item.workspace);
      }
      tell();
    }
  }

  #finish(item: Item, job?: Job): void {
    this.#waiting.get(item)?.(job);
    this.#waiting.delete(item);
  }
}

/** Whether it would be refused again. A proxy's error page or a missing key may be mended. */
function isRefusal(error: unknown): error is CallerError {
  if (!(error instanceof CallerError)) return false;
  return error.status === 413 || !["not_remq", "unauthorized"].includes(error.code);
}

function within<T>(ms: number, work: Promise<T>, onLate?: () => void): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = after(ms, () => {
      onLate?.();
      resolve(undefined);
    });
    work.then(resolve).finally(() => clearTimeout(timer));
  });
}
