// A reviewer's decisions. Each is a pair of a proposal and the fields to send for it.

import { api, ApiError, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { ask, toast } from "./dialog.js";
import { reasonField, textarea } from "./forms.js";
import { muted } from "./widgets.js";

const AT_ONCE = 1000;

export async function decide(workspace, pairs) {
  const all = pairs.map(([{ id, version }, fields]) => ({ id, version, ...fields }));
  const answers = [];
  for (let at = 0; at < all.length; at += AT_ONCE) {
    const decisions = all.slice(at, at + AT_ONCE);
    answers.push(await api.post(within(workspace)`/review`, { decisions }));
  }
  const [approved, rejected, undecided] = ["approved", "rejected", "undecided"].map((name) =>
    answers.flatMap((answer) => answer[name]),
  );
  if (undecided.length) {
    const done = `${number(approved.length + rejected.length)} of ${number(all.length)} decided.`;
    throw new ApiError({ detail: `${done} The rest changed while you read: look again.` });
  }
  toast(approved.length ? `Approved ${approved.length}.` : `Rejected ${rejected.length}.`);
}

export function askToEdit(proposal, send) {
  // What a person writes is served to everyone, so they start from what anyone may see.
  const { when_to_use, content } = proposal.shared ?? proposal.proposed;
  ask({
    title: "Edit and approve",
    body: [
      textarea("When to use it", "when_to_use", when_to_use, { rows: 3, required: true }),
      textarea("Content", "content", content, { rows: 12, required: true }),
      muted("Every user's agent gets what you write, and later runs no longer change it."),
      reasonField(),
    ],
    verb: "Approve",
    act: ({ reason, ...words }) =>
      send([proposal, { decision: "approve", ...words, reason: reason || null }]),
  });
}

export function askToReject(proposals, send) {
  const outcome = "Agents never get it, and similar runs don't bring it back.";
  confirmAll(proposals, send, "Reject", outcome);
}

export function askToApproveAll(proposals, send) {
  confirmAll(proposals, send, "Approve", "Agents get it from now on.");
}

function confirmAll(proposals, send, verb, outcome) {
  const decision = verb.toLowerCase();
  ask({
    title: `${verb} ${count(proposals.length, "proposal")}?`,
    body: [h("p", outcome), reasonField()],
    verb,
    danger: decision === "reject",
    act: ({ reason }) =>
      send(...proposals.map((its) => [its, { decision, reason: reason || null }])),
  });
}
