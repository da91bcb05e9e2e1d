// A memory in brief, as lists show it.

import { h } from "../lib/dom.js";
import { capital, count, decimal } from "../lib/format.js";
import { link } from "../lib/route.js";
import { prose } from "./text.js";
import { badge, time } from "./widgets.js";

const PREVIEW_CHARS = 600;

export function memoryList(memories) {
  return h(
    "ul.list",
    memories.map((memory) => h("li", memorySummary(memory))),
  );
}

export function memorySummary(memory) {
  // A personal memory's `when_to_use` only helps the search.
  const isPersonal = memory.kind === "personal";
  const title = preview(isPersonal ? memory.content : memory.when_to_use);
  return h(
    "article.memory",
    h("a.title.clamp", { href: link("memories", { id: memory.id }) }, title),
    !isPersonal && h("div.clamp", preview(memory.content)),
    h(
      "div.meta",
      memoryBadges(memory),
      memory.tags.map((tag) => h("code", tag)),
      memory.user && h("bdi", memory.user),
      memory.support > 1 && h("span", `learned ${count(memory.support, "time")}`),
      memory.outcomes.scored > 0 && h("span", record(memory.outcomes)),
      time(memory.valid_from ?? memory.updated_at),
    ),
  );
}

export function memoryBadges(memory) {
  const { kind, status, metadata, outcomes } = memory;
  const noun = nounFor(memory);
  const tones = { task: "good", personal: "violet", tool: "info" };
  return [
    badge(capital(noun), noun === "statement" ? "" : tones[kind]),
    typeof metadata.type === "string" && metadata.type !== noun && badge(metadata.type),
    status !== "active" && badge(capital(status), "warn"),
    status === "active" && memory.awaits_review && badge("A change awaits review", "warn"),
    outcomes.trial && badge("On trial", "warn"),
  ];
}

export function nounFor({ kind, author, metadata }) {
  if (kind === "personal") return author === "extractive" ? "statement" : "fact";
  if (kind === "tool" && metadata?.type === "rule") return "rule";
  if (kind === "tool") return author === "direct" ? "tool note" : "guide";
  return metadata?.type === "playbook" ? "playbook" : "lesson";
}

export function record({ scored, mean }) {
  return `mean score ${decimal(mean)} in ${count(scored, "run")}`;
}

function preview(text) {
  return prose(text.length > PREVIEW_CHARS ? `${text.slice(0, PREVIEW_CHARS)}…` : text);
}
