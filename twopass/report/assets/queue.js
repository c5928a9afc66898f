// One doubtful pair at a time: a merge that may be wrong, or two survivors that may be one.

const KEYS = { y: "same", k: "swap", n: "different", s: "skip" };
const ENOUGH_TO_READ = 120; // pixels of a long item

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
    if (!this.current) return;
    const ceiling = Math.max(...["toolbar", "verdict"].map((id) => byId(id).getBoundingClientRect().bottom));
    const floor = byId("message").getBoundingClientRect().top;
    const canBeRead = (side) => {
      const { top, bottom, height } = side.getBoundingClientRect();
      return height > 0 && Math.min(bottom, floor) - Math.max(top, ceiling) >= Math.min(height - 1, ENOUGH_TO_READ);
    };
    if ([...byId("pair").children].every(canBeRead)) byId(KEYS[key]).click();
    else this.page.say("A key answers only while both items of the pair are in sight.");
  }

  /** The items in the pairs that nobody has answered. */
  get undecided() {
    return new Set(this.#open().flatMap((query) => this.#pairOf(query)));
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
    const [open, hadFocus] = [this.#open(chosen), document.activeElement];
    const wasInQueue = byId("queue").contains(hadFocus);
    const turnOf = (query) => this.#skipped.get(query) ?? 0;
    const query = open.reduce((first, each) => (turnOf(each) < turnOf(first) ? each : first), open[0]);
    this.#isWhole &&= query === this.current;
    this.current = query;
    byId("queue-count").textContent = `${open.length.toLocaleString()} of ${chosen.length.toLocaleString()} left`;
    byId("answers").hidden = !query;
    byId("pair").replaceChildren(...(query ? this.#sides(query) : []));
    byId("queue-why").textContent = query ? this.#why(query) : this.#whenDone();
    byId("swap").disabled = !query || this.edits.isAccepted(this.#pairOf(query)[0]);
    byId("skip").disabled = open.length < 2;
    if (wasInQueue && (hadFocus.disabled || !hadFocus.checkVisibility())) byId("queue").focus({ preventScroll: true });
  }

  #whenDone() {
    const others = this.#open().length;
    if (others) return `None of this kind is left. The other kind has ${counted(others, "pair")}.`;
    return "Every pair is answered. Download the plan to apply your edits.";
  }

  #open(queries = this.queries) {
    const refused = new Set(this.edits.apart.map((pair) => this.#keyOf(pair)));
    return queries.filter((query) => this.#isOpen(query, refused));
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

  /** Evidence belongs to the pair that was judged. After a swap or a merge, another pair is shown. */
  #why(query) {
    const isMerge = query.kind === "merge";
    const why = isMerge ? this.edits.items[query.pair[1]].why : query.why;
    const isAsJudged = this.#pairOf(query).every((item) => query.pair.includes(item)) && !why.startsWith(SAID_OF);
    if (isAsJudged) return `${isMerge ? "Merged" : "Not merged, but alike"}. ${why}`;
    const cause = isMerge ? "Merged, since the second followed its group" : "Not merged, but their groups are alike";
    return `${cause}. These two have no score of their own.`;
  }

  #sides(query) {
    const { edits } = this;
    const pair = this.#pairOf(query);
    const showAll = (side) => {
      this.#isWhole = true;
      this.draw();
      byId("pair").children[side].focus({ preventScroll: true });
    };
    return pair.map((number, side) => {
      const [item, group] = [edits.items[number], edits.groups.get(number)];
      const size =
        group && edits.sizeOf(group) > 1 && tag(`stands for ${counted(edits.sizeOf(group), "item")}`, "plain");
      return element(
        "div",
        { className: "side", tabIndex: -1 },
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
          onShowAll: () => showAll(side),
          headingTag: "p",
        }),
      );
    });
  }

  #answer(answer) {
    const query = this.current;
    if (!query) return;
    // The next pair is read from its start.
    const hidden = byId("verdict").getBoundingClientRect().bottom - byId("pair").getBoundingClientRect().top;
    scrollBy(0, -Math.max(hidden, 0));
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
