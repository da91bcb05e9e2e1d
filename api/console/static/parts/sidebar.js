// The workspace, the sections and the preferences.

import { currentAccess } from "../lib/access.js";
import { api, unlessMissing, within } from "../lib/api.js";
import { h, setChildren, svg } from "../lib/dom.js";
import { redraw } from "../lib/redraw.js";
import { currentRoute, go, link } from "../lib/route.js";
import { toggleTheme } from "../lib/theme.js";
import { ask } from "./dialog.js";
import { input, select } from "./forms.js";
import { badge, muted } from "./widgets.js";

const ICONS = {
  overview: "M3 3h6v8H3zM13 3h4v4h-4zM13 11h4v6h-4zM3 15h6v2H3z",
  review: "M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4",
  memories: "M5 3h10v14l-5-4-5 4z",
  playground: "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3zM13.5 13.5 17 17",
  tools: "M3 5l5 5-5 5M11 15h6",
  users: "M10 3a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM4 17a6 5 0 0 1 12 0",
  jobs: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM10 6v4l3 2",
  send: "M10 13V3M6 7l4-4 4 4M3 13v4h14v-4",
  theme: "M16 12A7 7 0 0 1 8 3a7 7 0 1 0 8 9z",
  key: "M6 9h8v8H6zM7 9V6a3 3 0 0 1 6 0v3",
  add: "M10 4v12M4 10h12",
};

export function drawSections(sections) {
  const { section } = currentRoute();
  const entry = ([name, { title }]) =>
    h("a", { href: link(name), "aria-current": name === section && "page" }, icon(name), title);
  setChildren(document.querySelector("#sections"), [...sections].map(entry));
}

export function drawWorkspaces(names) {
  const { section, workspace } = currentRoute();
  const place = document.querySelector("#workspaces");
  const hadFocus = place.querySelector("select") === document.activeElement;
  const choices = [...new Set([...names, workspace])].map((name) => [name, name]);
  const onchange = ({ target }) => go(section, { workspace: target.value });
  setChildren(
    place,
    select("Workspace", "workspace", workspace, choices, { onchange }),
    !currentAccess().workspaces && control("add", "Another workspace", askForWorkspace),
  );
  if (hadFocus) place.querySelector("select").focus();
}

export function drawPreferences(signOut) {
  const { name, role } = currentAccess() ?? {};
  redraw(document.querySelector("#preferences"), [
    name && h("p.signed-in", { title: "Your key, and its role" }, h("bdi", name), " ", badge(role)),
    control("theme", "Light or dark", toggleTheme),
    name && control("key", "Sign out", () => signOut()),
  ]);
}

export function clearSidebar() {
  for (const place of document.querySelectorAll("#workspaces, #sections")) setChildren(place);
}

function askForWorkspace() {
  ask({
    title: "Open another workspace",
    body: [
      input("Name", "workspace", { required: true }),
      muted("A new one is made when you first send something to it."),
    ],
    verb: "Open",
    act: async ({ workspace }) => {
      await api.get(within(workspace)``).catch(unlessMissing); // this checks the name
      go("overview", { workspace });
    },
  });
}

function control(name, label, onclick) {
  const attributes = { type: "button", onclick, title: label, "aria-label": label };
  return h("button", attributes, icon(name), h("span", label));
}

function icon(name) {
  const attributes = { viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg.icon", attributes, svg("path", { d: ICONS[name] }));
}
