// Edits outlive the page: in the browser's storage, and as a plan that is downloaded or loaded.

class Saving {
  #sent = [];
  #sentAt = 0;

  constructor(edits, page, data) {
    Object.assign(this, { edits, page, data, key: `twopass:1:${data.fingerprint}:${data.reviewState}` });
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
      if (stored) [this.edits.history, this.#sent, this.#sentAt] = [stored, stored.sent ?? [], stored.sentAt ?? 0];
      return Boolean(stored);
    } catch {
      this.edits.history = before;
      return false;
    }
  }

  /** A browser may refuse, or be full. */
  store() {
    try {
      localStorage.setItem(this.key, JSON.stringify({ ...this.edits.history, sent: this.#sent, sentAt: this.#sentAt }));
      this.isAtRisk = false;
    } catch {
      this.isAtRisk = true;
    }
  }

  #download() {
    const plan = planOf(this.edits, this.data, this.#sent);
    // `apply` tells the latest download by its name, so the time in it never repeats or goes back.
    this.#sentAt = Math.max(Date.now() - new Date().getTimezoneOffset() * 60_000, this.#sentAt + 1000);
    const time = new Date(this.#sentAt).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
    const name = `${this.data.planName}-${time}.txt`;
    const href = URL.createObjectURL(new Blob([plan], { type: "text/plain;charset=utf-8" }));
    element("a", { href, download: name }).click();
    this.#noteAsSent();
    this.isAtRisk = false;
    this.page.say(
      "The plan holds all your edits so far. Put it beside the result, and run ",
      element("code", {}, `${this.data.command} ${name}`),
    );
  }

  #noteAsSent() {
    this.#sent = withChanges(this.#sent, this.edits);
    this.store();
  }

  async #load(file) {
    if (!file) return;
    try {
      this.page.edit(
        new PlanReader(this.edits, this.data.fingerprint).stepOf(
          await file.text(),
          `Loaded ${file.name} in place of earlier edits`,
        ),
      );
      this.#noteAsSent();
    } catch (error) {
      this.page.say(`${file.name} was not loaded: ${error.message}.`);
    }
    byId("file").value = "";
  }
}
