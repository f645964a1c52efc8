// The projector: a stage that is drawn smaller until it fits, full screen, and the presenter's keys.

const stage = document.getElementById("stage");
const controls = document.getElementById("controls");
const wide = matchMedia("(min-width: 48rem)");
const question = () => stage.firstElementChild.dataset;
const { address } = question();

function fit() {
  let scale = 1;
  do stage.style.setProperty("--fit", scale);
  while (wide.matches && stage.scrollHeight > stage.clientHeight && (scale *= 0.93) > 0.15);
}

// The two buttons that switch something say what a press would do.
function label() {
  controls?.classList.toggle("open", "open" in question());
  controls?.classList.toggle("shown", "shown" in question());
}

document.addEventListener("stage", () => {
  if (question().address !== address) location.reload(); // for the QR code
  label();
  fit();
});
addEventListener("resize", fit);
fit();

const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
document.addEventListener("click", ({ target }) => target.closest("[data-fullscreen]") && fullScreen());

async function post(fields) {
  const body = new URLSearchParams({ ...fields, projector: "1" });
  const response = await fetch(controls.action, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(15000) });
  if (response.type === "opaqueredirect") return "";
  return new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".lead").textContent;
}

// Presses are sent in their order, one at a time.
let queue = Promise.resolve();
function send(fields) {
  const trouble = document.getElementById("trouble");
  queue = queue.then(() => post(fields)).catch(() => controls.dataset.unreachable).then((text) => {
    trouble.textContent = text;
    trouble.hidden = !text;
  });
}

// A clicker has one button beside next and back. It opens a question, then closes it and shows the results, then hides them.
function clickerStep() {
  const is = question();
  if ("open" in is) return { voting: "off", results: "on" };
  if ("shown" in is && !("standing" in is)) return { results: "off" };
  return "played" in is ? { results: "on" } : { voting: "on" };
}

const next = () => ({ step: 1 });
const back = () => ({ step: -1 });
const keys = {
  ArrowRight: next, ArrowDown: next, PageDown: next, " ": next,
  ArrowLeft: back, ArrowUp: back, PageUp: back,
  v: () => ({ voting: "open" in question() ? "off" : "on" }),
  r: () => ({ results: "shown" in question() ? "off" : "on" }),
  b: clickerStep, ".": clickerStep,
};

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || (key === " " && event.target.closest("button"))) return;
  if (key === "f") fullScreen();
  if (!controls || !Object.hasOwn(keys, key)) return;
  event.preventDefault();
  send(keys[key]());
});

controls?.addEventListener("submit", (event) => {
  event.preventDefault();
  send({ [event.submitter.name]: event.submitter.value });
});
