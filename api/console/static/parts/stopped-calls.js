// Calls that a check stopped.

import { h } from "../lib/dom.js";
import { decimal } from "../lib/format.js";
import { link } from "../lib/route.js";
import { verbatim } from "./text.js";
import { spelledOut } from "./transcript.js";
import { time } from "./widgets.js";

export function stoppedCall({ tool, input, user, score, time: stoppedAt }) {
  const name = h("a.title", { href: link("tools", { id: tool }) }, tool);
  return h(
    "li.memory",
    h("div.call", name, "(", verbatim(spelledOut(input)), ")"),
    h(
      "div.meta",
      time(stoppedAt),
      user && h("bdi", user),
      score !== null && h("span", `its run went on to score ${decimal(score)}`),
    ),
  );
}
