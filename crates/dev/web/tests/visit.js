// Opens the web page of `js/page` in a frame, and uses it as a visitor would.

import { expect } from "./js/kit.js";

/** The frame has the size of a phone's screen. */
const [WIDTH, HEIGHT] = [360, 640];
/** A wait fails after this long. It is generous, because a software driver may have many kernels to compile. */
const PATIENCE_MILLISECONDS = 500_000;

export class Visit {
  /** The page's device, and the entry points of all the kernels that it has compiled. */
  device;
  kernels = new Set();
  #frame = document.createElement("iframe");
  #undoings = [];

  /** Resolves once the page has started or given up. `prepare` receives its window before its scripts run. */
  static async open(prepare = () => {}) {
    const visit = new Visit();
    const html = await (await fetch("/")).text();
    const srcdoc = html.replace("<head>", "<head><script>frameElement.prepare(window)</script>");
    Object.assign(visit.#frame, { srcdoc, width: WIDTH, height: HEIGHT });
    visit.#frame.prepare = (page) => {
      visit.#spy(page);
      prepare(page);
    };
    await visit.#load(() => document.body.prepend(visit.#frame));
    return visit;
  }

  #spy(page) {
    for (const type of ["error", "unhandledrejection"]) {
      page.addEventListener(type, (event) => console.error(`the page threw: ${event.message ?? event.reason}`));
    }
    const { prototype } = page.GPUDevice;
    const [create, note] = [prototype.createComputePipelineAsync, this.#noteKernel.bind(this)];
    prototype.createComputePipelineAsync = function (descriptor) {
      note(this, descriptor.compute.entryPoint);
      return create.call(this, descriptor);
    };
  }

  #noteKernel(device, entryPoint) {
    this.device = device;
    this.kernels.add(entryPoint);
  }

  async #load(navigate) {
    await new Promise((loaded) => {
      this.#frame.onload = loaded;
      navigate();
    });
    await this.until(() => this.state !== "loading");
  }

  reload = () => this.#load(() => this.element("reload").click());
  close = () => this.#frame.remove();
  element = (id) => this.page.document.getElementById(id);
  text = (id) => this.element(id).textContent;

  get page() {
    return this.#frame.contentWindow;
  }

  get state() {
    return this.element("status").dataset.state;
  }

  /** The ids of the controls that the visitor can see and that are enabled, with spaces between them. */
  get usableControls() {
    const controls = [...this.page.document.querySelectorAll("button, input, select")];
    return controls.flatMap((it) => (it.checkVisibility() && !it.disabled ? [it.id] : [])).join(" ");
  }

  async until(isReached) {
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    while (!isReached()) {
      expect(performance.now() < deadline, `the page never reached ${isReached}:\n${this.text("report")}`);
      await new Promise((resume) => setTimeout(resume, 20));
    }
  }

  /** Sets a property, or removes it if `value` is `undefined`, until `restore` is called. */
  replace(object, name, value) {
    const original = Object.getOwnPropertyDescriptor(object, name);
    this.#undoings.push(() => (original ? Object.defineProperty(object, name, original) : delete object[name]));
    if (value === undefined) delete object[name];
    else Object.defineProperty(object, name, { value, configurable: true, enumerable: true, writable: true });
  }

  restore() {
    while (this.#undoings.length > 0) this.#undoings.pop()();
  }

  /** Resolves to the page's own instance of one of its modules. */
  import = (name) => this.page.eval(`import("./${name}")`);

  /** Presses Run, for up to `2 ** largest` elements. */
  start(largest) {
    this.element("largest").value = largest;
    this.element("run").click();
  }

  /** Waits for the end of the run, if there is one. Then presses Copy, and resolves to what the clipboard was given. */
  async copy() {
    await this.until(() => this.state !== "running");
    let copied;
    this.replace(this.page.navigator.clipboard, "writeText", async (text) => void (copied = text));
    this.element("copy").click();
    await this.until(() => this.text("copied") === "Copied.");
    expect(/\nVerdict: .*\n$/.test(copied), `the report does not end in a verdict:\n${copied}`);
    return copied;
  }
}
