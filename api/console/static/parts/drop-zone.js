// Taking trace files, and following the jobs that learn from them.

import { api, path, within } from "../lib/api.js";
import { h, setChildren } from "../lib/dom.js";
import { capital, count, number } from "../lib/format.js";
import { link } from "../lib/route.js";
import { select } from "./forms.js";
import { isUnfinished, jobTable } from "./job-summary.js";
import { live } from "./live.js";
import { later } from "./states.js";
import { muted, notice } from "./widgets.js";

const FAULTS_SHOWN = 20;
const SCORES = [
  ["", "Leave them so"],
  ["1", "Count them as successes"],
  ["0", "Count them as failures"],
];

export function dropZone({ workspace, signal }) {
  const reports = h("div.stack", { "aria-live": "polite" });
  const scores = select("Runs with no score", "score", "", SCORES);

  async function take(files) {
    if (!files.length) return;
    const { value } = scores.querySelector("select");
    const title = files.length === 1 ? files[0].name : count(files.length, "file");
    const report = h("section.stack.tight", muted(`Sending ${title}…`));
    reports.prepend(report);
    const outcome = await upload(workspace, files, value).then(
      (result) => [account(result), progress(result.jobs, signal)],
      failure,
    );
    setChildren(report, h("h3", title), outcome);
  }

  const onchange = ({ target }) => {
    take([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  };
  const zone = h(
    "label.drop",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: (event) => {
        event.preventDefault();
        zone.classList.remove("over");
        take([...event.dataTransfer.files]);
      },
    },
    h("input.unseen", { type: "file", multiple: true, onchange }),
    h("strong", "Drop trace files here, or choose them"),
    h(
      "span.muted",
      "JSON or JSON Lines, gzipped or not: chat logs, coding agents' sessions, OpenTelemetry's ",
      "spans, benchmarks' results, and whatever else remq ingest reads",
    ),
  );
  const advice = "With no score and no LLM, a run teaches only its errors and their fixes.";
  return h("div.stack", zone, h("div.row.scores", scores, muted(advice)), reports);
}

async function upload(workspace, files, score) {
  const form = new FormData();
  for (const file of files) {
    // A folder would fail the whole request, as if the server were down.
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`“${file.name}” can't be read as a file. For a folder, use remq ingest.`);
      });
    form.append("file", file);
  }
  return api.post(within(workspace)`/ingest`, form, { score });
}

function account({ sent, refused, refused_total, unread, stopped }) {
  const unlisted = refused_total - FAULTS_SHOWN;
  const shown = refused.slice(0, FAULTS_SHOWN);
  const leftOut = Object.entries(unread).map(([kind, times]) => `${kind} (${number(times)})`);
  return [
    muted(`Sent ${count(sent, "run")}.`),
    leftOut.length > 0 && muted(`Not understood, and left out: ${leftOut.join(", ")}.`),
    refused_total > 0 &&
      notice(
        "bad",
        h("strong", `${count(refused_total, "record")} refused`),
        h(
          "ul",
          shown.map(({ place, problem }) => fault(place, problem)),
        ),
        unlisted > 0 && `and ${number(unlisted)} more`,
      ),
    stopped && notice("bad", h("strong", "Sending stopped. "), capital(stopped.message)),
  ];
}

function failure({ message, status, errors = [] }) {
  // With no answer, some of the runs may have gone in.
  const title = h(
    "strong",
    status === 0 || status >= 500 ? "Sending stopped. " : "Nothing was sent. ",
  );
  const faults = errors.map(({ field, detail }) => fault(field, detail));
  return notice("bad", title, faults.length ? h("ul", faults) : capital(message));
}

function fault(place, problem) {
  return h("li", h("bdi", place), `: ${problem}`);
}

function progress(jobs, signal) {
  const region = h("div");
  let watch;
  // After Cancel or Retry only the jobs are drawn again, so that the report stays.
  function follow() {
    watch?.abort();
    watch = new AbortController();
    let known = [];
    const load = async () => {
      const current = ({ id }, at) =>
        known[at] && !isUnfinished(known[at])
          ? known[at]
          : api.get(path`v1/jobs/${id}`, { subject: true });
      return (known = await Promise.all(jobs.map(current)));
    };
    const isOver = () => !known.some(isUnfinished);
    const draw = () => [
      jobTable(known, follow),
      isOver() && h("div", h("a.button.primary", { href: link("memories") }, "See the memories")),
    ];
    const ends = AbortSignal.any([signal, watch.signal]);
    setChildren(
      region,
      later(() => live(ends, load, draw, { isBusy: () => true, isOver })),
    );
  }
  follow();
  return region;
}
