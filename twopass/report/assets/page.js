// Search, views, paging and the download.

const CARDS_AT_ONCE = 25;
const CHOICES_AT_ONCE = 30;
const SECTIONS = {
  merged: "Merges, least certain first",
  unresolved: "Unresolved, so kept",
  removed: "Removed",
  alone: "Kept, with nothing absorbed",
};
const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsIn = (input) => folded(input.value).split(/\s+/).filter(Boolean);

class Page {
  #edits = new Edits(JSON.parse(byId("data").textContent));
  #cards = new Cards(this.#edits, this);
  #searchable = [];
  #words = [];
  #view = "All";
  #shown = CARDS_AT_ONCE;
  #saved = this.#edits.groups;
  #views = {
    All: () => true,
    Merges: (group) => group.section === "merged" || group.members.length > 0,
    Unresolved: (group) => this.#edits.items[group.head].decision === "unresolved",
    Removed: (group) => group.section === "removed" || group.isRemoved,
    Edited: (group) => this.#edits.editsIn(group).length > 0,
  };

  constructor() {
    for (const view of Object.keys(this.#views)) {
      byId("views").append(element("button", { value: view, onclick: () => this.#filter(view) }));
    }
    byId("search").oninput = () => this.#filter(this.#view);
    byId("more").onclick = () => this.#showMore();
    byId("undo").onclick = () => this.edit(null, () => this.#edits.undo());
    byId("download").onclick = () => this.#download();
    byId("cancel").onclick = () => byId("chooser").close();
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      byId("search").focus();
    });
    addEventListener("beforeunload", (event) => {
      if (this.#edits.groups !== this.#saved) event.preventDefault();
    });
    this.#filter(this.#view);
  }

  matches(number, words = this.#words) {
    if (!words.length) return true;
    const item = this.#edits.items[number];
    this.#searchable[number] ??= folded([item.id, textOf(item), item.reason, item.why].join(" "));
    return words.every((word) => this.#searchable[number].includes(word));
  }

  edit(item, action) {
    action();
    this.draw(item);
  }

  /** Drawing replaces the focused control, so the focus goes to the item that it belonged to. */
  draw(focused = null) {
    const wasSelect = document.activeElement.matches("select");
    const groups = this.#listed();
    const drawn = groups.slice(0, this.#shown).flatMap((group, at) => [
      group.section !== groups[at - 1]?.section && element("h2", {}, SECTIONS[group.section]),
      this.#cards.of(group),
    ]);
    byId("cards").replaceChildren(...drawn.filter(Boolean));
    byId("more").hidden = groups.length <= this.#shown;
    byId("more").textContent = `Show more (${(groups.length - this.#shown).toLocaleString()} left)`;
    this.#drawToolbar(groups.length);
    if (focused === null) return;
    const item = byId(`item-${focused}`);
    ((wasSelect && item?.querySelector("select")) || item || byId("undo")).focus();
  }

  chooseTarget(from, item) {
    const { items, originalOf } = this.#edits;
    const search = byId("chooser-search");
    // Former group mates come first: splitting a group is a rescue and then a move to the rescued item.
    const isMate = (group) => originalOf.get(group.head) === originalOf.get(item);
    const targets = this.#edits.groups
      .filter((group) => group !== from && !group.isRemoved)
      .sort((one, other) => isMate(other) - isMate(one));
    const choice = (target) => {
      const onclick = () => {
        byId("chooser").close();
        this.edit(item, () => this.#edits.move(from, item, target));
      };
      const { id } = items[target.head];
      return element("button", { onclick }, oneLine(textOf(items[target.head]), 120), " ", element("code", {}, id));
    };
    search.oninput = () => {
      const words = wordsIn(search);
      const found = targets.filter((target) => this.matches(target.head, words)).slice(0, CHOICES_AT_ONCE);
      byId("choices").replaceChildren(...(found.length ? found.map(choice) : ["No other survivor matches."]));
    };
    search.value = "";
    search.oninput();
    byId("chooser-title").textContent = `Merge “${oneLine(items[item].heading || textOf(items[item]), 60)}” into`;
    byId("chooser").showModal();
  }

  #found() {
    return this.#edits.groups.filter((group) => everyItemOf(group).some((item) => this.matches(item)));
  }

  #listed() {
    const groups = this.#found().filter(this.#views[this.#view]);
    return Object.keys(SECTIONS).flatMap((section) => groups.filter((group) => group.section === section));
  }

  #filter(view) {
    this.#view = view;
    this.#words = wordsIn(byId("search"));
    this.#shown = CARDS_AT_ONCE;
    this.draw();
    const top = document.querySelector("header").offsetHeight;
    if (scrollY > top) scrollTo(0, top);
  }

  #showMore() {
    const next = this.#listed()[this.#shown];
    this.#shown += CARDS_AT_ONCE;
    this.draw(next.head);
  }

  #drawToolbar(listed) {
    const found = this.#found();
    for (const button of byId("views").children) {
      const count = found.filter(this.#views[button.value]).length;
      button.replaceChildren(button.value, " ", element("span", { className: "count" }, count.toLocaleString()));
      button.ariaPressed = button.value === this.#view;
    }
    const edited = this.#edits.groups.flatMap((group) => this.#edits.editsIn(group)).length;
    byId("download").textContent = `Download plan${edited ? ` (${edited.toLocaleString()})` : ""}`;
    byId("undo").disabled = !this.#edits.canUndo;
    const matching = this.#words.length ? `Groups that match: ${listed.toLocaleString()}` : "";
    byId("status").textContent = listed ? matching : "Nothing to show.";
  }

  #download() {
    const href = URL.createObjectURL(new Blob([this.#edits.plan()], { type: "text/plain;charset=utf-8" }));
    element("a", { href, download: "plan.txt" }).click();
    this.#saved = this.#edits.groups;
  }
}

new Page();
