// What the key that is signed in may do. A control that it may not use is left out.

const ROLES = ["read", "write", "admin"];
let access = null;

/** `may("write") && button(…)`. With a Remq that needs no key, everything is allowed. */
export const may = (role) => ROLES.indexOf(access?.role) >= ROLES.indexOf(role);

export const mayOpen = (workspace) => access?.workspaces?.includes(workspace) ?? true;

/** `{name, role, workspaces}`, or null until Remq has said. */
export const currentAccess = () => access;

export function setAccess(granted) {
  access = granted;
}
