// The settings that belong to one workspace.

import { may } from "../lib/access.js";
import { api, within } from "../lib/api.js";
import { h, setChildren } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { reload } from "../lib/route.js";
import { ask } from "./dialog.js";
import { input } from "./forms.js";
import { badge, button, card, muted, notice } from "./widgets.js";

const rounded = (value) => Number(value.toPrecision(12));

/** As it was set, since 0.4% and 12.5% are choices and no estimates. */
export function holdoutShare(holdout) {
  return `${rounded(holdout * 100).toLocaleString("en", { maximumFractionDigits: 20 })}%`;
}

export function holdoutWarning(holdout) {
  if (holdout >= 1) return "At 100% no run gets memory, and there is nothing to compare with.";
  return holdout > 0.5 && "Above 50% most runs get no memory, and the answer comes no sooner.";
}

export function settingsCard(workspace) {
  const { holdout, holdout_kinds } = workspace;
  const tone = holdoutWarning(holdout) ? "warn" : "good";
  return card(
    "Settings",
    h(
      "ul.list",
      setting(
        "Review",
        workspace.review ? badge("On", "good") : badge("Off"),
        workspace.review ? "New wording waits for approval." : "What is learned is served at once.",
        reviewSwitch(workspace, "small"),
      ),
      setting(
        "Holdout",
        holdout ? badge(holdoutShare(holdout), tone) : badge("Off"),
        holdout
          ? `That share of runs gets no ${holdout_kinds.join(" or ")} memory.`
          : "No run is held out, so impact isn't measured.",
        button("Set the holdout", () => askForHoldout(workspace), "small"),
      ),
    ),
    !may("admin") && h("span.muted", "An admin can change them"),
  );
}

export function reviewSwitch({ name, review, awaiting_review }, kind = "primary") {
  const verb = `Turn review ${review ? "off" : "on"}`;
  const effect = review
    ? `This approves all that waits, unread: ${count(awaiting_review, "proposal")}.`
    : "What is served now stays. New lessons, playbooks, rules and wording wait for approval.";
  const act = () => save(name, { review: !review });
  const onclick = () => ask({ title: `${verb}?`, body: h("p", effect), verb, danger: review, act });
  return may("admin") && button(verb, onclick, kind);
}

function setting(name, state, meaning, change) {
  return h(
    "li.setting",
    h("div.row.apart", h("strong", name, " ", state), may("admin") && change),
    muted(meaning),
  );
}

function askForHoldout({ name, holdout = 0 }) {
  const warning = h("div", { "aria-live": "polite" });
  const warn = (share) => {
    const why = holdoutWarning(share);
    const agreed = h("label.row", h("input", { type: "checkbox", required: true }), "I mean it");
    setChildren(warning, why && notice("warn", h("p", why), agreed));
  };
  const oninput = ({ target }) => warn(target.value / 100);
  const limits = { type: "number", min: 0, max: 100, step: "any", required: true };
  const value = rounded(holdout * 100);
  warn(holdout);
  ask({
    title: "Set the holdout",
    body: [
      input("Percent of runs that get no memory", "share", { ...limits, value, oninput }),
      muted(
        "10 costs little, 50 gives the quickest answer, and 0 turns it off. ",
        "A change ends the experiment under way.",
      ),
      warning,
    ],
    verb: "Save",
    act: ({ share }) => save(name, { holdout: rounded(share / 100) }),
  });
}

async function save(name, settings) {
  await api.patch(within(name)``, settings);
  await reload();
}
