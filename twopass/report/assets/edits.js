// The result as a person has left it. Nothing here touches the document. Items are named by their position.
"use strict";

/**
 * A step is plain data, so that it can be stored: `{ label, fates, priorities, confirmed, refused, approved }`.
 * A fate is the item that stands for this one, perhaps itself, or else "removed" or "unresolved".
 * The first two lists hold `[item, value]`, the next two pairs, and the last items.
 * A step with `isWhole` replaces all before it.
 */
class Edits {
  #steps = [];
  #done = 0;

  constructor({ items, groups, removed, removedLeftOut }) {
    this.items = items;
    this.removedLeftOut = removedLeftOut;
    /** The items in the order of the result's own groups. */
    this.order = [...groups.flat(), ...removed];
    this.judged = items.map(
      (item, number) => ({ remove: "removed", unresolved: "unresolved" })[item.decision] ?? number,
    );
    for (const [head, ...members] of groups) for (const member of members) this.judged[member] = head;
    this.#replay();
  }

  get history() {
    return { steps: this.#steps, done: this.#done };
  }

  set history({ steps, done }) {
    [this.#steps, this.#done] = [steps, done];
    this.#replay();
  }

  get lastStep() {
    return this.#steps[this.#done - 1];
  }

  get nextStep() {
    return this.#steps[this.#done];
  }

  take(step) {
    this.history = { steps: [...this.#steps.slice(0, this.#done), step], done: this.#done + 1 };
  }

  /** Back by one step, or forward. */
  travel(direction) {
    this.history = { steps: this.#steps, done: this.#done + direction };
  }

  headOf(item, fates = this.fates) {
    return typeof fates[item] === "number" ? fates[item] : item;
  }

  groupOf(item) {
    return this.groups.get(this.headOf(item));
  }

  isAccepted(item) {
    return this.items[item].decision === "accepted";
  }

  /** What is set, or else what `apply` would give it. */
  priorityOf(item) {
    return this.priorities.get(item) ?? this.items[item].priority ?? this.items[item].defaultPriority;
  }

  isEdited(item) {
    return (
      this.isOverruled(item) || this.isConfirmed(item) || (this.headOf(item) === item && this.hasNewPriority(item))
    );
  }

  hasNewPriority(item) {
    return this.priorities.has(item) && this.priorities.get(item) !== this.items[item].priority;
  }

  isConfirmed(item) {
    return this.headOf(item) !== item && this.confirmed.has(item) && this.areTogether(item, this.confirmed.get(item));
  }

  /** Whether a person changed its fate. One that only came along with its group does not count, as in `apply`. */
  isOverruled(item) {
    const [was, now] = [this.judged[item], this.fates[item]];
    if (was === now) return false;
    const couldFollow =
      this.headOf(item, this.judged) !== item && this.headOf(item) !== item && !this.isConfirmed(item);
    return !(couldFollow && (now === this.fates[was] || now === this.#heirOf(was)));
  }

  areTogether(one, other) {
    return this.headOf(one) === this.headOf(other);
  }

  /** The pairs that a person has refused, and has not joined since. */
  get apart() {
    return this.refused.filter((pair) => !this.areTogether(...pair));
  }

  counts() {
    const counts = { survivors: 0, absorbed: 0, removed: this.removedLeftOut, unresolved: 0 };
    this.fates.forEach((fate, item) => {
      counts.absorbed += this.items[item].leftOut ?? 0;
      if (this.isAccepted(item)) return;
      if (typeof fate === "string") counts[fate] += 1;
      if (fate !== "removed") counts[this.headOf(item) === item ? "survivors" : "absorbed"] += 1;
    });
    return counts;
  }

  /** How many reviewed members of a group the page does not hold. They go wherever their survivor goes. */
  leftOutOf({ head, members }) {
    return [head, ...members].reduce((sum, item) => sum + (this.items[item].leftOut ?? 0), 0);
  }

  sizeOf(group) {
    return 1 + group.members.length + this.leftOutOf(group);
  }

  supportOf({ head, members }) {
    const items = [head, ...members].map((item) => this.items[item]);
    return items.reduce((sum, { weight = 1, lent = 0 }) => sum + weight + lent, 0);
  }

  // These make steps, for `take`.

  keeping(item, label) {
    return { label, fates: [[item, item]] };
  }

  /** The group keeps its priority. Unless `apply` would hand it on anyway, the plan has to say so. */
  swapping(member, label) {
    const { head, members } = this.groupOf(member);
    const priority = this.priorityOf(head);
    const priorities = priority && priority !== this.priorityOf(member) ? [[member, priority]] : [];
    return { label, fates: [head, ...members].map((item) => [item, member]), priorities };
  }

  /** A survivor takes its members along. */
  moving(item, head, label) {
    const moved = [item, ...(this.groups.get(item)?.members ?? [])];
    // Named in the plan too, or after a swap it would pass for one that only came along.
    return { label, fates: moved.map((each) => [each, head]), confirmed: [[item, head]] };
  }

  /** The member that leads most of a group whose survivor has left it. */
  #heirOf(former) {
    if (!this.heirs.has(former)) {
      const wasMate = (item) => item !== former && this.judged[item] === former;
      const hasLeft =
        this.fates[former] === "removed" || (this.headOf(former) !== former && !wasMate(this.headOf(former)));
      const size = ({ members }) => members.filter(wasMate).length;
      const heirs = hasLeft ? [...this.groups.values()].filter(({ head }) => wasMate(head)) : [];
      this.heirs.set(former, heirs.sort((one, other) => size(other) - size(one))[0]?.head);
    }
    return this.heirs.get(former);
  }

  #replay() {
    const taken = this.#steps.slice(0, this.#done);
    const steps = taken.slice(
      Math.max(
        taken.findLastIndex((step) => step.isWhole),
        0,
      ),
    );
    const all = (list) => steps.flatMap((step) => step[list] ?? []);
    this.fates = [...this.judged];
    for (const [item, fate] of all("fates")) this.fates[item] = fate;
    this.priorities = new Map(all("priorities"));
    this.confirmed = new Map(all("confirmed"));
    this.refused = all("refused");
    this.approved = new Set(all("approved"));
    this.heirs = new Map();
    const heads = this.order.filter((item) => this.headOf(item) === item);
    this.groups = new Map(heads.map((head) => [head, { head, members: [] }]));
    // What a person has just moved comes first, so that it is in sight in a long group.
    const isNewcomer = (item) => this.headOf(item, this.judged) !== this.headOf(this.headOf(item), this.judged);
    for (const item of [...this.order.filter(isNewcomer), ...this.order.filter((item) => !isNewcomer(item))]) {
      if (this.headOf(item) !== item) this.groupOf(item).members.push(item);
    }
  }
}
