// One job: how far it is, why it failed, and what it made.

import { api, path, unlessMissing, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, number, words } from "../lib/format.js";
import { link } from "../lib/route.js";
import { receipt } from "../parts/erasure.js";
import { opening, subjectNames } from "../parts/job-subject.js";
import { isUnfinished, jobActions, jobBadges, jobProgress } from "../parts/job-summary.js";
import { live } from "../parts/live.js";
import { memoryList } from "../parts/memory-summary.js";
import { skips } from "../parts/skips.js";
import { empty, later } from "../parts/states.js";
import { verbatim } from "../parts/text.js";
import { card, facts, heading, muted, notice, time } from "../parts/widgets.js";

const MEMORIES_SHOWN = 20;

export function job({ params: { id }, signal }) {
  const load = () => api.get(path`v1/jobs/${id}`, { subject: true });
  return live(signal, load, draw, { isBusy: isUnfinished });
}

function draw(found) {
  const { kind, error, reverted_by } = found;
  const undoing = reverted_by && h("a", { href: link("jobs", { id: reverted_by }) }, "another job");
  return [
    heading(`${words(kind)} job`, {
      back: "Jobs",
      about: opening(found),
      actions: jobActions(found, ""),
    }),
    error &&
      notice(
        isUnfinished(found) ? "warn" : "bad",
        h("strong", isUnfinished(found) ? "What holds it up " : "Why it failed "),
        h("code", error.code),
        h("p", verbatim(error.message)),
      ),
    undoing && notice("warn", "What this job taught was taken back by ", undoing, "."),
    h("div.columns.with-aside", h("div.stack", results(found)), card("Details", details(found))),
  ];
}

function details(found) {
  const { created_at, started_at, finished_at, usage } = found;
  const seconds = (Date.parse(finished_at) - Date.parse(started_at)) / 1000;
  return facts([
    ["Status", h("span", { role: "status" }, jobBadges(found))],
    ["Workspace", h("bdi", found.workspace ?? "All")],
    ...subjectNames(found),
    ["Parts", jobProgress(found)],
    ["Attempts", number(found.attempts)],
    ["Submitted", time(created_at)],
    ["Took", started_at && finished_at && duration(seconds)],
    ["LLM calls", number(usage.llm_calls)],
    usage.llm_calls && [
      "Tokens",
      `${number(usage.prompt_tokens)} in, ${number(usage.completion_tokens)} out`,
    ],
    ["Id", h("code", found.id)],
  ]);
}

function results(found) {
  const { created, updated, skipped, removed } = found.result;
  const cards = [
    removed && receipt(found),
    created.length &&
      card(count(created.length, "new memory", "new memories"), listed(found, created)),
    updated.length &&
      card(count(updated.length, "changed memory", "changed memories"), listed(found, updated)),
    skipped.length && card(`${number(skipped.length)} skipped`, skips(skipped)),
  ].filter(Boolean);
  if (cards.length) return cards;
  const nothing = isUnfinished(found) ? "No results yet" : "It changed no memory";
  return h("div.card", empty(nothing));
}

function listed(found, ids) {
  if (isUnfinished(found)) return muted("They are listed when the job ends.");
  const url = within(found.workspace);
  return later(async () => {
    const get = (id) => api.get(url`/memories/${id}`).catch(unlessMissing);
    const memories = (await Promise.all(ids.slice(0, MEMORIES_SHOWN).map(get))).filter(Boolean);
    const unlisted = ids.length - memories.length;
    return [memoryList(memories), unlisted > 0 && muted(`${number(unlisted)} not shown.`)];
  });
}
