// Every tool that has been called.

import { everyItem, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { empty } from "../parts/states.js";
import { failures, PERFORMANCE, toolLink } from "../parts/tool-summary.js";
import { heading, numberedPager, table, tabs } from "../parts/widgets.js";

const IN_A_PAGE = 50;
const ORDERS = new Map([
  ["", ["Most failures", (tool) => -failures(tool)]],
  ["success", ["Lowest success", (tool) => tool.success_rate]],
  ["calls", ["Most calls", (tool) => -tool.calls]],
  ["time", ["Slowest", (tool) => -(tool.seconds?.p50 ?? -1)]],
  ["name", ["Name", () => 0]], // as they come
]);

export async function tools({ workspace, params: { sort = "", page } }) {
  const [, key] = ORDERS.get(sort) ?? ORDERS.get("");
  const all = (await everyItem(within(workspace)`/tools`)).sort((a, b) => key(a) - key(b));
  const { offset, footer } = numberedPager(page, IN_A_PAGE, all.length, "tool");
  const shown = all.slice(offset, offset + IN_A_PAGE);
  const labels = Object.fromEntries([...ORDERS].map(([name, [label]]) => [name, label]));
  const none = empty(
    "No tool calls yet",
    "They are counted from traces, or from POST …/tool-calls.",
  );
  return [
    heading("Tools", {
      about: "How each tool's calls have gone.",
      actions: tabs("sort", sort, labels),
    }),
    h("div.card", all.length ? [table({ Tool: toolLink, ...PERFORMANCE }, shown), footer] : none),
  ];
}
