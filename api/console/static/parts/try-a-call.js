// Whether a check would stop a call.

import { api, ApiError, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { link } from "../lib/route.js";
import { input, textarea } from "./forms.js";
import { copyable, prose } from "./text.js";
import { card, muted, notice } from "./widgets.js";

export function callFields({ tool, input: given, messages, user }) {
  return [
    h(
      "div.columns",
      input("Tool", "tool", { value: tool, required: true, "data-start": true }),
      input("User", "user", { value: user, placeholder: "None" }),
    ),
    textarea("Arguments", "input", given, { rows: 3, placeholder: '{"order_id": "W17"}' }),
    textarea("The run so far (optional)", "messages", messages, {
      rows: 3,
      placeholder: "A JSON list of messages. Rules about earlier results need it.",
    }),
    h("div.row.end", h("button.button.primary", "Check")),
  ];
}

export async function checked(workspace, { tool, input: given = "", messages = "", user }) {
  const url = within(workspace);
  const name = tool.trim();
  const call = {
    tool: name,
    input: /^\s*\{/.test(given) ? parsed(given, "arguments") : given || {},
  };
  const run = messages.trim() ? parsed(messages, "messages") : null;
  const body = { call, messages: run?.messages ?? run, user: user || null, preview: true };
  const { warnings, text } = await api.post(url`/check`, body);
  if (warnings.length) {
    const list = h("ul.list", warnings.map(warning));
    return h(
      "div.columns",
      card("It would be stopped", list),
      copyable("What the model gets", text),
    );
  }
  const rules = h("a", { href: link("tools", { id: name }) }, "this tool's rules");
  return h(
    "div.card.stack",
    notice("good", h("strong", "It would go ahead. "), "It breaks none of ", rules, "."),
    !run && muted("Without the run so far, only rules about the arguments were tried."),
  );
}

function warning({ text, failed, of }) {
  const record = `${number(failed)} of ${count(of, "such call")} went wrong`;
  return h("li.memory", prose(text), of > 0 && h("div.meta", record));
}

function parsed(text, what) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ApiError({ detail: `The ${what} aren't JSON: ${error.message}`, status: 422 });
  }
}
