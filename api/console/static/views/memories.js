// Searching and filtering memories.

import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { link, remember } from "../lib/route.js";
import { input, searchForm, select } from "../parts/forms.js";
import { memoryList } from "../parts/memory-summary.js";
import { empty, fill } from "../parts/states.js";
import { heading, numberedPager } from "../parts/widgets.js";

const IN_A_PAGE = 25;
// A kind, and after the colon a type.
const KINDS = [
  ["", "All kinds"],
  ["task:playbook", "Playbooks"],
  ["task:recovery", "Lessons on errors"],
  ["task", "All task memories"],
  ["personal", "Facts and statements"],
  ["tool:rule", "Rules"],
  ["tool", "Guides and rules"],
];
const STATUSES = [
  ["", "Active"],
  ["pending", "Pending"],
  ["retired", "Retired"],
  ["superseded", "Superseded"],
  ["all", "Any status"],
];

export async function memories({ workspace, params, signal }) {
  const results = h("div.card");
  const filter = (values) => {
    if (signal.aborted) return;
    remember(values);
    fill(results, () => found(workspace, values), { keepOld: true });
  };
  const placeholder = 'Words, or a "phrase"';
  const filters = searchForm(
    "form.filters",
    filter,
    input("Search", "search", { type: "search", value: params.search, placeholder }),
    select("Kind", "kind", params.kind, KINDS),
    select("Status", "status", params.status, STATUSES),
    input("User", "user", { value: params.user, placeholder: "Anyone" }),
  );
  await fill(results, () => found(workspace, params));
  return [
    heading("Memories", { about: "What this workspace has learned, newest first." }),
    filters,
    results,
  ];
}

async function found(workspace, { search, kind: sort = "", status, user, page }) {
  const [kind, type] = sort.split(":");
  const query = { search, kind, type, status, user: user?.trim() };
  const list = (paging) => api.get(within(workspace)`/memories`, { ...query, ...paging });
  const { total } = await list({ limit: 1 });
  if (total) {
    const { offset, footer } = numberedPager(page, IN_A_PAGE, total, "memory", "memories");
    return [memoryList((await list({ offset, limit: IN_A_PAGE })).items), footer];
  }
  if (search || kind || status || user) {
    const byMeaning = h("a", { href: link("playground", { query: search }) }, "playground");
    return empty(
      "No memory matches",
      "This search goes by words. The ",
      byMeaning,
      " goes by meaning too.",
    );
  }
  const { total: pending } = await list({ status: "pending", limit: 1 });
  const [section, label] = pending ? ["review", "Review what waits"] : ["send", "Send some traces"];
  return empty("No memories yet", h("a", { href: link(section) }, label), " to make some.");
}
