// A memory's versions, newest first.

import { h } from "../lib/dom.js";
import { capital, count } from "../lib/format.js";
import { link } from "../lib/route.js";
import { rollBack } from "./memory-actions.js";
import { verbatim } from "./text.js";
import { button, time } from "./widgets.js";

const SHOWN = 6;

const isSettled = ({ status }) => ["active", "retired"].includes(status);

export function memoryHistory(memory, versions, mayWord) {
  const entries = versions
    .map((its, at) => entry(memory, its, versions[at - 1], mayWord))
    .reverse();
  const older = entries.slice(SHOWN);
  return [
    h("ol.timeline", entries.slice(0, SHOWN)),
    older.length > 0 &&
      h("details", h("summary", count(older.length, "older version")), h("ol.timeline", older)),
  ];
}

function entry(memory, version, before, mayWord) {
  const differs = ["when_to_use", "content", "status"].some((key) => version[key] !== memory[key]);
  const canReturn = mayWord && differs && [version, memory].every(isSettled);
  return h(
    `li.${version.version === memory.version ? "" : "past"}`,
    h("strong", `${version.version}. ${capital(version.cause)}`),
    h(
      "div.meta",
      time(version.time),
      version.job_id && h("a", { href: link("jobs", { id: version.job_id }) }, "its job"),
      canReturn && button("Roll back to this", () => rollBack(memory, version.version), "plain"),
    ),
    version.reason && h("blockquote", verbatim(version.reason)),
    before && ["when_to_use", "content"].map((key) => changedLines(before[key], version[key])),
  );
}

function changedLines(before, after) {
  if (before === after) return null;
  const [old, fresh] = [before, after].map((text) => new Set(text.split("\n")));
  const only = (lines, others, tag) =>
    [...lines].filter((line) => !others.has(line)).map((line) => h(tag, verbatim(line)));
  return h("div.changes", only(old, fresh, "del"), only(fresh, old, "ins"));
}
