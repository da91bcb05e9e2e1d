// Asking before a change, and telling of it after.

import { h, setChildren } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { form } from "./forms.js";
import { button, notice } from "./widgets.js";

const TOAST_MS = 6000;
let toastTimer;

/** `act` gets the form's values. If it fails the dialog stays, with what was typed. */
export function ask({ title, body, verb, danger = false, act }) {
  const problem = h("div");
  const confirm = h(`button.button.${danger ? "danger" : "primary"}`, verb);
  const submit = async (values) => {
    confirm.disabled = true;
    try {
      await act(values);
      dialog.close();
      dialog.remove(); // or its field keeps the focus until the next frame, and takes a key
    } catch (error) {
      setChildren(problem, notice("bad", capital(error.message)));
      confirm.disabled = false;
      confirm.focus();
    }
  };
  const buttons = h(
    "div.row.end",
    button("Close", () => dialog.close()),
    confirm,
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    form("form.stack", submit, h("h2", title), body, problem, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** Takes away whatever stands in front of the page. */
export function clearOverlays() {
  document.querySelector("dialog")?.close();
  setChildren(document.querySelector("#toast"));
}

export function toast(message, tone = "") {
  const place = document.querySelector("#toast");
  setChildren(place, h(`div.${tone}`, capital(message)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setChildren(place), TOAST_MS);
}
