// A form with data-live shows its result as it changes: the page that it would open is fetched, and the part that
// data-live selects is replaced, so the focus stays where it is. With data-live-input it does so on every keystroke.
const form = document.querySelector("form[data-live]");
const announcer = Object.assign(document.createElement("p"), { className: "unseen", role: "status" });
let timer, running;

async function update() {
  const part = document.querySelector(form.dataset.live);
  const address = new URL(form.action);
  address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const { signal } = (running = new AbortController());
  part.ariaBusy = "true";
  const fresh = await fetch(address, { signal })
    .then((answer) => answer.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html").querySelector(form.dataset.live), () => null);
  if (signal.aborted) return;
  if (!fresh) return form.submit(); // the whole page says what went wrong
  fresh.querySelector("[autofocus]")?.removeAttribute("autofocus");
  document.dispatchEvent(new CustomEvent("localize", { detail: fresh }));
  part.replaceWith(fresh);
  announcer.textContent = fresh.querySelector("[data-status]")?.textContent ?? "";
  history.replaceState(null, "", address);
  document.dispatchEvent(new Event("replaced"));
}

function cancel() {
  clearTimeout(timer);
  running?.abort();
}

form?.after(announcer);
form?.addEventListener("submit", cancel);
form?.addEventListener("liveInput" in form.dataset ? "input" : "change", ({ target }) => {
  // A search waits for Enter: its change comes as the focus leaves, and would replace what is being clicked.
  if (target.type === "search") return;
  cancel();
  timer = setTimeout(update, 120);
});
