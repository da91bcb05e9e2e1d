// What was learned in the last seven days, and what that prevented.

import { h } from "../lib/dom.js";
import { count, number, series } from "../lib/format.js";
import { link } from "../lib/route.js";
import { memoryList } from "./memory-summary.js";
import { empty } from "./states.js";
import { stoppedCall } from "./stopped-calls.js";
import { prose } from "./text.js";
import { card, muted, notice, time } from "./widgets.js";

const SORTS = ["playbook", "lesson", "rule", "guide", "fact", "statement"];
const SOURCES = { trajectory: "run", conversation: "conversation", note: "note" };

export function learnedCard({ workspace, week }) {
  const { learned, sources, changed, highlights } = week;
  const sorts = [...new Set([...SORTS, ...Object.keys(learned)])].filter((sort) => learned[sort]);
  const arrived = series(
    Object.entries(SOURCES).map(([k, n]) => sources[k] && count(sources[k], n)),
  );
  const story = [
    arrived ? `${arrived} came in the last 7 days.` : "No runs came in the last 7 days.",
    changed > 0 && ` ${count(changed, "older memory", "older memories")} changed.`,
  ];
  return card(
    "Learned this week",
    h(
      "div.stack",
      h(
        "div",
        h(
          "div.tally",
          sorts.length
            ? sorts.map((sort) => figure(learned[sort], sort))
            : figure(0, "", "new memories"),
        ),
        muted(story),
      ),
      highlights.length > 0 && h("div.highlights", memoryList(highlights)),
      !highlights.length && whyNothing(workspace, week),
    ),
    h("a", { href: link("memories") }, "All memories"),
  );
}

function whyNothing(workspace, { harmful, sources }) {
  if (harmful.length) {
    const retired = h("a", { href: link("memories", { status: "retired" }) }, "retired as harmful");
    const were = count(harmful.length, "lesson was", "lessons were");
    return notice("warn", `${were} `, retired, ", since runs went worse with than without.");
  }
  if (workspace.awaiting_review) {
    return empty(
      "Nothing is approved yet",
      h("a", { href: link("review") }, "Review what waits"),
      ".",
    );
  }
  const jobs = h("a", { href: link("jobs") }, "Each job");
  return sources.trajectory && empty("No new lessons", jobs, " says what it made of its runs.");
}

export function preventedCard({ stopped, week: { harmfulLately, on_trial } }) {
  const how = [
    "Remq can stop a call that broke a rule before, if your agent asks first. Try one in the ",
    h("a", { href: link("playground", { try: "call" }) }, "Playground"),
    ".",
  ];
  const entries = [...harmfulLately.map(harmfulLesson), ...stopped.items.map(stoppedCall)];
  const [lesson, lessons] = ["harmful lesson retired", "harmful lessons retired"];
  return card(
    "Prevented this week",
    h(
      "div.stack",
      h(
        "div",
        h(
          "div.tally",
          figure(stopped.total, "call stopped", "calls stopped"),
          harmfulLately.length > 0 && figure(harmfulLately.length, lesson, lessons),
        ),
        on_trial > 0 && muted(`${count(on_trial, "lesson is", "lessons are")} on trial for harm.`),
      ),
      entries.length ? h("ul.list", entries) : empty("No call was stopped", how),
    ),
    h("a", { href: link("tools") }, "All tools"),
  );
}

function harmfulLesson({ id, when_to_use, reason, time: retiredAt }) {
  return h(
    "li.memory",
    h("a.title.clamp", { href: link("memories", { id }) }, prose(when_to_use)),
    h("div", reason),
    h("div.meta", "Retired as harmful", time(retiredAt)),
  );
}

function figure(amount, one, many = `${one}s`) {
  return h("p.figure", h("strong", number(amount)), " ", amount === 1 ? one : many);
}
