// Why a recalled memory came, from the signals of `explain`.

import { h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { memorySummary, record } from "./memory-summary.js";
import { badge, bar } from "./widgets.js";

// `closeness` counts how far a text stands out from unrelated ones, in standard deviations.
const MEANINGS = [
  [5, "Very close in meaning"],
  [3, "Close in meaning"],
  [1.5, "Somewhat close in meaning"],
  [-Infinity, "Not close in meaning"],
];

/** `namedTools` are those whose guides the request asked for. */
export function ranking(memories, namedTools) {
  const entry = (memory, at) => {
    const isNamed = memory.kind === "tool" && namedTools.includes(memory.metadata.tool);
    const why = isNamed
      ? "You named this tool, so its guide comes whatever the query."
      : [signals(memory), outOfOrder(memory, memories[at + 1])];
    return h(
      "li.ranked",
      h("span.rank", at + 1),
      h("div.stack.tight", memorySummary(memory), h("div.why.stack.tight", why)),
    );
  };
  return h("ol.list", memories.map(entry));
}

function signals({ explanation: { closeness, shared_words }, matched_words, relevance }) {
  const [, meaning] = MEANINGS.find(([least]) => closeness >= least) ?? [];
  const unseen = shared_words > 0 && "Shares words only with the requests that taught it.";
  return [
    h("div.gauge", bar([relevance, "good"]), h("strong", `${percent(relevance)} relevant`)),
    h("p", meaning ? `${meaning}.` : "Its meaning can't be compared, so words alone count."),
    matched_words.length
      ? h(
          "div.row",
          "Shares the words",
          matched_words.map((word) => badge(h("bdi", word), "info")),
        )
      : h("p", unseen || "Shares no word with the query."),
  ];
}

function outOfOrder(memory, next) {
  if (next?.kind !== memory.kind || next.explanation.score <= memory.explanation.score) return null;
  const lead = "It goes ahead of a better match";
  if (memory.kind === "personal") return h("p", `${lead}: facts and later words come first.`);
  if (!memory.outcomes.scored && !next.outcomes.scored) return null;
  const told = ({ outcomes }) => (outcomes.scored ? record(outcomes) : "no scored run");
  return h("p", `${lead} on its record: ${told(memory)}, against ${told(next)}.`);
}
