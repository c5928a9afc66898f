// One card for each group. Item text only ever enters the page as text nodes.

const MEMBERS_AT_FIRST = 4;
const MORE_MEMBERS = 25;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function tag(text, kind = "") {
  return element("span", { className: `tag ${kind}` }, text);
}

class Cards {
  #membersShown = new Map();

  /** `page` has `edit`, `chooseTarget`, `matches` and `draw`. */
  constructor(edits, page) {
    this.edits = edits;
    this.page = page;
  }

  of(group) {
    const card = element("article", { className: group.isRemoved ? "card removed" : "card" }, this.#head(group));
    if (group.members.length) card.append(this.#members(group));
    return card;
  }

  #head(group) {
    const { edits } = this;
    const { head, isRemoved, isUnresolved, members } = group;
    const item = edits.items[head];
    if (item.decision === "accepted") return this.#item(group, head, [tag("accepted")], [], []);

    const change = (changes) => () => edits.change(group, changes);
    const whys = [...new Set([!edits.isOverruled(group, head) && item.why, !isRemoved && this.#priorityWhy(group)])];
    if (isRemoved) {
      const rescue = this.#button(head, "Rescue", change({ isRemoved: false }));
      return this.#item(group, head, [tag("removed", "failed"), this.#reason(group, head)], whys, [rescue]);
    }
    const isLast = !edits.groups.some((other) => other !== group && !other.isRemoved && this.#holdsItems(other));
    return this.#item(group, head, [isUnresolved ? tag("unresolved", "degraded") : tag("kept", "ok")], whys, [
      this.#priority(group),
      isUnresolved && this.#button(head, "Keep", change({ isUnresolved: false })),
      this.#mover(group, head, "Merge into…"),
      !members.length && !isLast && this.#button(head, "Remove", change({ isRemoved: true })),
    ]);
  }

  #holdsItems({ head, members }) {
    return members.length > 0 || this.edits.items[head].decision !== "accepted";
  }

  #members(group) {
    const count = this.#membersShown.get(group.head) ?? MEMBERS_AT_FIRST;
    // In a long group, what the search found must not be among the hidden members.
    const members = [...group.members].sort((one, other) => this.page.matches(other) - this.page.matches(one));
    const list = element("div", { className: "members" }, ...members.slice(0, count).map((m) => this.#member(group, m)));
    if (members.length > count) {
      const onclick = () => {
        this.#membersShown.set(group.head, count + MORE_MEMBERS);
        this.page.draw(members[count]);
      };
      list.append(element("button", { onclick }, `Show more (${(members.length - count).toLocaleString()} left)`));
    }
    return list;
  }

  #member(group, member) {
    const { edits } = this;
    const { similarity, why } = edits.items[member];
    const isAsJudged = !edits.isOverruled(group, member);
    const score = isAsJudged && similarity !== undefined && tag(`similarity ${similarity.toFixed(3)}`, "plain");
    const canSwap = edits.items[group.head].decision !== "accepted";
    return this.#item(group, member, [tag("absorbed"), this.#reason(group, member), score], [isAsJudged && why], [
      this.#button(member, "Rescue", () => edits.rescue(group, member)),
      canSwap && this.#button(member, "Keep instead", () => edits.swap(group, member)),
      this.#mover(group, member, "Move to…"),
    ]);
  }

  #item(group, number, tags, whys, controls) {
    const { id, heading, fields, byPerson, priorityByPerson } = this.edits.items[number];
    const isEdited = this.edits.isEdited(group, number);
    const mark = isEdited ? tag("your edit", "person") : (byPerson || priorityByPerson) && tag("by a person", "person");
    const paragraphs = fields.map(([name, text]) =>
      element("p", { dir: "auto" }, fields.length > 1 && element("span", { className: "quiet" }, `${name}: `), text),
    );
    return element(
      "div",
      { className: "item", id: `item-${number}`, tabIndex: -1, role: "group", ariaLabel: this.#name(number) },
      element("div", { className: "tags" }, ...tags, mark, element("code", { dir: "auto" }, id)),
      heading && element("h3", { dir: "auto" }, heading),
      element("div", { className: "text" }, ...paragraphs),
      ...whys.map((why) => why && element("p", { className: "why", dir: "auto" }, why)),
      element("div", { className: "controls" }, ...controls),
    );
  }

  #reason(group, number) {
    const { reason } = this.edits.items[number];
    return reason && !this.edits.isOverruled(group, number) && tag(reason.replace("_", " "), "plain");
  }

  #priorityWhy({ head, priority }) {
    const item = this.edits.items[head];
    return priority === item.priority && item.priorityWhy;
  }

  #priority(group) {
    const current = group.priority ?? this.edits.items[group.head].defaultPriority;
    const select = element(
      "select",
      { ariaLabel: "Priority", className: current ?? "" },
      !current && new Option("no priority", ""),
      ...["primary", "secondary"].map((value) => new Option(value, value, false, value === current)),
    );
    select.onchange = () => this.page.edit(group.head, () => this.edits.change(group, { priority: select.value }));
    return select;
  }

  #mover(group, number, label) {
    return element("button", { onclick: () => this.page.chooseTarget(group, number) }, label);
  }

  #button(number, label, action) {
    return element("button", { onclick: () => this.page.edit(number, action) }, label);
  }

  #name(number) {
    const item = this.edits.items[number];
    return oneLine(item.heading || textOf(item), 80);
  }
}
