// The small pieces that every view is made of.

import { h } from "../lib/dom.js";
import { count, moment, number } from "../lib/format.js";
import { currentRoute, linkHere, linkToList } from "../lib/route.js";

export function heading(title, { about, back, actions } = {}) {
  return h(
    "header.heading",
    h(
      "div",
      back && h("a.back", { href: linkToList() }, `← ${back}`),
      h("h1", title),
      about && h("div.about", about),
    ),
    actions && h("div.row", actions),
  );
}

export function card(title, body, aside) {
  return h("section.card", h("header", h("h2", title), aside), body);
}

/** `tone` is "good", "bad", "warn", "info" or none. */
export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);
export const muted = (...children) => h("p.muted", children);
export const time = (value) => h("time", { datetime: value, title: value }, moment(value));

export function notice(tone, ...children) {
  return h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, children);
}

export function button(label, onclick, kind = "") {
  return h(`button.button.${kind}`, { type: "button", onclick }, label);
}

export function stat(label, value, { note, href, tone = "" } = {}) {
  return h(
    `${href ? "a" : "div"}.stat.${tone}`,
    { href },
    h("span.label", label),
    h("strong", value),
    note && h("span.muted", note),
  );
}

/** The first `shown` of `items`, and the rest on demand. `key` keeps that open across redraws. */
export function folded(items, shown, key) {
  const rest = items.slice(shown);
  const more = h("summary", { "data-key": key }, `${number(rest.length)} more`);
  return [items.slice(0, shown), rest.length > 0 && h("details", more, h("div.stack.tight", rest))];
}

/** Pairs of a name and a value. A falsy pair or value is left out. */
export function facts(pairs) {
  const shown = pairs.filter((pair) => pair && pair[1]);
  return h(
    "dl.facts",
    shown.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** `columns` maps each title to a function from an item to its cell. */
export function table(columns, items) {
  const entries = Object.entries(columns);
  const row = (item) =>
    entries.map(([title, cell]) => h("td", { "data-label": title }, cell(item)));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        entries.map(([title]) => h("th", { scope: "col" }, title)),
      ),
    ),
    h(
      "tbody",
      items.map((item) => h("tr", row(item))),
    ),
  );
}

/** A bar of `[share, tone]` pieces. It only repeats a figure that stands beside it. */
export function bar(...pieces) {
  const piece = ([share, tone]) => h(`span.${tone}`, { style: { width: `${share * 100}%` } });
  return h("span.bar", { "aria-hidden": "true" }, pieces.map(piece));
}

/** Links that set one parameter of the address. `choices` maps its values to their labels. */
export function tabs(name, current, choices) {
  const tab = ([value, label]) =>
    h(
      "a",
      {
        href: linkHere({ [name]: value, cursor: "", page: "" }),
        "aria-current": value === current && "true",
      },
      label,
    );
  return h("nav.tabs", { "aria-label": name }, Object.entries(choices).map(tab));
}

export function pager(page, one, many) {
  return h(
    "footer.pager",
    h("span.muted", { role: "status" }, count(page.total, one, many)),
    currentRoute().params.cursor && h("a.button", { href: linkHere({ cursor: "" }) }, "First page"),
    page.next_cursor &&
      h("a.button", { href: linkHere({ cursor: page.next_cursor }) }, "Next page"),
  );
}

/** For a list that can be entered anywhere. A page past the end is the last. */
export function numberedPager(asked, size, total, one, many) {
  const last = Math.max(1, Math.ceil(total / size));
  const page = Math.min(Math.max(1, Math.trunc(asked) || 1), last);
  const offset = (page - 1) * size;
  const to = (label, other) => h("a.button.small", { href: linkHere({ page: other }) }, label);
  const range = last > 1 && `${number(offset + 1)}–${number(Math.min(offset + size, total))} of `;
  const footer = h(
    "footer.pager",
    h("span.muted", { role: "status" }, range, count(total, one, many)),
    page > 1 && [to("First", 1), to("Previous", page - 1)],
    page < last && [to("Next", page + 1), to("Last", last)],
  );
  return { offset, footer };
}
