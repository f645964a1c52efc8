// What every page gains from JavaScript: copy buttons, and times in the reader's own zone.

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP there is no clipboard API.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("the browser refused to copy");
}

document.addEventListener("click", async (event) => {
  if (event.target.matches(".share input")) event.target.select();
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const label = button.querySelector("span");
  label.dataset.idle ??= label.textContent;
  // The dashboard is in English only, so its buttons need not bring these words.
  const { idle, done = "Copied", failed = "Not copied" } = label.dataset;
  const copied = await copy(button.dataset.copy).then(() => true, () => false);
  button.classList.toggle("copied", copied);
  label.textContent = copied ? done : failed;
  setTimeout(() => {
    button.classList.remove("copied");
    label.textContent = idle;
  }, 2000);
});

// An English page may stand in for a language that Waypost lacks, so it leaves the choice to the browser.
const { lang } = document.documentElement;
const locale = lang === "en" ? undefined : (navigator.languages.find((tag) => tag.split("-")[0] === lang) ?? lang);
const styles = { date: { dateStyle: "medium" }, time: { dateStyle: "medium", timeStyle: "short" } };
function localize(root) {
  for (const time of root.querySelectorAll("time[data-local]")) {
    time.title = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString(locale, styles[time.dataset.local]);
  }
}
localize(document);
// A script sends this event with the HTML that it is about to show.
document.addEventListener("localize", ({ detail }) => localize(detail));
