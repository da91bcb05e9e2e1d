// What a retrieval left out, and why.

import { api, unlessMissing, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { link } from "../lib/route.js";
import { nounFor } from "./memory-summary.js";
import { later } from "./states.js";
import { prose } from "./text.js";
import { badge, card } from "./widgets.js";

export function leftOutCard(entries) {
  const list = async () => h("ul.list", await Promise.all(entries.map(entry)));
  return entries.length > 0 && card("Left out", later(list));
}

async function entry({ type, id, workspace, message }) {
  const url = within(workspace);
  const memory = type === "memory" && (await api.get(url`/memories/${id}`).catch(unlessMissing));
  const title = memory && (memory.kind === "personal" ? memory.content : memory.when_to_use);
  return h(
    "li.memory",
    memory
      ? h("a.title.clamp", { href: link("memories", { workspace, id }) }, prose(title))
      : h("strong", h("bdi", id)),
    h("div", badge(capital(memory ? nounFor(memory) : type)), " ", prose(message)),
  );
}
