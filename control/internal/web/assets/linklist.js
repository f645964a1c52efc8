// The list of links: selects a page or a range at once, counts the selection, and enables its buttons.
const boxes = () => [...document.querySelectorAll("#links [name=id]")];
let lastPicked;

function show() {
  const form = document.querySelector("#selection");
  if (!form) return;
  const count = boxes().filter((box) => box.checked).length;
  const page = form.querySelector("#select-page");
  const all = form.querySelector("#select-all");
  page.checked = count === boxes().length;
  page.indeterminate = count > 0 && !page.checked;
  all.checked &&= page.checked;
  all.parentElement.hidden = !page.checked;
  form.querySelector("#selected").textContent = all.checked ? "All selected" : count ? `${count} selected` : "Select all";
  for (const button of form.querySelectorAll("[name=action]")) button.disabled = count === 0;
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches("#selection [type=checkbox]")) return;
  let range = target.id === "select-page" ? boxes() : [];
  if (target.name === "id") {
    const ends = [lastPicked, target].map((box) => boxes().indexOf(box));
    if (shiftKey && ends[0] >= 0) range = boxes().slice(Math.min(...ends), Math.max(...ends) + 1);
    lastPicked = target;
  }
  for (const box of range) box.checked = target.checked;
  show();
});

document.addEventListener("replaced", show);
addEventListener("pageshow", show); // the browser restores the ticks when it goes back
show();
