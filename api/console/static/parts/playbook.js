// A playbook as steps, branches and pitfalls. Each line opens the runs behind it.

import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { evidence } from "./evidence.js";
import { prose } from "./text.js";
import { badge, muted } from "./widgets.js";

const SECTIONS = {
  step: ["Steps", "ol", "good"],
  branch: ["Branches", "ul", "info"],
  pitfall: ["Pitfalls", "ul", "warn"],
  note: ["Notes", "ul", ""],
};

export const isPlaybook = ({ kind, metadata }) => kind === "task" && metadata.type === "playbook";

/** Null for one that has no runs behind it, as an imported one. */
export async function playbookLines({ workspace, id }) {
  const { items } = await api.get(within(workspace)`/memories/${id}/lines`);
  const section = ([name, [title, tag, tone]]) => {
    const lines = items.filter((line) => line.section === name);
    const list = h(
      `${tag}.lines.${tone}`,
      lines.map((line) => entry(workspace, line, tone)),
    );
    return lines.length > 0 && h("div", h("h3.label", title), list);
  };
  return items.length ? h("div.stack", Object.entries(SECTIONS).map(section)) : null;
}

function entry(workspace, { text, shown, runs, sources }, tone) {
  const cited = sources.toReversed().map(({ id, positions }) => ({ id, positions }));
  const opened = h("div.stack");
  const ontoggle = () =>
    opened.hasChildNodes() ||
    opened.append(
      ...[
        shown && shown !== text && muted("With its users' own words: ", prose(text)),
        evidence({ workspace, sources: cited }),
      ].filter(Boolean),
    );
  const counts = h("span.row", !shown && badge("Not shared"), badge(count(runs, "run"), tone));
  return h("li", h("details", { ontoggle }, h("summary", prose(shown || text), counts), opened));
}
