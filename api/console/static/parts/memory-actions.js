// Changing a memory.

import { may } from "../lib/access.js";
import { api, within } from "../lib/api.js";
import { h, setChildren } from "../lib/dom.js";
import { go, reload } from "../lib/route.js";
import { ask, toast } from "./dialog.js";
import { commaList, input, reasonField, textarea } from "./forms.js";
import { button, notice } from "./widgets.js";

const urlOf = ({ workspace, id }) => within(workspace)`/memories/${id}`;

/** `mayWord` says whether this key may decide what the memory says. */
export function memoryActions(memory, mayWord) {
  const { status } = memory;
  return [
    mayWord && status !== "pending" && button("Edit", () => edit(memory)),
    may("write") && button("Tags and expiry", () => scope(memory)),
    may("write") && status === "active" && button("Retire", () => retire(memory)),
    mayWord && status === "retired" && button("Restore", () => restore(memory), "primary"),
    may("admin") && button("Erase", () => erase(memory), "warning"),
  ];
}

export function rollBack(memory, version) {
  ask({
    title: `Go back to version ${version}?`,
    body: [
      h("p", "The memory gets that version's words and status, as a new version."),
      reasonField(),
    ],
    verb: "Roll back",
    act: async ({ reason }) => {
      await api.post(`${urlOf(memory)}/rollback`, { version, reason: reason || null });
      await done(`Rolled back to version ${version}.`);
    },
  });
}

function edit(memory) {
  const theirs = h("div");
  let known = memory;
  async function save(values) {
    // A field that was left alone must not undo someone else's change to it.
    const mine = Object.entries(values).filter(([name, text]) => text !== memory[name]);
    const words = mine.length > 1 ? Object.fromEntries(mine) : values;
    try {
      await change(memory, { ...words, version: known.version }, "Saved.");
    } catch (error) {
      if (error.code !== "version_changed") throw error;
      const before = known;
      known = await api.get(urlOf(memory));
      if (wording(known) === wording(before)) return save(values);
      setChildren(theirs, notice("warn", h("strong", "It now says"), h("pre", wording(known))));
      throw new Error("It was changed while you typed. Save again to put your words in its place.");
    }
  }
  ask({
    title: "Edit the memory",
    body: [
      textarea("When to use it", "when_to_use", memory.when_to_use, { rows: 3, required: true }),
      textarea("Content", "content", memory.content, { rows: 9, required: true }),
      theirs,
      reasonField(),
    ],
    verb: "Save",
    act: save,
  });
}

function wording({ when_to_use, content }) {
  return `${when_to_use}\n\n${content}`;
}

function scope(memory) {
  const [oldTags, oldTime] = [
    memory.tags.join(", "),
    memory.expires_at ? local(memory.expires_at) : "",
  ];
  ask({
    title: "Tags and expiry",
    body: [
      input("Tags, with commas", "tags", { value: oldTags }),
      input("Expires (leave empty for never)", "expires", {
        type: "datetime-local",
        value: oldTime,
      }),
    ],
    verb: "Save",
    act: ({ tags, expires }) => {
      const edits = { tags: tags === oldTags ? memory.tags : commaList(tags) };
      if (expires !== oldTime) edits.expires_at = expires ? new Date(expires) : "never";
      return change(memory, edits, "Saved.");
    },
  });
}

function local(time) {
  const offset = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(Date.parse(time) - offset).toISOString().slice(0, 16);
}

function retire(memory) {
  ask({
    title: "Retire this memory?",
    body: [h("p", "Agents stop getting it. You can restore it at any time."), reasonField()],
    verb: "Retire",
    act: ({ reason }) => change(memory, { status: "retired", reason }, "Retired."),
  });
}

function restore(memory) {
  change(memory, { status: "active" }, "Restored.").catch((error) => toast(error.message, "bad"));
}

function erase(memory) {
  ask({
    title: "Erase this memory?",
    body: h(
      "p",
      "It goes for good, with its history and the note or message that it came from. ",
      "A run that taught it stays. To keep a memory from agents, retire it instead.",
    ),
    verb: "Erase",
    danger: true,
    act: async () => go("jobs", { id: (await api.delete(urlOf(memory))).id }),
  });
}

async function change(memory, { reason, ...fields }, message) {
  await api.patch(urlOf(memory), { ...fields, reason: reason || null });
  await done(message);
}

function done(message) {
  toast(message);
  return reload();
}
