// Shows the view that the address names.

import { currentAccess, mayOpen, setAccess } from "./lib/access.js";
import { api, everyItem, onRefusal, path, unlessMissing } from "./lib/api.js";
import { forgetKey, storedKey, storeKey } from "./lib/key.js";
import { currentRoute, link, onRoute, scrollOfList } from "./lib/route.js";
import { clearOverlays } from "./parts/dialog.js";
import { clearSidebar, drawPreferences, drawSections, drawWorkspaces } from "./parts/sidebar.js";
import { empty, fill } from "./parts/states.js";
import { job } from "./views/job.js";
import { jobs } from "./views/jobs.js";
import { memories } from "./views/memories.js";
import { memory } from "./views/memory.js";
import { overview } from "./views/overview.js";
import { playground } from "./views/playground.js";
import { review } from "./views/review.js";
import { send } from "./views/send.js";
import { signIn } from "./views/sign-in.js";
import { tool } from "./views/tool.js";
import { tools } from "./views/tools.js";
import { user } from "./views/user.js";
import { users } from "./views/users.js";

// A view is an async function from `{workspace, params, signal}` to its elements. The signal ends
// its polling. `item` is the view for an address with an `id`.
const SECTIONS = new Map([
  ["overview", { title: "Overview", view: overview }],
  ["review", { title: "Review", view: review }],
  ["memories", { title: "Memories", view: memories, item: memory }],
  ["playground", { title: "Playground", view: playground }],
  ["tools", { title: "Tools", view: tools, item: tool }],
  ["users", { title: "Users", view: users, item: user }],
  ["jobs", { title: "Jobs", view: jobs, item: job }],
  ["send", { title: "Send traces", view: send }],
]);

const KEY_CHECK_MS = 5000;

const main = document.querySelector("main");
let visit = null;

async function show({ moved }) {
  const isFirst = visit === null;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  document.querySelector("dialog")?.close();
  drawSections(SECTIONS);

  await fill(main, () => load(signal), { keepOld: !moved });

  if (signal.aborted) return;
  if (moved) scrollTo(0, scrollOfList());
  // Arrow keys change the workspace one at a time, so its list must keep the focus.
  if (document.activeElement.matches("#workspaces select, main *")) return;
  const start = main.querySelector("[data-start]") ?? (isFirst ? null : main);
  start?.focus({ preventScroll: true });
}

async function load(signal) {
  const [access, known, owner] = await Promise.all([
    api.get(path`v1/access`),
    everyItem(path`v1/workspaces`),
    workspaceOfJob(currentRoute()),
  ]);
  signal.throwIfAborted();
  setAccess(access);
  // A key may be for a workspace that nothing has been sent to yet.
  const names = [...new Set([...known.map(({ name }) => name), ...(access.workspaces ?? [])])];
  const { section, params, workspace: named } = currentRoute();
  const workspace = owner || named || names[0] || "default";
  if (workspace !== named) {
    history.replaceState(null, "", link(section, { ...params, workspace }));
    drawSections(SECTIONS);
  }
  drawWorkspaces(names);
  drawPreferences(signOut);

  const found = SECTIONS.get(section);
  if (!found) return empty("There is no such page", "Choose a section to go on.");
  document.title = `${found.title} · ${workspace} · Remq`;
  return ((params.id && found.item) || found.view)({ workspace, params, signal });
}

/** A job's id names its workspace, whatever the address says. */
async function workspaceOfJob({ section, params: { id } }) {
  if (section !== "jobs" || !id) return null;
  return (await api.get(path`v1/jobs/${id}`).catch(unlessMissing))?.workspace;
}

/** Leaves nothing on the screen that the key had shown, and asks for another. */
async function signOut(problem) {
  // The address may name a workspace and a user. A link that was opened before signing in stays.
  if (currentAccess()) history.replaceState(null, "", location.pathname);
  visit.abort();
  forgetKey();
  setAccess(null);
  clearOverlays();
  clearSidebar();
  drawPreferences(signOut);
  document.title = "Remq";
  await fill(main, () => signIn(problem, useKey));
  main.querySelector("[data-start]")?.focus();
}

async function useKey(key) {
  storeKey(key);
  const access = await api.get(path`v1/access`).catch(() => null);
  if (storedKey() !== key) return; // it was refused
  setAccess(access);
  const { workspace } = currentRoute();
  if (workspace && !mayOpen(workspace)) history.replaceState(null, "", location.pathname);
  await show({ moved: true });
}

function whyRefused() {
  if (!storedKey()) return null;
  if (currentAccess()) return "Your key has been revoked, so you were signed out.";
  return "That key is unknown or has been revoked.";
}

// A page that doesn't keep itself up to date would never learn that its key was revoked.
function checkKey() {
  if (currentAccess() && !document.hidden) api.get(path`v1/access`).catch(() => {});
}

onRefusal(() => {
  // Several requests may be refused at once, and only the first may clear the form.
  if (storedKey() || !visit.signal.aborted) signOut(whyRefused());
});
setInterval(checkKey, KEY_CHECK_MS);
document.addEventListener("visibilitychange", checkKey);
document.querySelector("#skip").addEventListener("click", () => main.focus());
// A button may have become its opposite by the second click of a double one, as Cancel does.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
// A file that misses the drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
onRoute(show);
show({ moved: true });
