// Keeps a poll's page true. The server sends HTML that names the poll's state and holds the results, if they
// may be seen. In another state than its own, the page asks for itself anew. Only what differs is changed, so
// that the bars glide and a half-filled ballot stays as it is.

const settings = { ...document.getElementById("follow").dataset };
const address = settings.page ?? location.href.split("#")[0];
let { state } = settings;
const { morph } = await import(settings.morph);

const once = new URL(settings.live, location.href);
once.searchParams.set("once", "1");
if ("ballot" in settings) once.searchParams.set("ballot", "1");

// Over HTTP/1.1 a browser has six connections to a site, and a vote needs one. So of a page's frames only
// the first holds a stream, and a tab out of sight holds none. Nor does a page that holds its room's.
// The others ask every few seconds.
const mayStream = (top === self || top[0] === self) && !document.getElementById("stage");

function parse(html) {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  document.dispatchEvent(new CustomEvent("localize", { detail: parsed }));
  return parsed;
}

const stateOf = (parsed) => parsed.querySelector("[data-state]").dataset.state;
const setLost = (lost) => document.documentElement.classList.toggle("lost", lost);
const pause = (least, most) => new Promise((resolve) => setTimeout(resolve, least + (most - least) * Math.random()));

async function ask(url) {
  const response = await fetch(url, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(15000) });
  if (response.status >= 500) throw new Error(response.statusText);
  return { ended: [404, 410].includes(response.status), parsed: parse(await response.text()) };
}

function showPage(parsed) {
  state = stateOf(parsed);
  document.title = parsed.title;
  morph(document.querySelector("main"), parsed.querySelector("main"));
}

// Reports whether the answer was for the state that the page is in.
function showResults(parsed) {
  if (stateOf(parsed) !== state) return false;
  if (parsed.querySelector(".poll-results")) morph(document.getElementById("live"), parsed.body);
  return true;
}

// A page with other options or other scripts cannot be made from this one.
const makeOf = (page) => [...page.querySelectorAll("script, [data-keep]")].map((e) => e.getAttribute("src") ?? e.dataset.keep).join();

async function refresh() {
  const { ended, parsed } = await ask(address);
  if (ended) return; // the next check has the words for it
  if (makeOf(parsed) === makeOf(document)) showPage(parsed);
  else location.replace(address);
}

async function check() {
  const { ended, parsed } = await ask(once);
  if (ended) showPage(parsed);
  else if (!showResults(parsed)) await refresh();
}

// Resolves when the stream has ended, or has told of another state.
function stream() {
  const source = new EventSource(settings.live);
  const listening = new AbortController();
  return new Promise((end) => {
    source.onmessage = ({ data }) => showResults(parse(data)) || end();
    source.onerror = end;
    document.addEventListener("visibilitychange", end, { signal: listening.signal });
  }).finally(() => {
    source.close();
    listening.abort();
  });
}

for (;;) {
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  const streams = mayStream && document.querySelector(".poll-results") && !document.documentElement.matches(".lost");
  // A whole room learns of a change at once, so each page waits a while of its own before it asks.
  if (streams) await Promise.all([stream().then(() => pause(0, 1000)), pause(1000, 1000)]);
  else if (state === "404") await pause(10000, 20000); // only a later expiry brings a poll back
  else await pause(1500, 2500);
  await check().then(() => setLost(false), () => setLost(true));
}
