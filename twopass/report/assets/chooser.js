// The dialog in which a person picks the group that an item goes into.

const CHOICES_AT_ONCE = 30;

class Chooser {
  #texts = [];

  constructor(edits, page) {
    this.edits = edits;
    this.page = page;
    byId("cancel").onclick = () => byId("chooser").close();
  }

  open(item) {
    const search = byId("chooser-search");
    search.oninput = () => this.#draw(item, this.#found(item, wordsIn(search.value)), CHOICES_AT_ONCE);
    search.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      byId("choices").querySelector("button")?.focus();
    };
    search.value = "";
    search.oninput();
    byId("chooser-title").textContent = `Merge ${quoted(this.edits.items[item])} into`;
    byId("chooser").showModal();
  }

  /** Each other group with its item that fits the words best. An exact title or ID comes first. */
  #found(item, words) {
    const { edits } = this;
    const phrase = words.join(" ");
    const fitOf = (number) => {
      const { title, id, text } = (this.#texts[number] ??= this.#searchable(edits.items[number]));
      const holds = (where) => words.every((word) => where.includes(word));
      const fits = [title === phrase, id === phrase, title.startsWith(phrase), holds(title), holds(text)];
      return fits.includes(true) ? fits.indexOf(true) : Infinity;
    };
    // Former group mates come first: splitting a group is a rescue and then a move to the rescued item.
    const isMate = (head) => edits.headOf(head, edits.judged) === edits.headOf(item, edits.judged);
    const isSuggested = this.page.queue.partnersOf(item);
    return [...edits.groups.values()]
      .filter(({ head }) => head !== edits.headOf(item) && edits.fates[head] !== "removed")
      .map(({ head, members }) => {
        const fits = [head, ...(phrase ? members : [])].map((number) => ({
          head,
          number,
          fit: phrase ? fitOf(number) : 0,
        }));
        return fits.reduce((best, each) => (each.fit < best.fit ? each : best));
      })
      .filter(({ fit }) => fit < Infinity)
      .sort(
        (a, b) => a.fit - b.fit || isMate(b.head) - isMate(a.head) || isSuggested.has(b.head) - isSuggested.has(a.head),
      );
  }

  #searchable(item) {
    const title = wordsIn(item.heading || textOf(item)).join(" ");
    return { title, id: folded(item.id), text: folded(`${item.id} ${textOf(item)}`) };
  }

  #draw(item, found, count) {
    const onclick = () => {
      this.#draw(item, found, count + CHOICES_AT_ONCE);
      byId("choices").children[count].focus();
    };
    const more = found.length > count ? [element("button", { onclick, className: "rest" }, "Show more")] : [];
    byId("choices").replaceChildren(...found.slice(0, count).map((each) => this.#choice(item, each)), ...more);
    const all = counted(found.length, "group");
    const some = found.length > count ? `The first ${count} of ${all}. Type to find others.` : `${all}.`;
    byId("chooser-count").textContent = found.length ? some : "No other group matches.";
  }

  #choice(item, { head, number }) {
    const { items } = this.edits;
    const onclick = () => {
      byId("chooser").close();
      this.page.edit(this.edits.moving(item, head, `Merged ${quoted(items[item])} into ${quoted(items[head])}`), item);
    };
    const holds = number !== head && element("span", { className: "quiet" }, ` It absorbed ${quoted(items[number])}.`);
    return element(
      "button",
      { onclick },
      oneLine(textOf(items[head]), 120),
      " ",
      element("code", {}, items[head].id),
      holds,
    );
  }
}
