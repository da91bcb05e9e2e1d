// Content that keeps itself up to date.

import { h, setChildren } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { redraw } from "../lib/redraw.js";
import { notice } from "./widgets.js";

const SLOW_MS = 5000;
const QUICK_MS = 700;

/** Draws what `load` gives, and again when that changes, until `signal` or `isOver` ends it. */
export async function live(
  signal,
  load,
  draw,
  { isBusy = () => false, isOver = () => false } = {},
) {
  let data = await load();
  const warning = h("div");
  const content = h("div.stack", draw(data));

  async function poll() {
    while (!isOver(data)) {
      await new Promise((resolve) => setTimeout(resolve, isBusy(data) ? QUICK_MS : SLOW_MS));
      if (signal.aborted) return;
      if (!document.hidden) await refresh().catch(complain);
    }
  }

  async function refresh() {
    const fresh = await load();
    setChildren(warning);
    if (JSON.stringify(fresh) === JSON.stringify(data)) return;
    data = fresh;
    redraw(content, draw(data));
  }

  function complain(error) {
    setChildren(warning, notice("warn", `This may be out of date. ${capital(error.message)}`));
  }

  poll();
  return h("div.stack", warning, content);
}
