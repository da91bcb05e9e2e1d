// What a job didn't store, and why.

import { h } from "../lib/dom.js";
import { number, words } from "../lib/format.js";
import { verbatim } from "./text.js";
import { badge, folded, muted } from "./widgets.js";

const UNFOLDED = 5;

export function skips(skipped) {
  const ofReason = ([reason, alike]) => {
    const different = Map.groupBy(alike, ({ detail, text }) => JSON.stringify([detail, text]));
    const entries = [...different.values()].map(entry);
    return h(
      "li.stack.tight",
      h("div.row", h("strong", words(reason)), h("code", reason), badge(number(alike.length))),
      folded(entries, UNFOLDED, reason),
    );
  };
  return h("ul.list", [...Map.groupBy(skipped, (skip) => skip.reason)].map(ofReason));
}

function entry(same) {
  const [{ detail, text }] = same;
  return h(
    "div.skip",
    muted(verbatim(detail), same.length > 1 && ` (${number(same.length)} times)`),
    text && h("blockquote", verbatim(text)),
  );
}
