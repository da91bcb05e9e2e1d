// One tool: how its calls have gone over time, how they fail, its rules and its guide.

import { may } from "../lib/access.js";
import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, date, duration, moment, NOTHING, number, percent } from "../lib/format.js";
import { go, link } from "../lib/route.js";
import { chart } from "../parts/chart.js";
import { toast } from "../parts/dialog.js";
import { empty } from "../parts/states.js";
import { stoppedCall } from "../parts/stopped-calls.js";
import { prose, verbatim } from "../parts/text.js";
import { PERFORMANCE } from "../parts/tool-summary.js";
import { spelledOut } from "../parts/transcript.js";
import { badge, button, card, heading, muted, stat, table, tabs, time } from "../parts/widgets.js";

const TRENDS = {
  better: "better than before",
  worse: "worse than before",
  steady: "no clear change",
};
const BULLET = /^- \[b\d+\] /;
const RULE = "- Rule: "; // these have a card of their own
const STOPS_SHOWN = 10;
const STEPS = {
  day: { name: "Day (UTC)", format: (x) => date(x, { year: undefined, timeZone: "UTC" }) },
  hour: { name: "Hour", format: moment },
};

export async function tool({ workspace, params: { id, step = "day" } }) {
  const url = within(workspace);
  const [found, series, stopped] = await Promise.all([
    api.get(url`/tools/${id}`),
    api.get(url`/tools/${id}/series`, { step }),
    api.get(url`/stopped-calls`, { tool: id, limit: STOPS_SHOWN }),
  ]);
  if (!found.calls) {
    return [
      heading(found.tool, { back: "Tools" }),
      rulesAndStops(found, stopped),
      card("Calls", empty("No calls yet", "Its figures and guide follow once calls are stored.")),
    ];
  }
  const updateGuide = () =>
    api.post(url`/tools/${id}/guide`).then(
      (job) => go("jobs", { id: job.id }),
      (error) => toast(error.message, "bad"),
    );
  const versions = { Version: ({ version }) => version, ...PERFORMANCE };
  return [
    heading(found.tool, {
      back: "Tools",
      actions: tabs("step", step, { day: "By day", hour: "By hour" }),
    }),
    figures(found),
    rulesAndStops(found, stopped),
    h(
      "div.columns.level",
      card("Guide", guide(found.guide), may("write") && button("Update now", updateGuide, "small")),
      card("Error classes", errors(found)),
    ),
    h("div.columns.level", card("Success", success(series)), card("Latency", latency(series))),
    found.versions.length > 0 && card("Versions", table(versions, found.versions)),
  ];
}

function figures({ calls, successes, success_rate, interval, recent, trend, seconds }) {
  return h(
    "div.stats",
    stat("Calls", number(calls), { note: `${number(calls - successes)} failed` }),
    stat("Success", percent(success_rate), {
      note: `95% interval ${interval.map(percent).join(" to ")}`,
    }),
    stat(`Latest ${count(recent.calls, "call")}`, percent(recent.success_rate), {
      note: TRENDS[trend],
      tone: { better: "good", worse: "bad" }[trend],
    }),
    stat("Median time", seconds ? duration(seconds.p50) : NOTHING, {
      note: seconds ? `95% within ${duration(seconds.p95)}` : "no call was timed",
    }),
  );
}

function success({ step, points }) {
  if (!points.length) return empty("No calls to draw");
  return chart({
    points: points.map(({ start, success_rate: y, interval: [low, high] }) => ({
      x: Date.parse(start),
      y,
      low,
      high,
    })),
    names: { x: STEPS[step].name, y: "Success rate", band: "95% interval" },
    format: { x: STEPS[step].format, y: percent },
    including: [0, 1],
  });
}

function latency({ step, points }) {
  const timed = points.filter(({ seconds }) => seconds);
  if (!timed.length) {
    return empty("No call was timed", "Send seconds with a call, or a time with each message.");
  }
  return chart({
    points: timed.map(({ start, seconds: { p50, p95 } }) => ({
      x: Date.parse(start),
      y: p50,
      low: p50,
      high: p95,
    })),
    names: { x: STEPS[step].name, y: "Median time", band: "Up to the 95th percentile" },
    format: { x: STEPS[step].format, y: duration },
    including: [0],
  });
}

function rulesAndStops({ tool: name, rules: active }, { items, total }) {
  const tryOne = h("a", { href: link("playground", { try: "call", tool: name }) }, "Try a call");
  const stops = total
    ? h("ul.list", items.map(stoppedCall))
    : empty("None yet", "A call is stopped if its agent asks first, and it breaks a rule.");
  const more =
    total > items.length && h("span.muted", `The latest ${items.length} of ${number(total)}`);
  return h(
    "div.columns.level",
    card("Rules", rules(active), tryOne),
    card("Stopped calls", stops, more),
  );
}

function rules(active) {
  if (!active.length) {
    return empty(
      "No rules",
      "One is learned when calls of several tasks go wrong in the same way.",
    );
  }
  const entry = ({ id, text, author, failed, of, stopped }) =>
    h(
      "li",
      h(
        "div.stack.tight",
        prose(text),
        h(
          "div.meta",
          badge(author === "direct" ? "Written" : "Learned", "info"),
          h("span", `Stopped ${count(stopped, "call")}`),
          of > 0 && h("span", `${number(failed)} of ${count(of, "such call")} went wrong`),
          h(
            "a",
            { href: link("memories", { id }) },
            may("write") ? "Edit or retire it" : "Its history",
          ),
        ),
      ),
    );
  return h("ul.list", active.map(entry));
}

function guide(written) {
  if (!written) return empty("No guide yet", "One is written in the background as calls add up.");
  const line = (text) => h(BULLET.test(text) ? "p.bullet" : "p", prose(text.replace(BULLET, "")));
  const lines = written.text.split("\n").filter((text) => !text.startsWith(RULE));
  return h(
    "div.stack",
    h("div.stack.tight", lines.map(line)),
    h(
      "div.meta",
      h("span", `Version ${written.version}`),
      time(written.updated_at),
      h("a", { href: link("memories", { id: written.memory_id }) }, "Edit it, or see its history"),
    ),
  );
}

function errors({ errors: classes, other_errors }) {
  if (!classes.length) return empty("No call has failed");
  const example = ({ input, output, time: when }) =>
    h(
      "div.example",
      h("div.call", verbatim(spelledOut(input))),
      verbatim(output),
      h("div.meta", time(when)),
    );
  const entry = ({ error, calls, examples }, at) =>
    h(
      "li",
      h(
        "details",
        { open: at === 0 },
        h("summary", badge(count(calls, "call"), "bad"), " ", h("bdi", error)),
        examples.slice(0, 2).map(example),
      ),
    );
  return [
    h("ul.list", classes.map(entry)),
    other_errors > 0 && muted(`And ${count(other_errors, "failure")} of other classes.`),
  ];
}
