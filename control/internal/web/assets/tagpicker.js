// Makes the tags in use buttons that put a tag into their field or take it out. What is being typed narrows them.
const mostShown = 16;

for (const picker of document.querySelectorAll(".tag-picker")) {
  const field = document.getElementById(picker.dataset.for);
  const buttons = [];
  for (const badge of picker.querySelectorAll(".badge")) {
    // The field would read a tag with a comma as two.
    if (!badge.textContent.includes(",")) buttons.push(Object.assign(document.createElement("button"), { type: "button", className: "badge", textContent: badge.textContent }));
    badge.remove();
  }
  picker.append(...buttons);

  const fold = (tag) => tag.toLowerCase();
  const tags = () => field.value.split(",").map((tag) => tag.trim()).filter(Boolean);
  // begun is the end of the field while it is typed and is no whole tag.
  let begun = "";

  function show() {
    const chosen = tags().map(fold);
    let room = mostShown;
    for (const button of buttons) {
      const tag = fold(button.textContent);
      button.ariaPressed = chosen.includes(tag);
      button.hidden = !chosen.includes(tag) && button !== document.activeElement && !(tag.startsWith(begun) && room-- > 0);
    }
  }

  field.addEventListener("input", () => {
    const last = fold(field.value.split(",").at(-1).trim());
    const names = buttons.map((button) => fold(button.textContent));
    begun = !names.includes(last) && names.some((name) => name.startsWith(last)) ? last : "";
    show();
  });

  picker.addEventListener("click", ({ target }) => {
    if (!buttons.includes(target)) return;
    const tag = target.textContent;
    const completes = begun && fold(tag).startsWith(begun);
    const others = tags().slice(0, completes ? -1 : undefined).filter((other) => fold(other) !== fold(tag));
    field.value = (target.ariaPressed === "true" ? others : [...others, tag]).join(", ");
    begun = "";
    show();
  });
  show();
}
