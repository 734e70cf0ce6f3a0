// The page's main script. It opens the device, animates the picture, starts and stops runs, and shows their report.

import { describeAdapter, describeDevice, findAdapter, Obstacle, openDevice, packageVersion } from "./device.js";
import { createPicture } from "./picture.js";
import { plot } from "./plot.js";
import { Report } from "./report.js";
import { Run } from "./run.js";

/** The controls that are locked during a run. */
const SETTINGS = ["run", "largest", "portable", "points", "sorted"];
/** The picture's time is the mean of this many frames, because browsers round each single time. */
const FRAMES_IN_MEAN = 30;
const PLEASE_REPORT = "Please copy the report below, and file it as a bug.";

const element = (id) => document.getElementById(id);
const report = new Report();
/** The `AbortController` of the run in progress, if there is one. */
let running;

/** Brings the controls, the status line, the plot and the report up to date. */
function show() {
  for (const id of SETTINGS) element(id).disabled = Boolean(running);
  element("stop").disabled = !running || running.signal.aborted;
  const [state, text] = status();
  element("status").dataset.state = state;
  element("status").textContent = text;
  element("speed").hidden = report.timings.length === 0;
  showPlot();
  element("results").hidden = state === "ready";
  element("report").replaceChildren(...report.lines.map(lineElement));
  element("copied").value = "";
}

function status() {
  if (running) return ["running", `${running.signal.aborted ? "Stopping after" : "Running"} ${report.current}…`];
  if (report.hasFailed || report.obstacle) return ["failed", `${report.verdict} ${PLEASE_REPORT}`];
  return report.current || report.steps.length > 0 ? ["done", report.verdict] : ["ready", "Ready."];
}

const showPlot = () => plot(element("plot"), element("legend"), report.timings);

function lineElement(line) {
  const className = /^(Verdict: )?FAILED/.test(line) ? "failed" : "";
  return Object.assign(document.createElement("span"), { textContent: `${line}\n`, className });
}

/** Replaces the picture and the controls, which can no longer work, by what has happened and what to do about it. */
function showNotice(problem, remedy) {
  [element("problem").textContent, element("remedy").textContent] = [problem, remedy];
  element("figure").hidden = element("controls").hidden = true;
  element("notice").hidden = element("reload").hidden = false;
  show();
  element("notice").scrollIntoView({ block: "nearest" });
}

function noteError(source, error) {
  // A lost device makes other calls fail, and those errors would only hide the cause.
  if (report.loss) return;
  report.errors.add(`${source}: ${error.message}`);
  show();
}

function noteLoss({ reason, message }) {
  report.loss = message || reason;
  running?.abort();
  const remedy = "The browser or the driver has reset the GPU. Copy the report below, and then reload to try again.";
  showNotice("The GPU device was lost", remedy);
}

/** Copies the console's warnings into the report, because the package says there when it leaves the tuned path. */
function recordWarnings() {
  const { warn } = console;
  console.warn = (...parts) => {
    report.warnings.add(parts.join(" "));
    warn(...parts);
    show();
  };
}

async function copyReport() {
  try {
    await navigator.clipboard.writeText(element("report").textContent);
    element("copied").value = "Copied.";
  } catch {
    getSelection().selectAllChildren(element("report"));
    element("copied").value = "The browser refused. The report is selected, so copy it by hand.";
  }
}

/** Does one run with the form's settings. `open(portable)` resolves to an `Upsweep`. */
async function run(device, open) {
  const [portable, largest] = [element("portable").checked, Number(element("largest").value)];
  running = new AbortController();
  report.restart();
  Object.assign(report.facts, { "run up to": `2^${largest}`, "portable forced": portable ? "yes" : "no" });
  delete report.facts.path;
  element("time").value = "paused during the run";
  await new Run({ device, report, signal: running.signal, onChange: show })
    .all(() => open(portable), largest)
    .catch((error) => noteError("the run", error));
  running = undefined;
  show();
}

function stop() {
  report.isStopped = true;
  running.abort();
  show();
}

/** Draws the picture in every frame until the device is lost, and shows the time that its sort takes. */
async function animate(device, gpu) {
  const drawFrame = await createPicture(device, gpu, element("picture"));
  const settings = () => ({ count: 2 ** element("points").value, isSorted: element("sorted").checked });
  let times = [];
  element("figure").oninput = () => {
    times = [];
    element("time").value = `${settings().count.toLocaleString("en")} points`;
  };
  while (!report.loss) {
    const now = await new Promise(requestAnimationFrame);
    // The animation would slow the benchmark down.
    if (running) continue;
    const [{ count, isSorted }, timesBefore] = [settings(), times];
    const { time, isSortAlone } = await drawFrame({ count, isSorted, angle: now / 4000 });
    // If a control has moved in the meantime, this time belongs to the old settings.
    if (running || times !== timesBefore) continue;
    if (times.push(time) > FRAMES_IN_MEAN) times.shift();
    const milliseconds = times.reduce((sum, it) => sum + it) / times.length;
    const what = isSortAlone ? "sorted in" : "sorted and drawn in";
    element("time").value =
      `${count.toLocaleString("en")} points ${isSorted ? `${what} ${milliseconds.toFixed(2)} ms` : "unsorted"}`;
  }
}

/** Reports that the picture has failed. The checks can still run, and may well show why. */
async function notePictureError(device, error) {
  // A loss makes the frame in flight fail before `device.lost` resolves, so let the device answer once more.
  device.pushErrorScope("validation");
  await device.popErrorScope().catch(() => {});
  element("points").closest("label").hidden = element("sorted").closest("label").hidden = true;
  element("time").value = "The picture has failed. The report says why.";
  noteError("the picture", error);
}

async function start() {
  Object.assign(report.facts, { version: await packageVersion(), browser: navigator.userAgent });
  const adapter = await findAdapter();
  Object.assign(report.facts, describeAdapter(adapter));
  // The package is imported here, so that a failure to load it is shown like any other.
  const { requirements, Upsweep } = await import("upsweep");
  const device = await openDevice(adapter, requirements);
  Object.assign(report.facts, describeDevice(device));
  device.addEventListener("uncapturederror", ({ error }) => noteError("GPU error", error));
  void device.lost.then(noteLoss);

  // The picture and the runs share an instance for each path, so that no kernel is compiled twice.
  const instances = {};
  const open = (portable) => (instances[portable] ??= Upsweep.create(device, { portable }));
  element("form").onsubmit = (event) => {
    event.preventDefault();
    void run(device, open);
  };
  // With more points, a software driver would take seconds for each frame.
  if (adapter.info?.isFallbackAdapter) element("points").value = "12";
  // The longest inputs need nearly a gigabyte in all, for which a phone may close the tab.
  if (matchMedia("(pointer: coarse)").matches) element("largest").value = "22";
  element("notice").hidden = true;
  element("figure").hidden = element("controls").hidden = false;
  show();
  open(false)
    .then((gpu) => animate(device, gpu))
    .catch((error) => notePictureError(device, error));
}

recordWarnings();
element("copy").onclick = copyReport;
element("stop").onclick = stop;
element("reload").onclick = () => location.reload();
new ResizeObserver(showPlot).observe(element("plot"));
start().catch((error) => {
  const isKnown = error instanceof Obstacle;
  report.obstacle = isKnown ? error.message : `The page could not start: ${error.message.replace(/\.$/, "")}`;
  showNotice(report.obstacle, isKnown ? error.remedy : PLEASE_REPORT);
});
