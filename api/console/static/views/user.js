// What is known of one user, on a timeline.

import { may } from "../lib/access.js";
import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, date, series } from "../lib/format.js";
import { go, link } from "../lib/route.js";
import { ask } from "../parts/dialog.js";
import { input } from "../parts/forms.js";
import { memoryBadges } from "../parts/memory-summary.js";
import { empty } from "../parts/states.js";
import { prose } from "../parts/text.js";
import { button, card, heading, muted, pager } from "../parts/widgets.js";

export async function user({ workspace, params: { id, cursor } }) {
  const url = within(workspace);
  const [found, page] = await Promise.all([
    api.get(url`/users/${id}`),
    api.get(url`/memories`, { user: id, status: "all", limit: 500, cursor }),
  ]);
  const about = ["In the workspace ", h("bdi", workspace), `: ${holdings(found)}.`];
  const actions = may("admin") && button("Erase this user", () => erase(found), "warning");
  const known = page.total
    ? [timeline(page.items), pager(page, "memory", "memories")]
    : empty("Nothing is remembered", "What this user says in a conversation will show here.");
  return [
    heading(found.user, { back: "Users", about, actions }),
    h("div.columns.with-aside", card("Timeline", known), card("Profile", profile(found.profile))),
  ];
}

function holdings({ facts, statements, sources, tool_calls, retrievals }) {
  const held = series([
    facts && count(facts, "active fact"),
    statements && count(statements, "active statement"),
    sources && count(sources, "source"),
    tool_calls && count(tool_calls, "tool call"),
    retrievals && count(retrievals, "retrieval record"),
  ]);
  return held || "nothing is active";
}

function timeline(memories) {
  const since = (memory) => Date.parse(memory.valid_from ?? memory.created_at);
  const days = Map.groupBy(
    memories.toSorted((one, other) => since(other) - since(one)),
    (memory) => date(since(memory)),
  );
  const day = ([name, ofThatDay]) => h("li", h("h3", name), h("div.stack", ofThatDay.map(entry)));
  return h("ol.timeline.days", [...days].map(day));
}

function entry(memory) {
  return h(
    `article.memory.${memory.status === "active" ? "" : "past"}`,
    h("a.title", { href: link("memories", { id: memory.id }) }, prose(memory.content)),
    h("div.meta", memoryBadges(memory), memory.valid_to && `held until ${date(memory.valid_to)}`),
  );
}

function profile(written) {
  if (!written?.lines.length)
    return empty("No profile", "It gathers allergies, health, home and standing instructions.");
  const topic = ([name, lines]) =>
    h(
      "div",
      h("h3.label", name),
      lines.map(({ text }) => h("p", prose(text))),
    );
  return h("div.stack", [...Map.groupBy(written.lines, (line) => line.topic)].map(topic));
}

function erase({ workspace, user: name }) {
  const url = within(workspace)`/users/${name}`;
  ask({
    title: "Erase this user?",
    body: [
      h(
        "p",
        "Every conversation, run and tool call of ",
        h("strong", h("bdi", name)),
        " in the workspace ",
        h("strong", h("bdi", workspace)),
        " goes for good, with all that they taught. This can't be undone.",
      ),
      muted("What other workspaces hold of this user stays."),
      input("Type erase to go on", "confirmation", { required: true, pattern: "[Ee]rase" }),
    ],
    verb: "Erase",
    danger: true,
    act: async () => go("jobs", { id: (await api.delete(url)).id }),
  });
}
