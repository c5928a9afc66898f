// The groups as a person has left them, and the plan that says so. Nothing here touches the document.
"use strict";

class Edits {
  #history = [];

  constructor({ items, groups, removed, preamble }) {
    this.items = items;
    this.preamble = preamble;
    const sectionOf = (all) =>
      all.length > 1 ? "merged" : items[all[0]].decision === "unresolved" ? "unresolved" : "alone";
    // Groups are replaced, never changed, so a step of history is one list of references.
    // A group keeps its section, so that an edit does not move it off the screen.
    this.groups = [
      ...groups.map((all) => ({ head: all[0], members: all.slice(1), section: sectionOf(all) })),
      ...removed.map((item) => ({ head: item, members: [], section: "removed", isRemoved: true })),
    ].map((group) => ({
      ...group,
      priority: items[group.head].priority,
      isUnresolved: items[group.head].decision === "unresolved",
    }));
    this.originalOf = new Map(this.groups.flatMap((group) => everyItemOf(group).map((item) => [item, group])));
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  undo() {
    this.groups = this.#history.pop() ?? this.groups;
  }

  swap(group, member) {
    const members = group.members.map((item) => (item === member ? group.head : item));
    const kept = { ...this.#alone(member, group), members };
    // The group keeps its priority. Unless `apply` would hand it on anyway, the plan has to say so.
    if (group.priority && group.priority !== (kept.priority ?? this.items[member].defaultPriority)) {
      kept.priority = group.priority;
    }
    this.#replace([group, [kept]]);
  }

  rescue(group, member) {
    this.#replace([group, [without(group, member), this.#alone(member, group)]]);
  }

  /** A survivor takes its members along. */
  move(group, item, target) {
    const isWhole = item === group.head;
    const members = [...(isWhole ? everyItemOf(group) : [item]), ...target.members];
    this.#replace([group, isWhole ? [] : [without(group, item)]], [target, [{ ...target, members }]]);
  }

  change(group, changes) {
    this.#replace([group, [{ ...group, ...changes }]]);
  }

  /** Whether an item's fate, apart from its priority, is not the one in the result. */
  isOverruled(group, item) {
    const was = this.originalOf.get(item);
    if (was.head !== group.head) return true;
    return item === group.head && (!was.isRemoved !== !group.isRemoved || was.isUnresolved !== group.isUnresolved);
  }

  isEdited(group, item) {
    return this.isOverruled(group, item) || (item === group.head && group.priority !== this.items[item].priority);
  }

  editsIn(group) {
    return everyItemOf(group).filter((item) => this.isEdited(group, item));
  }

  plan() {
    const line = (marker, item, ...words) => {
      const ruling = [spelled(this.items[item].id), ...words].filter(Boolean).join(" ");
      return `${marker.padEnd(8)} ${ruling.padEnd(28)} # ${oneLine(textOf(this.items[item]), 160)}`;
    };
    const linesOf = ({ head, members, priority, isUnresolved }) => [
      "\n[group]",
      this.items[head].decision === "accepted"
        ? line("ACCEPTED", head)
        : line("KEEP", head, priority, isUnresolved && "unresolved"),
      ...members.map((item) => line("RETRACT", item)),
    ];
    const kept = this.groups.filter((group) => !group.isRemoved).flatMap(linesOf);
    const removed = this.groups.filter((group) => group.isRemoved).map((group) => line("RETRACT", group.head));
    return [this.preamble, ...kept, "\n[removed]", ...removed, ""].join("\n");
  }

  #alone(item, { section }) {
    return { head: item, members: [], section, priority: this.items[item].priority, isUnresolved: false };
  }

  #replace(...replacements) {
    const instead = new Map(replacements);
    this.#history.push(this.groups);
    this.groups = this.groups.flatMap((group) => instead.get(group) ?? [group]);
  }
}

function everyItemOf(group) {
  return [group.head, ...group.members];
}

function without(group, member) {
  return { ...group, members: group.members.filter((item) => item !== member) };
}

function textOf({ heading, fields }) {
  return [heading, fields.map(([, text]) => text).join(" ")].filter(Boolean).join(": ");
}

function oneLine(text, length) {
  const letters = [...text.slice(0, 4 * length).replace(/[\p{C}\p{Z}]+/gu, " ")];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join("");
}

function spelled(id) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return /^[\w.:/@+-]+$/.test(id) ? id : JSON.stringify(id).replace(/[^ -~]/g, escaped);
}
