// One memory: what it says, what taught it, and how it has changed.

import { may } from "../lib/access.js";
import { api, everyItem, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, count, date, decimal } from "../lib/format.js";
import { link } from "../lib/route.js";
import { evidence } from "../parts/evidence.js";
import { memoryActions } from "../parts/memory-actions.js";
import { memoryHistory } from "../parts/memory-history.js";
import { memoryBadges, nounFor, record } from "../parts/memory-summary.js";
import { isPlaybook, playbookLines } from "../parts/playbook.js";
import { prose } from "../parts/text.js";
import { card, facts, folded, heading, notice, time } from "../parts/widgets.js";

const TRIGGERS_SHOWN = 5;
const AUTHORS = { extractive: "Code, with no LLM", direct: "A direct write" };

export async function memory({ workspace, params: { id } }) {
  const url = within(workspace);
  const [found, triggers, versions, { review }] = await Promise.all([
    api.get(url`/memories/${id}`),
    api.get(url`/memories/${id}/triggers`),
    everyItem(url`/memories/${id}/history`),
    api.get(url``),
  ]);
  const mayWord = may(review && found.kind !== "personal" ? "admin" : "write");
  const lines = isPlaybook(found) && (await playbookLines(found));
  // The lines are what runs teach, which is not what is served after an edit or under review.
  const isAsTaught = lines && !found.rewritten.includes("content") && !review;
  const origin = found.kind === "personal" ? "Where it was said" : "The steps that taught it";
  return [
    heading(capital(nounFor(found)), { back: "Memories", actions: memoryActions(found, mayWord) }),
    h(
      "div.columns.with-aside",
      h(
        "div.stack",
        standing(found),
        wording(found, isAsTaught && lines),
        lines && !isAsTaught && card("What its runs teach", lines),
        found.kind === "task" && foundBy(found, triggers),
        !lines && found.sources.length > 0 && card(origin, evidence(found)),
      ),
      h(
        "div.stack",
        card("Details", details(found)),
        card("History", memoryHistory(found, versions, mayWord)),
      ),
    ),
  ];
}

function standing({ id, status, awaits_review, valid_to, outcomes }) {
  if (awaits_review) {
    const what = status === "pending" ? "No agent gets it yet" : "A change to it isn't served yet";
    return notice(
      "warn",
      `${what}: `,
      h("a", { href: link("review", { proposal: id }) }, "review it"),
      ".",
    );
  }
  if (status === "retired") return notice("warn", "It is retired, so no agent gets it.");
  if (status === "superseded") {
    return notice("warn", `A newer fact superseded it${valid_to ? ` on ${date(valid_to)}` : ""}.`);
  }
  const trial = "It is on trial: half of its runs go without it, to see whether it does harm.";
  return outcomes.trial && notice("warn", trial);
}

function wording(found, lines) {
  const asText = h("details", h("summary", "As an agent gets it"), h("pre", found.content));
  return h(
    "section.card.stack.wording",
    h("div", h("h2.label", "When to use it"), h("p.when", prose(found.when_to_use))),
    lines ? [lines, asText] : h("div", h("h2.label", "Content"), h("p", prose(found.content))),
  );
}

function foundBy(found, { when_to_use, content, requests }) {
  const leftOut = [when_to_use, content].filter((text) => !Object.values(found).includes(text));
  const texts = [...leftOut, ...requests].map((text) => text.trim());
  const note = "Queries are matched on these words. Other users' agents never see them.";
  const lines = texts.map((text) => h("p", prose(text)));
  return (
    texts.length > 0 &&
    card(
      "Private triggers",
      h("div.stack.tight", h("p.muted", note), folded(lines, TRIGGERS_SHOWN)),
    )
  );
}

function details(found) {
  const { kind, user, metadata, outcomes, valid_from, valid_to, tags, expires_at } = found;
  const tools = [metadata.tools ?? metadata.tool].flat().filter((name) => typeof name === "string");
  const toolLink = (id) => h("a", { href: link("tools", { id }) }, h("code", id));
  return facts([
    ["Kind", h("div.row", memoryBadges(found))],
    ["User", user && h("a", { href: link("users", { id: user }) }, user)],
    ["Holds", valid_from && `from ${date(valid_from)}${valid_to ? ` to ${date(valid_to)}` : ""}`],
    ["Written by", writtenBy(found)],
    ["Learned", count(found.support, "time")],
    ["Last learned", found.learned_at && time(found.learned_at)],
    [
      "Tags",
      tags.length > 0 &&
        h(
          "div.row",
          tags.map((tag) => h("code", tag)),
        ),
    ],
    ["Expires", expires_at && time(expires_at)],
    ["Confidence", decimal(found.confidence)],
    ["Served to", count(outcomes.served, "run")],
    ["Record", outcomes.scored > 0 && record(outcomes)],
    ["Tools", kind !== "personal" && tools.length > 0 && h("div.row", tools.map(toolLink))],
    ["Id", h("code", found.id)],
  ]);
}

function writtenBy({ author, rewritten }) {
  const first = Object.hasOwn(AUTHORS, author) ? AUTHORS[author] : author;
  if (rewritten.includes("content")) return "A person, who rewrote it";
  return rewritten.length ? `${first}. A person rewrote when to use it` : first;
}
