// A workspace's jobs, as they run.

import { api, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { isUnfinished, jobTable, retryAll } from "../parts/job-summary.js";
import { live } from "../parts/live.js";
import { empty } from "../parts/states.js";
import { heading, muted, pager, tabs } from "../parts/widgets.js";

const STATUSES = {
  "": "All",
  queued: "Queued",
  running: "Running",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
  reverted: "Reverted",
};

export async function jobs({ workspace, params: { status = "", cursor }, signal }) {
  // A reverted job keeps its status, but there is nothing more to do about it.
  const filter = status === "reverted" ? { reverted: true } : status && { status, reverted: false };
  const list = (query) => api.get(path`v1/jobs`, { workspace, ...query });
  const load = () =>
    Promise.all([
      list({ ...filter, cursor, subject: true, limit: 25 }),
      list({ status: "failed", reverted: false, limit: 1 }).then(({ total }) => total),
    ]);
  const none = status ? `No ${status} jobs` : "No jobs yet";
  const draw = ([page, failed]) => [
    failed > 0 &&
      ["", "failed"].includes(status) &&
      h("div.row.apart", muted(`${count(failed, "job")} failed.`), retryAll(workspace, "small")),
    page.total
      ? [jobTable(page.items), pager(page, "job")]
      : empty(none, "This list keeps itself up to date."),
  ];
  const isBusy = ([page]) => page.items.some(isUnfinished);
  return [
    heading("Jobs", {
      about: "Every write becomes a job, which workers run in the background.",
      actions: tabs("status", status, STATUSES),
    }),
    h("div.card", await live(signal, load, draw, { isBusy })),
  ];
}
