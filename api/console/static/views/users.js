// The people whom a workspace knows.

import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { go, link } from "../lib/route.js";
import { form, input } from "../parts/forms.js";
import { empty } from "../parts/states.js";
import { heading, pager, table } from "../parts/widgets.js";

const COLUMNS = {
  User: ({ user }) => h("a.title", { href: link("users", { id: user }) }, user),
  Facts: ({ facts }) => number(facts),
  Statements: ({ statements }) => number(statements),
  Sources: ({ sources }) => number(sources),
  "Tool calls": ({ tool_calls }) => number(tool_calls),
};

export async function users({ workspace, params: { cursor } }) {
  const page = await api.get(within(workspace)`/users`, { cursor });
  const about = "A statement is something that a user said. A fact is what an LLM drew from it.";
  const when = "They appear when a conversation, run, tool call or retrieval names its user.";
  const none = empty("No users yet", when);
  const lookUp = form(
    "form.row.look-up",
    (values) => go("users", values),
    input("Find a user", "id", { required: true, placeholder: "Exact name" }),
    h("button.button", "Open"),
  );
  return [
    heading("Users", { about, actions: page.total > 0 && lookUp }),
    h("div.card", page.total ? [table(COLUMNS, page.items), pager(page, "user")] : none),
  ];
}
