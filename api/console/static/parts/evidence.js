// The runs and conversations behind a memory, with the messages that it rests on.

import { api, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, decimal } from "../lib/format.js";
import { link } from "../lib/route.js";
import { later } from "./states.js";
import { transcript } from "./transcript.js";
import { badge, muted, time } from "./widgets.js";

const OPEN_AT_FIRST = 2; // a comparison rests on two runs
const KINDS = { trajectory: "Run", conversation: "Conversation" };
const ID_CHARS = 6;

export function evidence({ workspace, sources }) {
  const show = (citation) => later(() => cited(workspace, citation));
  const rest = sources.slice(OPEN_AT_FIRST);
  const more = h("div.stack");
  const ontoggle = () => more.hasChildNodes() || more.append(...rest.map(show));
  return h(
    "div.stack",
    sources.slice(0, OPEN_AT_FIRST).map(show),
    rest.length > 0 &&
      h("details", { ontoggle }, h("summary", count(rest.length, "more source")), more),
  );
}

/** A citation names its messages by `message_ids`, and a playbook's line by `positions`. */
async function cited(workspace, { id, job_id, message_ids = [], positions = [] }) {
  const source = await api.get(within(workspace)`/sources/${id}`);
  const messages = source.content?.messages;
  const named = positions.map((at) => messages?.[at]?.id ?? String(at));
  return h(
    "section.source",
    h(
      "header.meta",
      h("h3", h("bdi", nameOf(source))),
      source.score !== null && badge(`score ${decimal(source.score)}`, toneOf(source.score)),
      whereabouts(source).map((text) => h("bdi", text)),
      time(source.time ?? source.created_at),
      h("a", { href: link("jobs", { id: job_id ?? source.job_id }) }, "its job"),
    ),
    messages?.length
      ? transcript(messages, new Set([...message_ids, ...named]))
      : source.kind !== "note" && muted("Its text is no longer kept."),
  );
}

function nameOf({ id, kind, run_id, content }) {
  const name = run_id ?? content?.conversation_id ?? id.slice(-ID_CHARS);
  return kind === "note" ? "Written directly" : `${KINDS[kind]} ${name}`;
}

/** What tells it from other attempts at its task, and finds it in the file that it came from. */
function whereabouts({ task_id, user, content }) {
  const { trial, read_from } = content?.metadata ?? {};
  return [
    task_id && `task ${task_id}`,
    typeof trial === "number" && `trial ${trial}`,
    user && `user ${user}`,
    typeof read_from === "string" && read_from,
  ].filter(Boolean);
}

function toneOf(score) {
  return { 0: "bad", 1: "good" }[score];
}
