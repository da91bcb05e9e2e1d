// The address: `#/section?workspace=NAME&id=ID`. A fragment never reaches a server's log.

let show = () => {};
let left = null; // the list from which an item was last opened

export function currentRoute(hash = location.hash) {
  const [, section, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const { workspace, ...params } = Object.fromEntries(new URLSearchParams(query));
  return { section: section || "overview", workspace, params };
}

/** An `href`, in the current workspace unless `params` names another. */
export function link(section, params = {}) {
  const all = Object.entries({ workspace: currentRoute().workspace, ...params });
  return `#/${encodeURIComponent(section)}?${new URLSearchParams(all.filter(([, v]) => v))}`;
}

/** An `href` to this page with some parameters changed. */
export function linkHere(changes) {
  const { section, params } = currentRoute();
  return link(section, { ...params, ...changes });
}

/** Puts a form's values in the address, so that Back and reload keep them. */
export function remember(params) {
  history.replaceState(null, "", link(currentRoute().section, params));
}

/** An `href` from an item to its list, with the filters and the page that it had. */
export function linkToList() {
  const { section, workspace } = currentRoute();
  return left?.section === section && left.workspace === workspace ? left.hash : link(section);
}

export const scrollOfList = () => (left?.hash === location.hash ? left.scroll : 0);

export function go(section, params) {
  location.hash = link(section, params);
}

export function reload() {
  return show({ moved: false });
}

export function onRoute(listener) {
  show = listener;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", ({ oldURL }) => {
    const { hash } = new URL(oldURL);
    const from = currentRoute(hash);
    if (currentRoute().params.id && !from.params.id) left = { ...from, hash, scroll: scrollY };
    show({ moved: true });
  });
}
