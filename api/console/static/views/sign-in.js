// Asking for a key.

import { h } from "../lib/dom.js";
import { form, input } from "../parts/forms.js";
import { muted, notice } from "../parts/widgets.js";

// A header can't carry other characters.
const PATTERN = String.raw`\s*[\x21-\x7e][\x20-\x7e]*`;

export function signIn(problem, use) {
  const attributes = { type: "password", required: true, "data-start": true, pattern: PATTERN };
  return form(
    "form.card.stack.key",
    ({ key }) => use(key.trim()),
    h("h1", "This Remq needs a key"),
    problem && notice("bad", problem),
    input("API key", "key", attributes),
    h("button.button.primary", "Continue"),
    muted(
      "It is kept in this tab until you close it. To make one, run ",
      h("code", "remq keys create NAME --role admin"),
      ".",
    ),
  );
}
