// Edits outlive the page: in the browser's storage, and as a plan that is downloaded or loaded.

class Saving {
  constructor(edits, page, { fingerprint, reviewState, preamble, command }) {
    Object.assign(this, {
      edits,
      page,
      fingerprint,
      preamble,
      command,
      key: `twopass:1:${fingerprint}:${reviewState}`,
    });
    byId("download").onclick = () => this.#download();
    byId("load").onclick = () => byId("file").click();
    byId("file").onchange = () => this.#load(byId("file").files[0]);
    addEventListener("storage", ({ key }) => key === this.key && this.restore() && page.draw());
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
  }

  /** Returns whether there was anything to restore. */
  restore() {
    const before = this.edits.history;
    try {
      const stored = JSON.parse(localStorage.getItem(this.key));
      if (stored) this.edits.history = stored;
      return Boolean(stored);
    } catch {
      this.edits.history = before;
      return false;
    }
  }

  /** A browser may refuse, or be full. */
  store() {
    try {
      localStorage.setItem(this.key, JSON.stringify(this.edits.history));
      this.isAtRisk = false;
    } catch {
      this.isAtRisk = true;
    }
  }

  #download() {
    const plan = planOf(this.edits, this.preamble);
    const href = URL.createObjectURL(new Blob([plan], { type: "text/plain;charset=utf-8" }));
    element("a", { href, download: "plan.txt" }).click();
    this.isAtRisk = false;
    this.page.say(
      "The plan holds all your edits so far. Put it beside the result, and run ",
      element("code", {}, this.command),
    );
  }

  async #load(file) {
    if (!file) return;
    try {
      this.page.edit(
        new PlanReader(this.edits, this.fingerprint).stepOf(
          await file.text(),
          `Loaded ${file.name} in place of earlier edits`,
        ),
      );
    } catch (error) {
      this.page.say(`${file.name} was not loaded: ${error.message}.`);
    }
    byId("file").value = "";
  }
}
