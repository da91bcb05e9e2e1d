// The inbox of what awaits review: a list, and beside it the proposal that is being read.

import { may } from "../lib/access.js";
import { api, everyItem, unlessMissing, within } from "../lib/api.js";
import { h, setChildren } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { remember } from "../lib/route.js";
import { askToApproveAll, askToEdit, askToReject, decide } from "../parts/decisions.js";
import { toast } from "../parts/dialog.js";
import { proposalCard, titleOf, typeOf } from "../parts/proposal.js";
import { empty } from "../parts/states.js";
import { prose } from "../parts/text.js";
import { badge, button, heading, notice } from "../parts/widgets.js";
import { reviewSwitch } from "../parts/workspace-settings.js";

const ABOUT = "Agents get new memories and new wording only after they are approved here.";
const KEYS = { "j k": "move", a: "approve", e: "edit", r: "reject", x: "select" };

export async function review({ workspace, params, signal }) {
  const url = within(workspace);
  const found = (await api.get(url``).catch(unlessMissing)) ?? { name: workspace };
  if (!found.review && !found.awaiting_review) {
    const why = "What Remq learns is served at once. With review on, it waits here for approval.";
    return [heading("Review"), h("div.card", empty("Review is off", why, reviewSwitch(found)))];
  }
  const load = () => everyItem(url`/review`);
  const inbox = new Inbox(workspace, load, await load(), params.proposal);
  addEventListener("keydown", (event) => inbox.onKey(event), { signal });
  const legend = Object.entries(KEYS).map(([key, does]) => h("span", h("kbd", key), ` ${does}`));
  return [
    heading("Review", { about: ABOUT, actions: may("admin") && h("div.meta.keys", legend) }),
    !may("admin") && notice("info", "Deciding needs a key with the role admin."),
    inbox.place,
  ];
}

class Inbox {
  place = h("div");
  #selected = new Set();
  #isSending = false;
  #workspace;
  #load;
  #proposals;
  #at;

  constructor(workspace, load, proposals, openId) {
    [this.#workspace, this.#load, this.#proposals] = [workspace, load, proposals];
    this.#at = Math.max(0, proposals.map(({ id }) => id).indexOf(openId));
    this.#draw();
  }

  onKey(event) {
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
    const isCombined = event.ctrlKey || event.metaKey || event.altKey;
    if (isTyping || isCombined || document.querySelector("dialog[open]") || !this.#current) return;
    const moves = { j: () => this.#open(this.#at + 1), k: () => this.#open(this.#at - 1) };
    // A key that is held down must not approve what nobody has read.
    const decisions = may("admin") && !event.repeat && this.#actions;
    const action = moves[event.key] ?? decisions?.[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  get #current() {
    return this.#proposals[this.#at];
  }

  get #actions() {
    const send = (...decisions) => this.#send(decisions);
    return {
      a: () => send([this.#current, { decision: "approve" }]).catch(complain),
      e: () => askToEdit(this.#current, send),
      r: () => askToReject([this.#current], send),
      x: () => this.#select([this.#current], !this.#selected.has(this.#current.id)),
    };
  }

  async #send(decisions) {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      await decide(this.#workspace, decisions);
    } finally {
      // What was ticked may have other words by now.
      this.#selected.clear();
      const ahead = this.#proposals.slice(this.#at).map(({ id }) => id);
      this.#proposals = await this.#load().finally(() => (this.#isSending = false));
      const next = this.#proposals.findIndex(({ id }) => ahead.includes(id));
      if (this.place.isConnected) this.#open(next < 0 ? this.#at : next);
    }
  }

  #open(at) {
    this.#at = Math.max(0, Math.min(at, this.#proposals.length - 1));
    remember({ proposal: this.#current?.id });
    this.#draw();
    this.place.querySelector("[aria-current]")?.focus();
  }

  #select(proposals, isOn) {
    for (const { id } of proposals) this.#selected[isOn ? "add" : "delete"](id);
    this.#open(this.#at);
  }

  #draw() {
    if (!this.#current) {
      const done = empty("Nothing awaits review", "New lessons, playbooks and rules come here.");
      return setChildren(this.place, h("div.card", done));
    }
    const { a, e, r } = this.#actions;
    const buttons = [
      button("Reject", r, "warning"),
      button("Edit", e),
      button("Approve", a, "primary"),
    ];
    const scrolled = this.place.querySelector(".inbox ul")?.scrollTop;
    const list = h("ul", this.#proposals.map(this.#entry, this));
    const reading = proposalCard(this.#current, may("admin") && buttons);
    setChildren(this.place, h("div.inbox", h("section.card", this.#bulk(), list), reading));
    list.scrollTop = scrolled;
  }

  #entry(proposal, at) {
    const onchange = ({ target }) => this.#select([proposal], target.checked);
    const tick = { type: "checkbox", checked: this.#selected.has(proposal.id), onchange };
    const opens = { type: "button", onclick: () => this.#open(at) };
    return h(
      "li",
      may("admin") && h("input", { ...tick, "aria-label": `Select: ${titleOf(proposal)}` }),
      h(
        "button",
        { ...opens, "aria-current": at === this.#at && "true" },
        h("span.clamp", prose(titleOf(proposal))),
        h(
          "span.meta",
          badge(typeOf(proposal), proposal.approved ? "info" : "good"),
          count(proposal.memory.support, "source"),
        ),
      ),
    );
  }

  #bulk() {
    const chosen = this.#proposals.filter(({ id }) => this.#selected.has(id));
    const onchange = ({ target }) => this.#select(this.#proposals, target.checked);
    const all = { type: "checkbox", checked: chosen.length === this.#proposals.length, onchange };
    const send = (...decisions) => this.#send(decisions);
    const total = number(this.#proposals.length);
    return h(
      "header",
      h(
        "div.row",
        may("admin") && h("input", { ...all, "aria-label": "Select all" }),
        h(
          "h2",
          { role: "status" },
          chosen.length ? `${chosen.length} of ${total}` : `${total} waiting`,
        ),
      ),
      chosen.length > 0 &&
        h(
          "div.row",
          button("Reject these", () => askToReject(chosen, send), "small.warning"),
          button("Approve these", () => askToApproveAll(chosen, send), "small"),
        ),
    );
  }
}

function complain(error) {
  toast(error.message, "bad");
}
