// Keeps a room's stage current. Each event is the stage's HTML. A new question replaces it, and otherwise only what
// differs is changed, so that the bars glide and a half-filled ballot stays as it is. Then the event "stage" is sent.
// A hidden stage gets only the attributes, which name the question.

const stage = document.getElementById("stage");
const { morph } = await import(stage.dataset.morph);
// The server sends something every 15 seconds. A longer silence is a connection that died unnoticed.
const longestSilence = 40000;

const pause = (least, most) => new Promise((resolve) => setTimeout(resolve, least + (most - least) * Math.random()));
const setLost = (lost) => document.documentElement.classList.toggle("lost", lost);

function show(html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  if (stage.hidden) body.firstElementChild.replaceChildren();
  document.dispatchEvent(new CustomEvent("localize", { detail: body }));
  const fresh = body.firstElementChild.dataset.question !== stage.firstElementChild.dataset.question;
  if (fresh) stage.replaceChildren(...body.childNodes);
  else morph(stage, body);
  setLost(false);
  document.dispatchEvent(new CustomEvent("stage", { detail: { fresh } }));
}

async function ask(url, signal) {
  const response = await fetch(url, { signal });
  if ([404, 410].includes(response.status)) location.replace(stage.dataset.room ?? location.pathname); // the page has the words for it
  return response;
}

// Ends when the stream does, when the page goes out of sight, or when the network changes.
async function listen(connection) {
  const { signal } = connection;
  const hangUp = () => connection.abort();
  document.addEventListener("visibilitychange", hangUp, { signal });
  addEventListener("online", hangUp, { signal });
  let watchdog = setTimeout(hangUp, longestSilence);

  const response = await ask(stage.dataset.live, signal);
  if (!response.ok) {
    // This server has no place for another stream, so the page asks every few seconds.
    const url = new URL(stage.dataset.live, location.href);
    url.searchParams.set("once", "1");
    const once = await ask(url, signal);
    if (!once.ok) throw new Error(once.statusText);
    show(await once.text());
    return pause(1000, 2000);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = ""; ; ) {
    const { value, done } = await reader.read();
    if (done) return;
    clearTimeout(watchdog);
    watchdog = setTimeout(hangUp, longestSilence);
    const events = (unfinished + value).split("\n\n");
    unfinished = events.pop();
    const newest = events.findLast((event) => event.startsWith("data: "));
    if (newest) show(newest.replace(/(^|\n)data: /g, "$1"));
  }
}

for (;;) {
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  const connection = new AbortController();
  await listen(connection).catch(() => setLost(!connection.signal.aborted));
  // A whole hall loses a server at once, so each page waits a while of its own.
  if (!connection.signal.aborted) await pause(300, 2000);
  connection.abort();
}
