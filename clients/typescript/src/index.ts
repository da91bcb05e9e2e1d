export { Client, type ClientOptions, type WriteOptions } from "./client.ts";
export {
  CallerError,
  CallStopped,
  Conflict,
  JobFailed,
  NotFound,
  PermanentError,
  RemqError,
  RetryableError,
} from "./errors.ts";
export type { RequestOptions } from "./http.ts";
export type { Run, RunOptions } from "./run.ts";
export type { Check, Job, Messages, Outcome, Retrieval, Schemas } from "./types.ts";
