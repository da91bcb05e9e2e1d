// The columns of a table of tools, or of one tool's versions.

import { h } from "../lib/dom.js";
import { duration, NOTHING, number, percent } from "../lib/format.js";
import { link } from "../lib/route.js";
import { bar, time } from "./widgets.js";

export const toolLink = ({ tool }) => h("a.title", { href: link("tools", { id: tool }) }, tool);

export const failures = ({ calls, successes }) => calls - successes;

export const PERFORMANCE = {
  Calls: ({ calls }) => number(calls),
  Failed: (tool) => h(failures(tool) ? "strong.error" : "span.muted", number(failures(tool))),
  Success: ({ success_rate: rate }) =>
    h("div.gauge", bar([rate, "good"], [1 - rate, "bad"]), percent(rate)),
  "95% interval": ({ interval }) => interval.map(percent).join(" to "),
  "Median time": ({ seconds }) => (seconds ? duration(seconds.p50) : NOTHING),
  "Last call": ({ last_called_at }) => time(last_called_at),
};
