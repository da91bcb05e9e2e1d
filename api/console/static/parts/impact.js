// Whether the runs that got memory went better than those that went without.

import { h } from "../lib/dom.js";
import { count, date, decimal, number, signed } from "../lib/format.js";
import { linkHere } from "../lib/route.js";
import { chart } from "./chart.js";
import { empty } from "./states.js";
import { badge, card, muted, notice, stat } from "./widgets.js";
import { holdoutShare } from "./workspace-settings.js";

const WORTH_A_RESTART = 0.75;
const VERDICTS = {
  helps: ["Memory helps", "good"],
  hurts: ["Memory hurts", "bad"],
  undecided: ["Undecided", ""],
};

/** `latest` is the impact of the latest experiment, which needn't be the one that is shown. */
export function impactCard(impact, latest) {
  if (!impact.experiment) {
    const how =
      "To see whether memory helps, set a holdout, and report each run's score. " +
      "The difference shows here, with its interval.";
    return card("Impact", empty("No experiment has run yet", how));
  }
  const isOver = impact.experiment.ended_at;
  const title = ["Impact ", badge(...VERDICTS[impact.verdict]), " ", isOver && badge("Ended")];
  const why = impact.verdict === "undecided" && whyUndecided(impact);
  const body = h("div.stack", figures(impact), why, course(impact), terms(impact.experiment));
  return card(title, body, others(impact.experiment, latest.experiment));
}

function whyUndecided({ experiment, served, withheld, lift, interval, uneven_reporting, outlook }) {
  if (uneven_reporting) {
    return notice("warn", "One arm reports its scores less often, so there can be no verdict.");
  }
  const hasEnded = experiment.ended_at && "The experiment ended before it was decided. ";
  if (experiment.holdout === 1) {
    return notice("warn", "With every run held out, there is nothing to compare with.");
  }
  if (lift === null) {
    const lacking = withheld.runs ? "run with memory" : served.runs ? "held-out run" : "run";
    const how = !hasEnded && " Retrieve with a run_id, then report that run's score.";
    return notice("info", hasEnded, `No ${lacking} has a score.`, how);
  }
  const [low, high] = interval.map(signed);
  return notice(
    "info",
    hasEnded,
    `With ${count(withheld.runs, "scored run")} held out, the true lift could be anywhere from `,
    `${low} to ${high}, which includes none at all. `,
    outlook && forecast(outlook, lift),
  );
}

function forecast({ lift: size, more_runs, runs_at_half }, lift) {
  if (!more_runs) return `The lift so far is under ${decimal(size)}, too small to wait for.`;
  const about = (runs) => number(Number(runs.toPrecision(2)));
  return [
    size > Math.abs(lift) ? `To show a lift of ${decimal(size)}` : "If the lift stays as it is,",
    " it needs about ",
    h("strong", `${about(more_runs)} more scored ${more_runs === 1 ? "run" : "runs"}`),
    ".",
    runs_at_half < more_runs * WORTH_A_RESTART &&
      ` A new experiment at 50% would need about ${about(runs_at_half)}.`,
  ];
}

function figures({ lift, interval: [low, high], served, withheld }) {
  const arm = (label, { mean, runs, unreported }) =>
    stat(label, decimal(mean), {
      note: count(runs, "scored run") + (unreported ? `, ${number(unreported)} with no score` : ""),
    });
  return h(
    "div.figures",
    stat("Lift in mean score", signed(lift), {
      note: lift !== null && `95% interval ${signed(low)} to ${signed(high)}`,
    }),
    arm("With memory", served),
    arm("Without", withheld),
  );
}

function course({ series }) {
  if (!series.length) return null;
  return chart({
    points: series.map(({ runs, lift, interval: [low, high] }) => ({
      x: runs,
      y: lift,
      low,
      high,
    })),
    names: { x: "Scored runs", y: "Lift", band: "95% interval" },
    format: { x: (runs) => count(runs, "run"), y: signed },
    including: [0],
  });
}

function terms({ number: which, holdout, holdout_kinds, started_at, ended_at }) {
  const share = `${holdoutShare(holdout)} of runs`;
  const lack = `no ${holdout_kinds.join(" or ")} memory`;
  return muted(
    ended_at
      ? `Experiment ${which} ran from ${date(started_at)} to ${date(ended_at)}: ${share} got ${lack}.`
      : `Experiment ${which}, since ${date(started_at)}: ${share} get ${lack}.`,
  );
}

function others(shown, latest) {
  const to = (experiment, label) => h("a", { href: linkHere({ experiment }) }, label);
  return h(
    "div.row",
    shown.number > 1 && to(shown.number - 1, "The one before"),
    shown.number < latest.number && to("", "The latest"),
  );
}
