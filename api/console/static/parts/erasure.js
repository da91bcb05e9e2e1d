// What an erasure removed.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { card, muted } from "./widgets.js";

// Messages that go with their run or conversation aren't counted on their own.
const REMOVED = {
  sources: ["run, conversation or note", "runs, conversations or notes"],
  memories: ["memory", "memories"],
  messages: ["message of a conversation that stays", "messages of conversations that stay"],
  tool_calls: ["tool call"],
  retrievals: ["record of what a run was served", "records of what runs were served"],
  versions: ["version in memories' history", "versions in memories' history"],
  quotes: ["copy of a recalled block", "copies of recalled blocks"],
};

/** A phrase for each sort of thing of which some went. */
export function erased(removed) {
  const some = Object.entries(REMOVED).filter(([field]) => removed[field]);
  return some.map(([field, nouns]) => count(removed[field], ...nouns));
}

export function receipt({ workspace, status, result: { removed } }) {
  const lines = erased(removed);
  if (removed.sources) lines[0] += ", with every message";
  const state =
    status === "succeeded"
      ? "The index and the files have been cleared of it too."
      : "None of it is served any more. The index and the files are cleared when this job succeeds.";
  return card(
    ["Erased from the workspace ", h("bdi", workspace)],
    h(
      "div.stack.tight",
      h(
        "ul",
        lines.map((line) => h("li.bullet", line)),
      ),
      muted(lines.length ? state : "Only traces were left, which aren't counted."),
    ),
  );
}
