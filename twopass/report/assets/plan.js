// The edits as a plan for `twopass apply`, and a plan as edits.

const PLAN_ID = String.raw`("(?:[^"\\]|\\.)*"|[^\s"#]+)`;
const ITEM_LINE = new RegExp(String.raw`^(KEEP|RETRACT|ACCEPTED)\s+${PLAN_ID}([^#]*)`, "i");
const PAIR_LINE = new RegExp(String.raw`^(MERGE|APART)\s+${PLAN_ID}\s+${PLAN_ID}\s*(?:#.*)?$`, "i");
const APPROVE_LINE = new RegExp(String.raw`^APPROVE\s+${PLAN_ID}\s*(?:#.*)?$`, "i");
const PRIORITIES = ["primary", "secondary"];

/** `sent` holds what earlier downloads changed, as `[WAS line, item]`. Any of them may have been applied. */
function planOf(edits, { preamble, onThePast }, sent) {
  const { items, fates } = edits;
  const line = (marker, item, ...words) => {
    const ruling = [spelled(items[item].id), ...words].filter(Boolean).join(" ");
    return `${marker.padEnd(8)} ${ruling.padEnd(28)} # ${oneLine(textOf(items[item]), 160)}`;
  };
  const pairLine = (marker, pair) => [marker, ...pair.map((item) => spelled(items[item].id))].join(" ");
  const linesOf = ({ head, members }) => [
    "\n[group]",
    edits.isAccepted(head)
      ? line("ACCEPTED", head)
      : line(
          "KEEP",
          head,
          edits.priorities.get(head) ?? items[head].priority,
          fates[head] === "unresolved" && "unresolved",
        ),
    ...members.map((item) => line("RETRACT", item)),
  ];
  const groups = [...edits.groups.values()];
  return [
    preamble,
    ...groups.filter(({ head }) => fates[head] !== "removed").flatMap(linesOf),
    "\n[removed]",
    ...groups.filter(({ head }) => fates[head] === "removed").map(({ head }) => line("RETRACT", head)),
    "",
    ...[...edits.confirmed].filter(([item]) => edits.isConfirmed(item)).map((pair) => pairLine("MERGE", pair)),
    ...edits.apart.map((pair) => pairLine("APART", pair)),
    ...[...edits.approved].map((item) => pairLine("APPROVE", [item])),
    onThePast,
    ...items.map((item, number) => wasLine(items, number, edits.judged[number], item.priority)),
    ...sent.map(([line]) => line),
    "",
  ].join("\n");
}

/** Adds what a plan of these edits would change to `sent`, and what it would change back. */
function withChanges(sent, edits) {
  const named = new Set([...edits.apart.flat(), ...sent.map(([, item]) => item)]);
  const changes = edits.order
    .filter((item) => edits.fates[item] !== edits.judged[item] || edits.isEdited(item) || named.has(item))
    .map((item) => [wasLine(edits.items, item, edits.fates[item], edits.priorityOf(item)), item]);
  return [...new Map([...sent, ...changes])];
}

function wasLine(items, item, fate, priority) {
  const { id, stamp, decision } = items[item];
  const own = { removed: ["remove"], unresolved: [fate, priority], [item]: ["keep", priority] }[fate];
  const state = decision === "accepted" ? [decision] : (own ?? ["absorb", spelled(items[fate].id)]);
  return ["WAS", spelled(id), stamp, ...state].filter(Boolean).join(" ");
}

function spelled(id) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return /^[\w.:/@+-]+$/.test(id) ? id : JSON.stringify(id).replace(/[^ -~]/g, escaped);
}

/** Reads a plan as `apply` does. A mistake throws an error that names its line. */
class PlanReader {
  #sections = [];
  #pairs = [];
  #approved = [];
  #listed = new Set();
  #isNewOnly = false;

  constructor(edits, fingerprint) {
    this.edits = edits;
    this.fingerprint = fingerprint;
    this.numbers = new Map(edits.items.map(({ id }, number) => [id, number]));
    this.fates = [...edits.judged];
  }

