// What a workspace has learned this week, what that prevented, and what needs someone.

import { api, everyItem, path, unlessMissing, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number, percent } from "../lib/format.js";
import { link } from "../lib/route.js";
import { attentionCard, needs } from "../parts/attention.js";
import { impactCard } from "../parts/impact.js";
import { live } from "../parts/live.js";
import { learnedCard, preventedCard } from "../parts/this-week.js";
import { failures, toolLink } from "../parts/tool-summary.js";
import { card, facts, heading, table } from "../parts/widgets.js";
import { settingsCard } from "../parts/workspace-settings.js";
import { welcome } from "./send.js";

const SHOWN = 4;

export async function overview(context) {
  const { workspace, params, signal } = context;
  const [found, anyJob, service] = await Promise.all([
    api.get(within(workspace)``).catch(unlessMissing),
    api.get(path`v1/jobs`, { workspace, limit: 1 }),
    api.get(path`ready`),
  ]);
  if (!found || !(found.memories || found.sources || anyJob.total)) {
    return welcome(context, anyJob.total, found);
  }
  const about = service.llm
    ? ["Memories are written by code and by the model ", h("code", service.llm), "."]
    : "No LLM is set, so memories are extracted by code.";
  const state = await live(
    signal,
    () => load(workspace, params.experiment),
    (loaded) => draw(loaded, service),
  );
  return [heading("Overview", { about }), state];
}

async function load(name, experiment) {
  const url = within(name);
  const jobs = (status) =>
    api.get(path`v1/jobs`, { workspace: name, status, reverted: false, subject: true, limit: 3 });
  const [workspace, { since, ...week }, impact, earlier, tools, queued, running, failed] =
    await Promise.all([
      api.get(url``),
      api.get(url`/overview`), // `since` is left out of the state, or every poll would redraw
      api.get(url`/impact`),
      experiment && api.get(url`/impact`, { experiment }),
      everyItem(url`/tools`),
      ...["queued", "running", "failed"].map(jobs),
    ]);
  const stopped = await api.get(url`/stopped-calls`, { since, limit: SHOWN });
  week.harmfulLately = week.harmful.filter(({ time }) => Date.parse(time) >= Date.parse(since));
  return { workspace, week, impact, earlier, tools, queued, running, failed, stopped };
}

function draw(state, service) {
  const { workspace, impact, earlier } = state;
  return [
    attentionCard(needs(state)),
    h("div.columns.level", learnedCard(state), preventedCard(state)),
    h(
      "div.columns.with-aside",
      h("div.stack", impactCard(earlier || impact, impact), failingTools(state)),
      h("div.stack", settingsCard(workspace), totalsCard(state, service)),
    ),
  ];
}

function failingTools({ tools }) {
  const worst = tools.filter(failures).sort((one, other) => failures(other) - failures(one));
  const columns = {
    Tool: toolLink,
    Failed: (tool) => `${number(failures(tool))} of ${count(tool.calls, "call")}`,
    Share: (tool) => percent(failures(tool) / tool.calls),
  };
  return worst.length > 0 && card("Tools that fail most", table(columns, worst.slice(0, SHOWN)));
}

function totalsCard({ workspace, queued, running }, service) {
  const { memories, sources, tokens_used, tokens_used_today } = workspace;
  const queue = `${number(running.total)} running, ${number(queued.total)} waiting`;
  const tokens = `${number(tokens_used)}, of them ${number(tokens_used_today)} today (UTC)`;
  return card(
    "In all",
    facts([
      ["Memories", h("a", { href: link("memories") }, `${number(memories)} active`)],
      ["From", count(sources, "source")],
      ["Jobs", h("a", { href: link("jobs") }, queue)],
      (service.llm || tokens_used > 0) && ["LLM tokens", tokens],
    ]),
  );
}
