// What needs someone, the most pressing first.

import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { link } from "../lib/route.js";
import { jobTable, retryAll } from "./job-summary.js";
import { verbatim } from "./text.js";
import { card, muted } from "./widgets.js";
import { holdoutWarning } from "./workspace-settings.js";

/** Each is `{tone, title, why, actions, more}`. */
export function needs(state) {
  const all = [failedJobs, heldUpJobs, unreviewed, experiment, holdout];
  return all.map((need) => need(state)).filter(Boolean);
}

export function attentionCard(found) {
  if (!found.length) return h("p.card.all-clear.good", "Nothing needs you.");
  const entry = ({ tone, title, why, actions, more }) =>
    h(
      `li.need.${tone}`,
      h("div.row.apart", h("div", h("strong", title), why && muted(why)), h("div.row", actions)),
      more,
    );
  return card("Needs you", h("ul.list", found.map(entry)));
}

function failedJobs({ workspace, failed: { total, items } }) {
  const all = open(`See all ${number(total)}`, "jobs", { status: "failed" });
  return (
    total > 0 && {
      tone: "bad",
      title: `${count(total, "job")} failed`,
      actions: [total > items.length && all, total > 1 && retryAll(workspace.name, "small")],
      more: jobTable(items),
    }
  );
}

function heldUpJobs({ queued, running }) {
  const job = [...running.items, ...queued.items].find(({ error }) => error);
  return (
    job && {
      tone: "warn",
      title: "Jobs are held up",
      why: verbatim(job.error.message),
      actions: open("See the jobs", "jobs"),
    }
  );
}

function unreviewed({ workspace: { awaiting_review: waiting } }) {
  return (
    waiting > 0 && {
      tone: "info",
      title: `${count(waiting, "proposal awaits", "proposals await")} review`,
      why: "Agents go without these until they are approved.",
      actions: open("Review them", "review"),
    }
  );
}

function experiment({ impact: { experiment: its, verdict, uneven_reporting } }) {
  if (!its || its.ended_at) return null;
  if (verdict === "hurts") {
    const why = "The runs that were held out scored higher than chance explains.";
    const actions = open("See the memories", "memories");
    return { tone: "bad", title: "Runs go worse with memory", why, actions };
  }
  const why = "Send a score for every run, even a crash, or the experiment can't be decided.";
  return uneven_reporting && { tone: "warn", title: "Scores are missing", why };
}

function holdout({ workspace }) {
  const why = holdoutWarning(workspace.holdout);
  return why && { tone: "warn", title: "The holdout is too high", why };
}

function open(label, section, params) {
  return h("a.button.small", { href: link(section, params) }, label);
}
