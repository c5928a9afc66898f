// One doubtful pair at a time: a merge that may be wrong, or two survivors that may be one.

const KEYS = { y: "same", k: "swap", n: "different", s: "skip" };

class Queue {
  #skipped = new Map();
  #isWhole = false;

  constructor(edits, page, queries) {
    this.edits = edits;
    this.page = page;
    this.queries = queries;
    byId("queue").hidden = !queries.length;
    byId("queue-kind").onchange = () => this.draw();
    for (const answer of Object.values(KEYS)) byId(answer).onclick = () => this.#answer(answer);
  }

  /** A key must not settle a pair that nobody can see. */
  press(key) {
    const { top, bottom } = byId("pair").getBoundingClientRect();
    const isInSight = bottom > Math.max(byId("toolbar").getBoundingClientRect().bottom, top) && top < innerHeight;
    if (Object.hasOwn(KEYS, key) && isInSight) byId(KEYS[key]).click();
  }

  /** The survivors that were suggested for this item's group. */
  partnersOf(item) {
    const about = this.queries.filter(
      ({ kind, pair }) => kind === "suggestion" && pair.some((each) => this.edits.areTogether(each, item)),
    );
    return new Set(about.flatMap(({ pair }) => pair.map((each) => this.edits.headOf(each))));
  }

  draw() {
    const kind = byId("queue-kind").value;
    const chosen = this.queries.filter((query) => !kind || query.kind === kind);
    const refused = new Set(this.edits.apart.map((pair) => this.#keyOf(pair)));
    const open = chosen.filter((query) => this.#isOpen(query, refused));
    const turnOf = (query) => this.#skipped.get(query) ?? 0;
    const query = open.reduce((first, each) => (turnOf(each) < turnOf(first) ? each : first), open[0]);
    this.#isWhole &&= query === this.current;
    this.current = query;
    byId("queue-count").textContent = `${open.length.toLocaleString()} of ${chosen.length.toLocaleString()} left`;
    byId("answers").hidden = !query;
    byId("pair").replaceChildren(...(query ? this.#sides(query) : []));
    byId("queue-why").textContent = query
      ? this.#why(query)
      : "Nothing is left here. Download the plan to apply your edits.";
    byId("swap").disabled = !query || this.edits.isAccepted(this.#pairOf(query)[0]);
    byId("skip").disabled = open.length < 2;
  }

  #keyOf(pair) {
    return pair
      .map((item) => this.edits.headOf(item))
      .sort()
      .join();
  }

  #isOpen({ kind, pair }, refused) {
    const { edits } = this;
    if (kind === "merge") return !edits.isOverruled(pair[1]) && !edits.isConfirmed(pair[1]);
    const heads = pair.map((item) => edits.headOf(item));
    const canMerge =
      heads.every((head) => edits.fates[head] !== "removed") && !heads.every((head) => edits.isAccepted(head));
    return canMerge && heads[0] !== heads[1] && !refused.has(this.#keyOf(pair));
  }

  /** As the groups now stand, with the one that would survive first. */
  #pairOf({ kind, pair }) {
    const [kept, other] = pair.map((item) => this.edits.headOf(item));
    return kind === "merge" ? [kept, pair[1]] : this.edits.isAccepted(other) ? [other, kept] : [kept, other];
  }

  #why({ kind, pair, why }) {
    return kind === "merge" ? `Merged. ${this.edits.items[pair[1]].why}` : `Not merged, but alike. ${why}`;
  }

  #sides(query) {
    const { edits } = this;
    const pair = this.#pairOf(query);
    const onShowAll = () => {
      this.#isWhole = true;
      this.draw();
    };
    return pair.map((number, side) => {
      const [item, group] = [edits.items[number], edits.groups.get(number)];
      const members = group ? group.members.length + edits.leftOutOf(group) : 0;
      const size = members > 0 && tag(`stands for ${counted(members + 1, "item")}`, "plain");
      return element(
        "div",
        { className: "side" },
        element(
          "div",
          { className: "tags" },
          group ? tag("kept", "ok") : tag("absorbed"),
          size,
          element("code", { dir: "auto" }, item.id),
        ),
        ...bodyOf(item, {
          comparedWith: edits.items[pair[1 - side]],
          isWhole: this.#isWhole,
          onShowAll,
          headingTag: "p",
        }),
      );
    });
  }

  #answer(answer) {
    const query = this.current;
    if (!query) return;
    if (answer !== "skip") return this.page.edit(this.#stepOf(answer, query.kind, this.#pairOf(query)));
    this.#skipped.set(query, Math.max(0, ...this.#skipped.values()) + 1);
    this.draw();
  }

  #stepOf(answer, kind, [kept, other]) {
    const { edits } = this;
    const [ours, theirs] = [kept, other].map((item) => quoted(edits.items[item]));
    const steps = {
      merge: {
        same: () => ({ label: `Confirmed that ${theirs} goes into ${ours}`, confirmed: [[other, kept]] }),
        swap: () => edits.swapping(other, `Kept ${theirs} instead of ${ours}`),
        different: () => edits.keeping(other, `Rescued ${theirs}`),
      },
      suggestion: {
        same: () => edits.moving(other, kept, `Merged ${theirs} into ${ours}`),
        swap: () => edits.moving(kept, other, `Merged ${ours} into ${theirs}`),
        different: () => ({ label: `Kept ${theirs} apart from ${ours}`, refused: [[other, kept]] }),
      },
    };
    return steps[kind][answer]();
  }
}
