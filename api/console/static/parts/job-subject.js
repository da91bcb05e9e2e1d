// What a job worked on.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";

const LABELS = { tasks: "Task", runs: "Run", users: "User", tools: "Tool" };

/** Pairs of a label and its names, such as "Tasks" and "4, 7, 9 and 12 more". */
export function subjectNames({ subject }) {
  const named = Object.entries(LABELS).filter(([field]) => subject?.[field].total);
  return named.map(([field, label]) => {
    const { first, total } = subject[field];
    const names = first.map((name, at) => [at > 0 && ", ", h("bdi", name)]);
    const more = total > first.length && ` and ${number(total - first.length)} more`;
    return [total > 1 ? `${label}s` : label, h("span", names, more)];
  });
}

export const opening = ({ subject }) => subject?.opening && h("q", h("bdi", subject.opening));

export function jobSubject(job) {
  const names = subjectNames(job).map(([label, value], at) => [
    at > 0 && " · ",
    `${label} `,
    value,
  ]);
  return [names.length > 0 && h("div", names), opening(job) && h("div.muted", opening(job))];
}
