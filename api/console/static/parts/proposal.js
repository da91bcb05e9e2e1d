// One proposal as a reviewer reads it: its words, what changed, and its evidence.

import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { link } from "../lib/route.js";
import { evidence } from "./evidence.js";
import { playbookLines } from "./playbook.js";
import { later } from "./states.js";
import { prose } from "./text.js";
import { card, muted, time } from "./widgets.js";

const NOUNS = new Map([
  ["recovery", "lesson on an error"],
  ["environment", "list of project facts"],
]);
const TAGS = { same: "p", added: "ins", removed: "del" };

export const titleOf = ({ proposed }) => proposed.when_to_use;

export function typeOf({ type, approved }) {
  return capital(`${approved ? "changed" : "new"} ${NOUNS.get(type) ?? type}`);
}

export function proposalCard(proposal, buttons) {
  const { id, type, approved, memory, metadata, since } = proposal;
  return h(
    "div.stack",
    card(
      typeOf(proposal),
      h(
        "div.stack",
        wording(proposal, "when_to_use", "When to use it"),
        wording(proposal, "content", "Content"),
        memory.author === "direct" &&
          Object.keys(metadata).length > 0 &&
          h("div", h("h3.label", "Metadata"), h("pre", JSON.stringify(metadata))),
        forOthers(proposal),
        h(
          "div.meta",
          h("span", "Waiting since ", time(since)),
          approved && h("span", "Agents get the approved wording meanwhile"),
          h("a", { href: link("memories", { id }) }, "Its page and history"),
        ),
      ),
      h("div.row", buttons),
    ),
    type === "playbook"
      ? card(
          "The runs behind each line",
          later(() => playbookLines(memory)),
        )
      : memory.sources.length > 0 && card("Evidence", evidence(memory)),
  );
}

function wording({ changes, approved }, name, label) {
  const lines = changes.filter(({ field }) => field === name);
  const line = ({ change, text }) => h(approved ? TAGS[change] : "p", prose(text));
  return h("div", h("h3.label", label), h("div.changes.proposed", lines.map(line)));
}

function forOthers({ proposed, shared }) {
  if (!shared) return muted("Only the users whose runs taught it would get it, for now.");
  if (shared.when_to_use === proposed.when_to_use && shared.content === proposed.content)
    return null;
  return h(
    "details",
    h("summary", "Other users get it without any one user's words"),
    h("pre", `${shared.when_to_use}\n${shared.content}`),
  );
}
