// An agent on the Vercel AI SDK that recalls lessons, has its calls checked, and teaches Remq.

import { generateText, isStepCount, type LanguageModel, type ModelMessage, tool } from "ai";
import type { Client, RunOptions } from "remq";
import { z } from "zod";

const tools = {
  get_order: tool({
    description: "Look an order up.",
    inputSchema: z.object({ order_id: z.string() }),
    execute: async ({ order_id }) => {
      if (!order_id.startsWith("#")) throw new Error("order not found: an id starts with #");
      return { order_id, status: "shipped" };
    },
  }),
};

export function answer(remq: Client, model: LanguageModel, task: string, options: RunOptions) {
  const messages: ModelMessage[] = [{ role: "user", content: task }];
  return remq.run(
    "support",
    task,
    async (run) => {
      const result = await generateText({
        model,
        instructions: `You help customers with their orders.\n\n${run.text}`,
        messages,
        tools: run.guard(tools),
        stopWhen: isStepCount(10),
      });
      run.messages = [...messages, ...result.responseMessages];
      return result.text;
    },
    { ...options, tools: Object.keys(tools) },
  );
}
