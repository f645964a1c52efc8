// Keeps the presenter's remote current, and sends its buttons without loading the page anew.

const trouble = document.getElementById("trouble");
const parts = (page) => [...page.querySelectorAll("[data-part]")];
// The hidden field that makes a form act once differs in every answer, and is no change.
const looks = (part) => part.innerHTML.replace(/<input type="hidden"[^>]*>/g, "");
const shown = parts(document).map(looks);

async function load(url, request) {
  const response = await fetch(url, { ...request, headers: { Accept: "text/html" }, signal: AbortSignal.timeout(15000) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector(".remote")) throw new Error(page.querySelector(".notice .lead")?.textContent ?? "Log in again to go on.");
  const [old, focused] = [parts(document), document.activeElement.id];
  parts(page).forEach((part, i) => {
    if (shown[i] === looks(part)) return;
    shown[i] = looks(part);
    document.dispatchEvent(new CustomEvent("localize", { detail: part }));
    old[i].replaceChildren(...part.childNodes);
  });
  if (focused && document.activeElement.id !== focused) document.getElementById(focused)?.focus();
}

// One request at a time, so that an older answer never replaces a newer. A press that failed stays reported until the next press.
let queue = Promise.resolve();
let pressFailed = false;
function send(url, request) {
  const report = (error) => {
    if (pressFailed && !request) return;
    pressFailed = Boolean(error && request);
    trouble.hidden = !error;
    if (error) trouble.textContent = error.name === "Error" ? error.message : "The server cannot be reached.";
  };
  return (queue = queue.then(() => load(url, request)).then(() => report(), report));
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  send(event.target.action, { method: "POST", body: new URLSearchParams({ [name]: value }) });
});

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  if (!document.hidden) await send(location.href);
}
