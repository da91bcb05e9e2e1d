// Labelled controls.

import { h } from "../lib/dom.js";

const TYPING_PAUSE_MS = 200;

export function input(label, name, attributes = {}) {
  return field(label, h("input", { name, autocomplete: "off", ...attributes }));
}

export function textarea(label, name, value = "", attributes = {}) {
  return field(label, h("textarea", { name, dir: "auto", ...attributes }, value));
}

/** `choices` are pairs of a value and its label. */
export function select(label, name, current, choices, attributes = {}) {
  const option = ([value, text]) => h("option", { value, selected: value === current }, text);
  return field(label, h("select", { name, ...attributes }, choices.map(option)));
}

export const reasonField = () => input("Reason (optional)", "reason", { maxlength: 2000 });

/** What was typed as "a, b". */
export function commaList(text = "") {
  return text
    .split(/[,，]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** A form that never leaves the page: `onSubmit` gets its values. */
export function form(selector, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.currentTarget)));
  };
  return h(selector, { onsubmit }, children);
}

/** A form that submits itself whenever the typing pauses. */
export function searchForm(selector, onSearch, ...children) {
  const search = form(selector, onSearch, children);
  search.role = "search";
  let timer;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => search.isConnected && search.requestSubmit(), TYPING_PAUSE_MS);
  });
  return search;
}

let fields = 0;

function field(label, control) {
  control.id = `field-${++fields}`;
  return h("div.field", h("label.label", { for: control.id }, label), control);
}
