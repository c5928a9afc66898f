// Search, views, order and paging, and what happens after an edit.

const CARDS_AT_ONCE = 25;
const SECTIONS = {
  merged: "Merges, least certain first",
  unresolved: "Unresolved, so kept",
  removed: "Removed",
  alone: "Kept, with nothing absorbed",
};

class Page {
  words = [];
  isPrinting = false;
  #searchable = [];
  #view = "All";
  #shown = CARDS_AT_ONCE;
  #places;
  #views = {
    All: () => true,
    Merges: ({ head, members }) => members.length > 0 || this.#sectionOf(head) === "merged",
    Unresolved: ({ head }) => this.edits.judged[head] === "unresolved",
    Removed: ({ head }) => this.edits.judged[head] === "removed" || this.edits.fates[head] === "removed",
    Edited: ({ head, members }) => this.#edited.has(head) || members.some((item) => this.#edited.has(item)),
  };
  #edited;

  constructor(data) {
    this.edits = new Edits(data);
    this.isNewOnly = data.isNewOnly;
    this.hadMembers = new Set(
      data.groups.filter((group) => group.length > 1 || data.items[group[0]].leftOut).map(([head]) => head),
    );
    this.cards = new Cards(this.edits, this);
    this.chooser = new Chooser(this.edits, this);
    this.queue = new Queue(this.edits, this, data.queue);
    this.saving = new Saving(this.edits, this, data);
    this.#listen();
    this.saving.restore();
    this.#sort();
    if (this.edits.lastStep) this.say(`This browser kept your ${counted(this.edits.history.done, "earlier step")}.`);
  }

  matches(number) {
    if (!this.words.length) return true;
    const item = this.edits.items[number];
    this.#searchable[number] ??= folded([item.id, textOf(item), item.reason, item.why, item.name, item.theme].join(" "));
    return this.words.every((word) => this.#searchable[number].includes(word));
  }

  isInScope(item) {
    return !this.isNewOnly || !this.edits.items[item].isReviewed || this.#edited.has(item);
  }

  /** `item` is the one whose control was used. */
  edit(step, item) {
    this.edits.take(step);
    this.#changed(`${step.label}.`, item);
  }

  say(...message) {
    const risk = this.saving.isAtRisk && " This browser cannot keep your edits, so download the plan before you leave.";
    byId("message").replaceChildren(...[...message, risk].filter(Boolean));
  }

  draw(item) {
    keepingPlace(() => this.#draw(), item);
  }

  #changed(message, item) {
    this.saving.store();
    this.draw(item);
    this.say(message);
  }

  #travel(direction) {
    const step = direction < 0 ? this.edits.lastStep : this.edits.nextStep;
    if (!step) return;
    this.edits.travel(direction);
    this.#changed(`${direction < 0 ? "Undid" : "Redid"}: ${step.label}.`);
  }

  #listen() {
    for (const view of Object.keys(this.#views)) {
      byId("views").append(element("button", { value: view, onclick: () => this.#filter(view) }));
    }
    byId("search").oninput = () => this.#filter(this.#view);
    byId("order").onchange = () => this.#sort();
    byId("more").onclick = () => this.#showMore();
    byId("approve").onclick = () => this.#approve();
    new ResizeObserver(() => document.body.style.setProperty("--toolbar", `${byId("toolbar").offsetHeight}px`)).observe(
      byId("toolbar"),
    );
    byId("undo").onclick = () => this.#travel(-1);
    byId("redo").onclick = () => this.#travel(1);
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("beforeprint", () => this.#print(true));
    addEventListener("afterprint", () => this.#print(false));
    matchMedia("print").onchange = ({ matches }) => this.#print(matches);
    ignoreSecondClicks();
  }

  #press(event) {
    const key = event.key.toLowerCase();
    if (event.target.matches("input") || byId("chooser").open || event.altKey) return;
    if (event.ctrlKey || event.metaKey) {
      if (key === "z") this.#travel(event.shiftKey ? 1 : -1);
    } else if (key === "/") {
      event.preventDefault();
      byId("search").focus();
    } else if (Object.hasOwn(KEYS, key) && !event.repeat && !byId("cards").contains(event.target.closest("select"))) {
      event.preventDefault();
      this.queue.press(key);
    }
  }

  /** Paper has no "Show more". */
  #print(isPrinting) {
    if (isPrinting === this.isPrinting) return;
    this.isPrinting = isPrinting;
    this.#draw();
  }

  /** An item stays in the section in which it began, so that an edit does not move it off the screen. */
  #sectionOf(item) {
    const head = this.edits.headOf(item, this.edits.judged);
    return this.hadMembers.has(head)
      ? "merged"
      : typeof this.edits.judged[head] === "string"
        ? this.edits.judged[head]
        : "alone";
  }

  /** The places hold until the order is chosen again, for the same reason. */
  #sort() {
    const { edits } = this;
    const rankOf = (group) =>
      Math.min(...[group.head, edits.headOf(group.head, edits.judged)].map((item) => edits.items[item].rank ?? 1e9));
    const isGone = ({ head }) => edits.fates[head] === "removed";
    const byGroup = {
      rank: (a, b) => isGone(a) - isGone(b) || rankOf(a) - rankOf(b),
      support: (a, b) => isGone(a) - isGone(b) || edits.supportOf(b) - edits.supportOf(a) || rankOf(a) - rankOf(b),
    }[byId("order").value];
    const inSection = (section) => edits.order.filter((item) => this.#sectionOf(item) === section);
    const order = byGroup
      ? [...edits.groups.values()].sort(byGroup).flatMap(({ head, members }) => [head, ...members])
      : Object.keys(SECTIONS).flatMap(inSection);
    this.#places = new Map(order.map((item, place) => [item, place]));
    this.#filter(this.#view);
  }

  #filter(view) {
    this.#view = view;
    this.words = wordsIn(byId("search").value);
    this.#shown = CARDS_AT_ONCE;
    this.#draw();
    const top = document.querySelector("header").offsetHeight;
    if (scrollY > top) scrollTo(0, top);
  }

  #showMore() {
    const next = this.#listed(this.#found())[this.#shown];
    this.#shown += CARDS_AT_ONCE;
    this.draw(next.head);
  }

  /** What is new, but for the items that have no verdict or are in a pair that nobody has answered. */
  #approvable() {
    const { edits, queue } = this;
    const waiting = queue.undecided;
    const isDone = (item) => edits.items[item].isReviewed || edits.approved.has(item) || edits.isEdited(item);
    return edits.order.filter((item) => !isDone(item) && !waiting.has(item) && edits.fates[item] !== "unresolved");
  }

  #approve() {
    const approved = this.#approvable();
    this.edit({ label: `Approved ${counted(approved.length, "item")}`, approved });
    byId("download").focus();
  }

  #whyEmpty() {
    if (this.words.length) return "No group in this view matches the search.";
    if (this.#view !== "All") return "No group is in this view.";
    if (!this.isNewOnly || !this.edits.items.length) return "The list is empty.";
    return "Every item has been reviewed. A report without --new-only shows them all.";
  }

  #found() {
    const { edits } = this;
    const isListed = ({ head, members }) => members.length > 0 || this.hadMembers.has(head) || !edits.isAccepted(head);
    const hasAny = ({ head, members }, test) => test(head) || members.some(test);
    return [...edits.groups.values()].filter(
      (group) =>
        isListed(group) && hasAny(group, (item) => this.isInScope(item)) && hasAny(group, (item) => this.matches(item)),
    );
  }

  #listed(found) {
    return found.filter(this.#views[this.#view]).sort((a, b) => this.#places.get(a.head) - this.#places.get(b.head));
  }

  #draw() {
    const { edits } = this;
    this.counts = edits.counts();
    this.#edited = new Set([
      ...edits.order.filter((item) => edits.isEdited(item)),
      ...edits.apart.map(([item]) => item),
    ]);
    const found = this.#found();
    const groups = this.#listed(found);
    const shown = this.isPrinting ? groups : groups.slice(0, this.#shown);
    const sections = shown.map(({ head }) => byId("order").value === "doubt" && SECTIONS[this.#sectionOf(head)]);
    const list = document.createDocumentFragment();
    shown.forEach((group, at) => {
      if (sections[at] && sections[at] !== sections[at - 1]) list.append(element("h2", {}, sections[at]));
      list.append(this.cards.of(group));
    });
    byId("cards").replaceChildren(list);
    byId("more").hidden = groups.length === shown.length;
    byId("more").textContent = `Show more (${(groups.length - shown.length).toLocaleString()} left)`;
    const matching = this.words.length ? `Groups that match: ${groups.length.toLocaleString()}` : "";
    byId("status").textContent = groups.length ? matching : this.#whyEmpty();
    const isFiltered = byId("work").classList.toggle("filtered", this.words.length > 0 || this.#view !== "All");
    const approvable = this.isNewOnly && !isFiltered ? this.#approvable().length : 0;
    byId("approve").hidden = !approvable;
    byId("approve").textContent = `Approve the rest: ${counted(approvable, "new item")} in no open pair`;
    this.queue.draw();
    this.#drawToolbar(found);
    this.#drawHeadline();
  }

  #drawToolbar(found) {
    for (const button of byId("views").children) {
      const count = found.filter(this.#views[button.value]).length;
      button.replaceChildren(button.value, " ", element("span", { className: "count" }, count.toLocaleString()));
      button.ariaPressed = button.value === this.#view;
    }
    byId("edited").textContent = this.#edited.size ? ` (${this.#edited.size.toLocaleString()})` : "";
    // Not `disabled`, which would drop the focus.
    for (const [id, step] of Object.entries({ undo: this.edits.lastStep, redo: this.edits.nextStep })) {
      Object.assign(byId(id), { ariaDisabled: !step, title: step?.label ?? "" });
    }
  }

  #drawHeadline() {
    for (const [name, count] of Object.entries(this.counts)) byId(name).textContent = count.toLocaleString("en");
    byId("with-edits").hidden = !this.#edited.size;
    document.title = `twopass: ${byId("headline").textContent}`;
  }
}

new Page(JSON.parse(byId("data").textContent));