  stepOf(plan, label) {
    plan.split(/\r\n?|\n/).forEach((text, at) => this.#at(at + 1, () => this.#read(text.trim(), at + 1)));
    const { edits, fates } = this;
    const unlisted = edits.order.filter((item) => !this.#listed.has(item) && !edits.isAccepted(item));
    const missing = unlisted.find((item) => !(this.#isNewOnly && edits.items[item].isReviewed));
    if (missing !== undefined) throw new Error(`it has no line for “${edits.items[missing].id}”`);
    for (const section of this.#sections) this.#settle(section);
    const members = unlisted.filter((item) => edits.headOf(item, edits.judged) !== item);
    const heads = [...members.map((item) => edits.judged[item]), ...edits.order.filter((i) => edits.items[i].leftOut)];
    if (heads.some((head) => fates[head] === "removed"))
      throw new Error("it removes a survivor whose members it does not show");
    for (const item of members) fates[item] = edits.headOf(edits.judged[item], fates);
    const [merges, refusals] = ["MERGE", "APART"].map((marker) => this.#pairs.filter((pair) => pair.marker === marker));
    const listed = [...fates];
    for (const { number, pair } of merges) this.#at(number, () => this.#merge(...pair, listed));
    const joined = refusals.find(({ pair: [one, other] }) => edits.headOf(one, fates) === edits.headOf(other, fates));
    if (joined) throw new Error(`line ${joined.number}: these are to stay apart, but the plan joins them`);
    const lines = this.#sections.flatMap((section) => section.lines);
    return {
      label,
      isWhole: true,
      fates: [...fates.entries()].filter(([item, fate]) => fate !== edits.judged[item]),
      priorities: lines
        .filter((l) => l.priority && l.priority !== edits.items[l.item].priority)
        .map((l) => [l.item, l.priority]),
      confirmed: merges.map(({ pair }) => pair),
      refused: refusals.map(({ pair }) => pair),
      approved: this.#approved,
    };
  }

  #at(number, action) {
    try {
      action();
    } catch (error) {
      throw new Error(`line ${number}: ${error.message}`);
    }
  }

  #read(text, number) {
    const bare = text.split("#")[0].toLowerCase().match(/\S+/g) ?? [];
    const [itemLine, pairLine] = [ITEM_LINE.exec(text), PAIR_LINE.exec(text)];
    if (itemLine) {
      this.#add(
        number,
        itemLine[1].toUpperCase(),
        this.#item(itemLine[2]),
        itemLine[3].toLowerCase().match(/\S+/g) ?? [],
      );
    } else if (pairLine) {
      this.#pairs.push({
        number,
        marker: pairLine[1].toUpperCase(),
        pair: pairLine.slice(2).map((id) => this.#item(id)),
      });
    } else if (APPROVE_LINE.test(text)) {
      this.#approved.push(this.#item(APPROVE_LINE.exec(text)[1]));
    } else if (["[group]", "[removed]"].includes(bare.join(" "))) {
      this.#sections.push({ isRemoved: bare[0] === "[removed]", lines: [] });
    } else if (bare[0] === "result") {
      if (bare[1] !== this.fingerprint) throw new Error("this plan was made from another result");
      this.#isNewOnly = bare[2] === "new-only";
    } else if (bare.length && bare[0] !== "was") {
      throw new Error("this is no line of a plan");
    }
  }

  #item(written) {
    const item = this.numbers.get(written.startsWith('"') ? JSON.parse(written) : written);
    if (item === undefined) throw new Error(`no item on this page has the ID ${written}`);
    return item;
  }

  #add(number, marker, item, words) {
    const section = this.#sections.at(-1);
    const allowed = [...PRIORITIES, this.edits.judged[item] === "unresolved" && "unresolved"];
    const unknown = words.find((word) => !allowed.includes(word));
    if (!section) throw new Error("a [group] or [removed] line must come first");
    if (this.#listed.has(item)) throw new Error("this item already has a line");
    if (this.edits.isAccepted(item) !== (marker === "ACCEPTED"))
      throw new Error("a plan cannot change the accepted set");
    if (unknown) throw new Error(`“${unknown}” is not a priority`);
    this.#listed.add(item);
    const priority = marker === "KEEP" && words.find((word) => PRIORITIES.includes(word));
    section.lines.push({ number, marker, item, priority, isUnresolved: words.includes("unresolved") });
  }

  #settle({ isRemoved, lines }) {
    const head = lines.find(({ marker }) => marker === "ACCEPTED") ?? lines.find(({ marker }) => marker === "KEEP");
    for (const { number, marker, item, isUnresolved } of lines) {
      if (marker !== "RETRACT") this.fates[item] = isUnresolved ? "unresolved" : item;
      else if (isRemoved || head) this.fates[item] = isRemoved ? "removed" : head.item;
      else throw new Error(`line ${number}: this item has no survivor to go into`);
    }
  }

  #merge(item, other, listed) {
    const { edits, fates } = this;
    const [gone, kept] = [item, other].map((each) => edits.headOf(each, fates));
    if (fates[gone] === "removed" || fates[kept] === "removed") throw new Error("a removed item cannot be merged");
    if (gone === kept) return;
    if (edits.headOf(item, listed) !== item) {
      fates[item] = kept;
      return;
    }
    if (edits.isAccepted(gone)) throw new Error("a plan cannot change the accepted set");
    for (const each of edits.order.filter((each) => edits.headOf(each, fates) === gone)) fates[each] = kept;
  }
}
