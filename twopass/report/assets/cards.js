// One card for each group.

const MEMBERS_AT_FIRST = 4;
const MORE_MEMBERS = 25;

class Cards {
  #membersShown = new Map();
  #wholeTexts = new Set();

  constructor(edits, page) {
    this.edits = edits;
    this.page = page;
  }

  of(group) {
    const members = group.members.filter((member) => this.page.isInScope(member));
    const className = this.edits.fates[group.head] === "removed" ? "card removed" : "card";
    return element(
      "article",
      { className },
      this.#head(group, members),
      this.edits.sizeOf(group) > 1 && this.#members(group, members),
    );
  }

  #head(group, shown) {
    const { edits } = this;
    const { head, members } = group;
    const [item, fate, name] = [edits.items[head], edits.fates[head], quoted(edits.items[head])];
    const comparedWith = shown.length === 1 && edits.items[shown[0]];
    if (edits.isAccepted(head)) return this.#item(head, { tags: [tag("accepted")], comparedWith });

    const why = !edits.isOverruled(head) && item.why;
    if (fate === "removed") {
      const rescue = this.#button(head, "Rescue", () => edits.keeping(head, `Rescued ${name}`));
      return this.#item(head, {
        tags: [tag("removed", "failed"), this.#reason(head)],
        whys: [why],
        controls: [rescue],
      });
    }
    const isLast = this.page.counts.survivors + this.page.counts.absorbed === 1;
    const isAsJudged = () => edits.judged.every((fate, other) => (fate === head) === (edits.fates[other] === head));
    const support = edits.supportOf(group).toLocaleString(undefined, { maximumFractionDigits: 6 });
    return this.#item(head, {
      comparedWith,
      tags: [
        fate === "unresolved" ? tag("unresolved", "degraded") : tag("kept", "ok"),
        item.rank && tag(`rank ${item.rank.toLocaleString()}`, "plain"),
        tag(`support ${support}`, "plain"),
        item.theme && tag(`theme: ${item.theme}`, "plain"),
      ],
      whys: [
        item.name && `Name: ${item.name}`,
        item.summary && isAsJudged() && `Summary: ${item.summary}`,
        item.lent && `${item.lent.toLocaleString()} of its support comes from items that say this among other things.`,
        ...this.#whysOf(group, [why, !edits.hasNewPriority(head) && item.priorityWhy, item.rankWhy]),
      ],
      controls: [
        this.#priority(head),
        fate === "unresolved" && this.#button(head, "Keep", () => edits.keeping(head, `Kept ${name}`)),
        this.#mover(head, "Merge into…"),
        !members.length &&
          !item.leftOut &&
          !isLast &&
          this.#button(head, "Remove", () => ({ label: `Removed ${name}`, fates: [[head, "removed"]] })),
      ],
    });
  }

  /** The size of a group is counted now. What twopass once wrote about the group is shown only while it holds. */
  #whysOf(group, stored) {
    const size = this.edits.sizeOf(group);
    const holds = (why) => {
      const support = /^Heuristic: support of ([\d,.]+),/.exec(why)?.[1].replaceAll(",", "");
      if (support) return Math.abs(support - this.edits.supportOf(group)) < 1e-6;
      if (/^No other (item|wording) /.test(why)) return size === 1 && !this.page.queue.partnersOf(group.head).size;
      return why.startsWith("Closest to ") ? size === 1 : !/^(Stands for a group of|Chosen to stand for) /.test(why);
    };
    return [
      size > 1 && `Stands for a group of ${size.toLocaleString()}.`,
      ...new Set(stored.filter(Boolean).filter(holds)),
    ];
  }

  #members(group, inScope) {
    const { head, members: all } = group;
    const { edits, page } = this;
    const count = page.isPrinting ? Infinity : (this.#membersShown.get(head) ?? MEMBERS_AT_FIRST);
    // In a long group, what the search found must not be among the hidden members.
    const members = inScope.toSorted((one, other) => page.matches(other) - page.matches(one));
    const onclick = () => {
      this.#membersShown.set(head, count + MORE_MEMBERS);
      page.draw(members[count]);
    };
    const reviewed = all.length - members.length + edits.leftOutOf(group);
    return element(
      "div",
      { className: "members" },
      ...members.slice(0, count).map((member) => this.#member(head, member)),
      members.length > count &&
        element("button", { onclick }, `Show more (${(members.length - count).toLocaleString()} left)`),
      reviewed > 0 && element("p", { className: "quiet" }, `Not shown: ${counted(reviewed, "reviewed item")}.`),
    );
  }

  #member(head, member) {
    const { edits } = this;
    const { similarity, why } = edits.items[member];
    const [isAsJudged, name] = [!edits.isOverruled(member), quoted(edits.items[member])];
    const swap = () => {
      this.#membersShown.set(member, this.#membersShown.get(head));
      return edits.swapping(member, `Kept ${name} instead of ${quoted(edits.items[head])}`);
    };
    const hasFollowed = edits.judged[member] !== head;
    const isScored = isAsJudged && !hasFollowed && !why.startsWith(SAID_OF) && similarity !== undefined;
    const score = isScored && `similarity ${similarity.toFixed(3)}`;
    return this.#item(member, {
      comparedWith: edits.items[head],
      tags: [tag("absorbed"), this.#reason(member), score && tag(score, "plain")],
      whys: [isAsJudged && (hasFollowed ? saidOf(edits, [edits.judged[member], member], why) : why)],
      controls: [
        this.#button(member, "Rescue", () => edits.keeping(member, `Rescued ${name}`)),
        !edits.isAccepted(head) && this.#button(member, "Keep instead", swap),
        this.#mover(member, "Move to…"),
      ],
    });
  }

  #item(number, { tags, comparedWith, whys = [], controls = [] }) {
    const { edits, page } = this;
    const [item, { words }] = [edits.items[number], page];
    const earlier = item.byPerson
      ? tag("by a person", "person")
      : (item.isReviewed || edits.approved.has(number)) && !edits.isAccepted(number) && tag("approved", "plain");
    const onShowAll = () => {
      this.#wholeTexts.add(number);
      page.draw(number);
    };
    const searched = (name, properties, text) =>
      element(name, { dir: "auto", ...properties }, ...marked(text, hitsIn(text, words)));
    return element(
      "div",
      { className: "item", id: `item-${number}`, tabIndex: -1, role: "group", ariaLabel: nameOf(item) },
      element(
        "div",
        { className: "tags" },
        ...tags,
        edits.isEdited(number) ? tag("your edit", "person") : earlier,
        searched("code", {}, item.id),
      ),
      ...bodyOf(item, { words, comparedWith, onShowAll, isWhole: page.isPrinting || this.#wholeTexts.has(number) }),
      ...whys.map((why) => why && searched("p", { className: "why" }, why)),
      element("div", { className: "controls" }, ...controls),
    );
  }

  #reason(number) {
    const { reason } = this.edits.items[number];
    return reason && !this.edits.isOverruled(number) && tag(reason.replace("_", " "), "plain");
  }

  #priority(head) {
    const current = this.edits.priorityOf(head);
    const select = element(
      "select",
      { ariaLabel: "Priority", className: current ?? "" },
      !current && new Option("no priority", ""),
      ...PRIORITIES.map((value) => new Option(value, value, false, value === current)),
    );
    select.onchange = () => {
      const label = `Made ${quoted(this.edits.items[head])} ${select.value}`;
      this.page.edit({ label, priorities: [[head, select.value]] }, head);
    };
    return select;
  }

  #mover(number, label) {
    return element("button", { onclick: () => this.page.chooser.open(number) }, label);
  }

  #button(number, label, makeStep) {
    return element("button", { onclick: () => this.page.edit(makeStep(), number) }, label);
  }
}
