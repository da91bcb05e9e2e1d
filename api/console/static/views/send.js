// How to get runs into a workspace.

import { may } from "../lib/access.js";
import { api, path, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { storedKey } from "../lib/key.js";
import { reload } from "../lib/route.js";
import { dropZone } from "../parts/drop-zone.js";
import { live } from "../parts/live.js";
import { copyable } from "../parts/text.js";
import { button, card, heading, muted, notice } from "../parts/widgets.js";
import { settingsCard } from "../parts/workspace-settings.js";

const FIRST_RUN = `{"trajectories": [{"score": 1, "messages": [
  {"role": "user", "content": "Refund order 17."},
  {"role": "assistant", "tool_calls": [
    {"name": "get_order", "arguments": {"id": 17}}]},
  {"role": "tool", "content": "Paid, and delivered."},
  {"role": "assistant", "tool_calls": [
    {"name": "refund", "arguments": {"id": 17}}]},
  {"role": "tool", "content": "Refunded."}
]}]}`;

export async function send(context) {
  const about = "Remq turns an agent's runs into playbooks, lessons, rules and tool guides.";
  return [heading("Send traces", { about }), ways(context)];
}

/** The overview of a workspace that holds nothing. */
export async function welcome(context, jobsSoFar, found) {
  const { workspace, signal } = context;
  const about = [
    "The workspace ",
    h("strong", h("bdi", workspace)),
    " is empty. Give it a run of your agent, and see what it learns.",
  ];
  const load = async () =>
    (await api.get(path`v1/jobs`, { workspace, limit: 1 })).total > jobsSoFar;
  const draw = (hasArrived) =>
    hasArrived &&
    notice("good", "Something has arrived. ", button("Show the overview", reload, "plain"));
  const arrival = await live(signal, load, draw, { isOver: Boolean });
  // Review has to be on before the first runs come, if nothing is to be served unread.
  const settings = settingsCard(found ?? { name: workspace });
  return [heading("Send the first trajectory", { about }), arrival, ways(context), settings];
}

function ways(context) {
  const { workspace } = context;
  const base = new URL(".", location.href).href.slice(0, -1);
  const ingest = `remq ingest logs/ --workspace=${quoted(workspace)} --url ${quoted(base)}`;
  return [
    may("write")
      ? card("From a file", dropZone(context))
      : notice("info", "Your key can only read. Sending runs needs one with the role write."),
    h(
      "div.columns",
      copyable("Over HTTP", curl(base, workspace)),
      h(
        "div.stack",
        copyable("From your agent", python(base, workspace)),
        copyable("From a folder of logs", ingest),
      ),
    ),
    storedKey() && muted("Each of these reads its key from ", h("code", "REMQ_API_KEY"), "."),
  ];
}

function curl(base, workspace) {
  const url = `${base}/${within(workspace)`/trajectories`}`;
  const lines = [
    "curl -H 'Content-Type: application/json'",
    storedKey() && '-H "Authorization: Bearer $REMQ_API_KEY"',
    quoted(url),
    `-d '${FIRST_RUN}'`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

function python(base, workspace) {
  return `import remq

memory = remq.Client(${JSON.stringify(base)})
with memory.run(${JSON.stringify(workspace)}, task) as run:
    result = my_agent(task, notes=run.text)
    run.messages = result.messages
    run.score = 1.0 if result.solved else 0.0`;
}

/** One word for a POSIX shell, whatever it holds. */
function quoted(text) {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
