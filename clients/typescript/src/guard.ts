import { CallStopped } from "./errors.ts";
import type { Check, Messages } from "./types.ts";

type Checker = (tool: string, input: unknown, messages?: Messages) => Promise<Check>;
type Execute = (input: unknown, options?: { messages?: Messages }) => unknown;

/** Tools as the Vercel AI SDK has them: by name, each with an `execute(input, { messages })`. */
export function guarded<Tools extends Record<string, object>>(tools: Tools, check: Checker): Tools {
  const entries = Object.entries(tools).map(([name, tool]) => {
    const { execute } = tool as { execute?: Execute };
    if (!execute) return [name, tool];

    const checked: Execute = async (input, options) => {
      const found = await check(name, input, options?.messages);
      if (found.text) throw new CallStopped(found);
      return execute.call(tool, input, options);
    };
    // The SDK looks at once for a stream of results, so it can't be handed one in a promise.
    const streaming: Execute = async function* (input, options) {
      yield* (await checked(input, options)) as AsyncIterable<unknown>;
    };
    const plain: Execute = async (input, options) => lastOf(await checked(input, options));
    const streams = Object(execute)[Symbol.toStringTag] === "AsyncGeneratorFunction";
    return [name, { ...tool, execute: streams ? streaming : plain }];
  });
  return Object.fromEntries(entries);
}

async function lastOf(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}
