// What an agent would get for a query or a call, and why.

import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { remember } from "../lib/route.js";
import { commaList, form, input, textarea } from "../parts/forms.js";
import { leftOutCard } from "../parts/left-out.js";
import { ranking } from "../parts/ranking.js";
import { empty, fill } from "../parts/states.js";
import { copyable } from "../parts/text.js";
import { callFields, checked } from "../parts/try-a-call.js";
import { card, heading, tabs } from "../parts/widgets.js";

const QUERY = {
  hint: ["Type a task, as an agent would get it", "Name a user or tools to add their memories."],
  fields: queryFields,
  answer: recall,
};
const CALL = {
  hint: ["Give a call, as an agent would make it", "It is tried against its tool's rules."],
  fields: callFields,
  answer: checked,
};

export async function playground({ workspace, params }) {
  const isCall = params.try === "call";
  const { hint, fields, answer } = isCall ? CALL : QUERY;
  const results = h("div", h("div.card", empty(...hint)));
  const run = (values) => fill(results, () => answer(workspace, values));
  const submit = (values) => {
    remember({ ...params, ...values });
    run(values);
  };
  if (isCall ? params.tool : params.query) run(params);
  return [
    heading("Playground", {
      about: "See what an agent would get. Nothing here counts as a run, or is held out.",
      actions: tabs("try", isCall ? "call" : "", { "": "A query", call: "A call" }),
    }),
    form("form.card.stack", submit, fields(params)),
    results,
  ];
}

function queryFields({ query, user, tools, tags, top_k, max_tokens }) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const amount = { type: "number", min: 1, placeholder: "Default" };
  return [
    textarea("Query", "query", query, { rows: 2, required: true, "data-start": true, onkeydown }),
    h(
      "div.filters.even",
      input("User", "user", { value: user, placeholder: "None" }),
      input("Tools", "tools", { value: tools, placeholder: "Names, with commas" }),
      input("Tags", "tags", { value: tags, placeholder: "Any" }),
      input("Most of each kind", "top_k", { ...amount, value: top_k }),
      input("Most tokens", "max_tokens", { ...amount, value: max_tokens }),
      h("button.button.primary", "Retrieve"),
    ),
  ];
}

async function recall(workspace, { query, user, tools, tags, top_k, max_tokens }) {
  const named = commaList(tools);
  const { memories, text, left_out } = await api.post(within(workspace)`/retrieve`, {
    query,
    user: user?.trim() || null,
    tools: named.length ? named : null,
    tags: commaList(tags),
    top_k: Number(top_k) || null,
    max_tokens: Number(max_tokens) || null,
    explain: true,
    preview: true,
  });
  if (!text) {
    const why = left_out.length
      ? "Below is what came closest."
      : "No memory comes near this query.";
    const nothing = h("div.card", { role: "status" }, empty("An agent would get nothing", why));
    return h("div.stack", nothing, leftOutCard(left_out));
  }
  const came = memories.length > 0 && card("What came, and why", ranking(memories, named));
  return h(
    "div.columns",
    h("div.stack", came, leftOutCard(left_out)),
    copyable("What goes into the prompt", text),
  );
}
