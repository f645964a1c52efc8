// What the statistics gain from JavaScript: numbers that move, tabs that are remembered, and suggestions for the filters.

const report = document.getElementById("report");

// A filter loads another page, on which the same tabs should be open.
function restoreTabs() {
  for (const tab of document.querySelectorAll(".tabbed > input")) {
    if (remembered(tab.name) === tab.id) tab.checked = true;
  }
}
function remembered(name, id) {
  try {
    return id ? sessionStorage.setItem(name, id) : sessionStorage.getItem(name);
  } catch {
    return null; // the browser allows no storage
  }
}
document.addEventListener("change", ({ target }) => {
  if (target.matches(".tabbed > input")) remembered(target.name, target.id);
});
restoreTabs();

// morph makes a node like another, and keeps the elements that it can, so that focus, tabs and scrolling stay.
function morph(node, next) {
  if (node.nodeName !== next.nodeName || node.id !== next.id) return node.replaceWith(next);
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== next.data) node.data = next.data;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of node.getAttributeNames()) if (!next.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const children = [...node.childNodes];
  const nextChildren = [...next.childNodes];
  nextChildren.forEach((child, i) => (children[i] ? morph(children[i], child) : node.append(child)));
  for (const child of children.slice(nextChildren.length)) child.remove();
}

const shortestWait = 5_000;
const longestWait = 300_000;
// A member's page stops by itself, or it would keep their login from ever being idle.
const unattended = 30 * 60_000;

function keepLive(button) {
  let timer;
  let wait = shortestWait;
  let paused = false;
  let loading = false;
  let lastUse = Date.now();

  function say(text) {
    button.textContent = text;
    button.title = paused ? "Update the numbers again" : "Stop updating the numbers";
    button.classList.toggle("stopped", text !== "Live");
  }

  async function load() {
    const began = Date.now();
    const response = await fetch(location.href, { redirect: "manual", signal: AbortSignal.timeout(60_000) });
    // The login or the share has ended, so asking again is of no use.
    if (response.type === "opaqueredirect" || [401, 403, 404, 410].includes(response.status)) {
      delete report.dataset.live;
      button.disabled = true;
      return say("Ended: reload the page");
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const next = page.getElementById("report");
    if (!next) throw new Error(`the server answered ${response.status}`);
    // An open dialog must go on asking about what it was opened for.
    if (paused || report.querySelector(":popover-open form")) return;
    morph(report, next);
    morph(document.querySelector(".period summary"), page.querySelector(".period summary"));
    restoreTabs();
    // Slow statistics are asked for less often, so that one page takes a twentieth of the server's time at most.
    wait = Math.min(Math.max(shortestWait, 20 * (Date.now() - began)), longestWait);
    say("Live");
  }

  async function refresh() {
    clearTimeout(timer);
    if (!report.dataset.live) return;
    if (report.dataset.live === "member" && Date.now() - lastUse > unattended) paused = true;
    if (paused) return say("Paused");
    if (loading || document.hidden) return;
    loading = true;
    await load().catch(() => {
      wait = Math.min(2 * wait, longestWait);
      if (!paused) say("Not updating");
    });
    loading = false;
    timer = setTimeout(refresh, wait);
  }

  for (const type of ["pointermove", "pointerdown", "keydown"]) document.addEventListener(type, () => (lastUse = Date.now()));
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) lastUse = Date.now();
    refresh();
  });
  button.addEventListener("click", () => {
    paused = !paused;
    lastUse = Date.now();
    refresh();
  });
  say("Live");
  timer = setTimeout(refresh, wait);
}
if (report?.dataset.live) keepLive(document.getElementById("live"));

// A filter's field suggests the values that links have. They are asked for at its first use, since that reads the links.
document.getElementById("facets")?.addEventListener("focusin", async ({ target: field }) => {
  if (field.type !== "text" || field.list) return;
  const list = Object.assign(document.createElement("datalist"), { id: `${field.id}-values` });
  field.after(list);
  field.setAttribute("list", list.id);
  const query = new URLSearchParams({ workspace: field.form.dataset.workspace, group: field.name, interval: "month" });
  // Without suggestions the field still takes what is typed.
  const answer = await fetch(`/api/v1/stats?${query}`).then((response) => response.json()).catch(() => ({}));
  for (const { name } of answer.groups ?? []) list.append(new Option("", name));
});
