// Tells a voter who has ticked too many options before the form is sent.

const form = document.querySelector(".ballot");
const boxes = [...form.querySelectorAll("input[type=checkbox]")];
const most = Number(form.dataset.most);

form.addEventListener("change", ({ target }) => {
  for (const box of boxes) box.setCustomValidity("");
  const ticked = boxes.filter((box) => box.checked);
  if (ticked.length <= most) return;
  const culprit = target.checked ? target : ticked.at(-1);
  culprit.setCustomValidity(form.dataset.tooMany);
  culprit.reportValidity();
});
