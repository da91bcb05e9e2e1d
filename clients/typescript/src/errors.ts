import type { Job, Schemas } from "./types.ts";

type Details = Partial<Pick<Schemas["Problem"], "status" | "field" | "errors">> & {
  code: string;
  retryAfterMs?: number;
  cause?: unknown;
};

/** The parent of every error that the client makes. */
export class RemqError extends Error {
  override name = "RemqError";
  /** A stable name for the cause. */
  readonly code: string;
  /** Of the HTTP answer, if there was one. */
  readonly status: number | undefined;
  /** The part of the request that is wrong, such as `trajectories[2].score`. */
  readonly field: string | undefined;
  /** The first faults, if there are several. */
  readonly errors: Schemas["Fault"][];
  /** How long the gateway asked to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, details: Details) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = details.code;
    this.status = details.status;
    this.field = details.field ?? undefined;
    this.errors = details.errors ?? [];
    this.retryAfterMs = details.retryAfterMs;
  }
}

/** The request is wrong, and would be refused again. */
export class CallerError extends RemqError {
  override name = "CallerError";
}

export class NotFound extends CallerError {
  override name = "NotFound";
}

export class Conflict extends CallerError {
  override name = "Conflict";
}

/** Remq is down, slow or busy. The same request may work later. */
export class RetryableError extends RemqError {
  override name = "RetryableError";
}

/** Remq failed, and its operator has to look into it. */
export class PermanentError extends RemqError {
  override name = "PermanentError";
}

/** A job that was waited for has failed or was cancelled. `job` says what it did get done. */
export class JobFailed extends RemqError {
  override name = "JobFailed";
  readonly job: Job;

  constructor(job: Job) {
    const how = job.error ? `failed: ${job.error.message}` : "was cancelled";
    super(`job ${job.id} ${how}`, { code: job.error?.code ?? "cancelled" });
    this.job = job;
  }
}

/** A guarded tool throws this in place of running. Its message is for the model. */
export class CallStopped extends RemqError {
  override name = "CallStopped";
  readonly warnings: Schemas["RuleWarning"][];

  constructor(check: Schemas["Check"]) {
    super(check.text, { code: "call_stopped" });
    this.warnings = check.warnings;
  }
}

export function invalid(field: string, detail: string): CallerError {
  return new CallerError(`${field}: ${detail}`, { code: "invalid_request", field });
}

/** The error that an answer stands for. `body` is its JSON, if it had any. */
export function errorOf(response: Response, body: unknown): RemqError {
  const { status } = response;
  const problem = isProblem(body)
    ? body
    : {
        code: "not_remq",
        detail: `the server answered ${status}, and not as Remq does: check the URL`,
      };
  const retryAfterMs = Number(response.headers.get("Retry-After")) * 1000 || undefined;
  return new (familyOf(status))(problem.detail, { ...problem, status, retryAfterMs });
}

function familyOf(status: number): typeof RemqError {
  if ([429, 502, 503, 504].includes(status)) return RetryableError;
  if (status === 404) return NotFound;
  if (status === 409) return Conflict;
  return status >= 400 && status < 500 ? CallerError : PermanentError;
}

function isProblem(body: unknown): body is Schemas["Problem"] {
  const { code, detail } = Object(body);
  return typeof code === "string" && typeof detail === "string";
}
