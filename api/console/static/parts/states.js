// What stands in for content: loading, empty or failed.

import { h, setChildren } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { redraw } from "../lib/redraw.js";
import { button, muted } from "./widgets.js";

const latestLoad = new WeakMap();

/** Fills `place` with what `load` gives, or with why it failed. A later call overtakes this one. */
export async function fill(place, load, { keepOld = false } = {}) {
  const mine = Symbol();
  latestLoad.set(place, mine);
  place.setAttribute("aria-busy", "true");
  if (!keepOld) setChildren(place, h("div.loading", { role: "status" }, "Loading…"));
  let content;
  try {
    content = await load();
  } catch (error) {
    content = failure(error, () => fill(place, load));
  }
  if (latestLoad.get(place) !== mine) return;
  redraw(place, content);
  place.removeAttribute("aria-busy");
}

/** An element that fills itself. */
export function later(load) {
  const place = h("div");
  fill(place, load);
  return place;
}

export function empty(title, ...explanation) {
  return h("div.empty", h("strong", title), muted(explanation));
}

function failure(error, retry) {
  const titles = { 403: "Not allowed", 404: "Not found", 422: "Remq refused this" };
  return h(
    "div.empty.failure",
    { role: "alert" },
    h("strong", titles[error.status] ?? "This didn't load"),
    muted(capital(error.message)),
    error.status === 403 && error.field === "workspace"
      ? muted("Choose one of its workspaces from the list.")
      : button("Try again", retry),
  );
}
