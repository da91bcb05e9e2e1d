// A job in brief, and what can be done to it.

import { may } from "../lib/access.js";
import { api, path, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, count, NOTHING, number, series, words } from "../lib/format.js";
import { go, link, reload } from "../lib/route.js";
import { ask, toast } from "./dialog.js";
import { erased } from "./erasure.js";
import { reasonField } from "./forms.js";
import { jobSubject } from "./job-subject.js";
import { verbatim } from "./text.js";
import { badge, bar, button, table, time } from "./widgets.js";

const TONES = { running: "info", succeeded: "good", failed: "bad", cancelled: "warn" };
const NOT_REVERTIBLE = ["erase", "revert", "profile", "outcome", "tool_tasks"];
const NOT_CANCELLABLE = ["erase", "revert"];
const ADMINS = ["erase", "revert", "import", "reindex", "compact", "check"];

export const isUnfinished = (job) => ["queued", "running"].includes(job.status);

export function jobTable(jobs, onChange = reload) {
  const name = (job) => h("a.title.whole", { href: link("jobs", { id: job.id }) }, words(job.kind));
  const actions = (job) => h("div.row.whole", jobActions(job, "small", onChange));
  return table(
    {
      Job: (job) => h("div.job", h("div.meta", name(job), time(job.created_at)), jobSubject(job)),
      Status: jobBadges,
      Parts: jobProgress,
      Outcome: (job) => (job.error ? h("span.error", verbatim(job.error.message)) : outcome(job)),
      ...(may("write") && { Actions: actions }),
    },
    jobs,
  );
}

export function jobBadges({ status, reverted_by }) {
  return reverted_by ? badge("Reverted", "warn") : badge(capital(status), TONES[status]);
}

export function jobProgress({ progress: { total, done, failed } }) {
  if (!total) return NOTHING;
  return h(
    "div.gauge",
    bar([done / total, "good"], [failed / total, "bad"]),
    failed ? `${number(failed)} of ${number(total)} failed` : `${number(done)} of ${number(total)}`,
  );
}

export function jobActions(job, kind, onChange = reload) {
  const control = (verb) => () => order(job, verb, onChange);
  const action = (label, onclick) =>
    h(`button.button.${kind}`, { type: "button", onclick, "data-key": label + job.id }, label);
  if (job.reverted_by || !may(ADMINS.includes(job.kind) ? "admin" : "write")) return [];
  const canRevert = may("admin") && job.workspace !== null && !NOT_REVERTIBLE.includes(job.kind);
  const canCancel = isUnfinished(job) && !NOT_CANCELLABLE.includes(job.kind);
  return [
    ["failed", "cancelled"].includes(job.status) && action("Retry", control("retry")),
    canCancel && action("Cancel", control("cancel")),
    !isUnfinished(job) && canRevert && action("Revert", () => revert(job)),
  ];
}

export function retryAll(workspace, kind = "") {
  const retry = async () => {
    const { jobs, left } = await api.post(within(workspace)`/retry`);
    const rest = count(left.length, "import, erasure or revert", "imports, erasures or reverts");
    const more = left.length ? ` ${rest} can only be retried one by one.` : "";
    toast(`${count(jobs.length, "job")} queued again.${more}`);
    await reload();
  };
  const onclick = () => retry().catch((error) => toast(error.message, "bad"));
  return may("write") && button("Retry all", onclick, kind);
}

function outcome({ result: { created, updated, skipped, removed } }) {
  if (removed) return `${series(erased(removed).slice(0, 2)) || "Only traces"} erased`;
  const reasons = Map.groupBy(skipped, ({ reason }) => `skipped (${words(reason).toLowerCase()})`);
  const amounts = [["new", created], ["changed", updated], ...reasons];
  const told = amounts.filter(([, items]) => items.length);
  return told.map(([what, items]) => `${number(items.length)} ${what}`).join(", ") || NOTHING;
}

async function order(job, verb, onChange) {
  try {
    await api.post(path`v1/jobs/${job.id}/${verb}`);
    toast(verb === "retry" ? "Queued again." : "Cancelled. What it had learned stands.");
    await onChange();
  } catch (error) {
    toast(error.message, "bad");
  }
}

function revert(job) {
  ask({
    title: "Revert this job?",
    body: [
      h(
        "p",
        "Memories that only this job taught are retired, and shared ones lose its support. ",
        "To undo a revert, send the input again.",
      ),
      reasonField(),
    ],
    verb: "Revert",
    danger: true,
    act: async ({ reason }) => {
      const undoing = await api.post(path`v1/jobs/${job.id}/revert`, { reason: reason || null });
      go("jobs", { id: undoing.id });
    },
  });
}
