// The people whom a workspace knows.

import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { link, remember } from "../lib/route.js";
import { input, searchForm } from "../parts/forms.js";
import { empty, fill } from "../parts/states.js";
import { heading, pager, table } from "../parts/widgets.js";

const COLUMNS = {
  User: ({ user }) => h("a.title", { href: link("users", { id: user }) }, h("bdi", user)),
  Facts: ({ facts }) => number(facts),
  Statements: ({ statements }) => number(statements),
  Sources: ({ sources }) => number(sources),
  "Tool calls": ({ tool_calls }) => number(tool_calls),
  Retrievals: ({ retrievals }) => number(retrievals),
};

export async function users({ workspace, params, signal }) {
  const results = h("div.card");
  const find = (values) => {
    if (signal.aborted) return;
    remember(values);
    fill(results, () => found(workspace, values), { keepOld: true });
  };
  const attributes = { type: "search", value: params.search, placeholder: "Part of a name" };
  const actions = searchForm("form", find, input("Find a user", "search", attributes));
  const about = "A statement is something that a user said. A fact is what an LLM drew from it.";
  await fill(results, () => found(workspace, params));
  return [heading("Users", { about, actions }), results];
}

async function found(workspace, { search, cursor }) {
  const page = await api.get(within(workspace)`/users`, { search, cursor, limit: 50 });
  if (page.total) return [table(COLUMNS, page.items), pager(page, "user")];
  if (search?.trim()) {
    return empty("No user matches", "Only the workspace ", h("bdi", workspace), " was searched.");
  }
  const when = "They appear when a conversation, run, tool call or retrieval names its user.";
  return empty("No users yet", when);
}
