// What a retrieval left out, and why.

import { api, unlessMissing, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { link } from "../lib/route.js";
import { nounFor } from "./memory-summary.js";
import { later } from "./states.js";
import { prose } from "./text.js";
import { badge, card, folded } from "./widgets.js";

const SHOWN = 3;

export function leftOutCard(entries) {
  const group = async ([message, alike]) => {
    const names = folded(await Promise.all(alike.map(entry)), SHOWN, message);
    return h("li.stack.tight", h("strong", prose(message)), names);
  };
  const groups = [...Map.groupBy(entries, ({ message }) => message)];
  const list = async () => h("ul.list", await Promise.all(groups.map(group)));
  return entries.length > 0 && card("Left out", later(list));
}

async function entry({ type, id, workspace }) {
  const url = within(workspace);
  const memory = type === "memory" && (await api.get(url`/memories/${id}`).catch(unlessMissing));
  const title = memory && (memory.kind === "personal" ? memory.content : memory.when_to_use);
  return h(
    "div",
    badge(capital(memory ? nounFor(memory) : type)),
    " ",
    memory
      ? h("a.quiet", { href: link("memories", { workspace, id }) }, prose(title))
      : h("bdi", id),
  );
}
