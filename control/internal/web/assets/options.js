// Turns the new poll's list of options into one field each. The textarea stays what the form sends.
const list = document.querySelector("textarea[name=options]");
const editor = document.querySelector("#option-editor");
const rows = editor.querySelector(".stack");
const inputs = () => [...rows.querySelectorAll("input")];

function sync() {
  inputs().forEach((input, i) => {
    input.ariaLabel = input.placeholder = `Option ${i + 1}`;
    const remove = input.nextElementSibling;
    remove.ariaLabel = `Remove option ${i + 1}`;
    remove.disabled = rows.children.length <= 2;
  });
  list.value = inputs().map((input) => input.value).join("\n");
}

function add(text, after) {
  const row = editor.querySelector("template").content.firstElementChild.cloneNode(true);
  const input = row.querySelector("input");
  input.value = text;
  if (after) after.parentElement.after(row);
  else rows.append(row);
  return input;
}

const lines = (text) => text.split(/\r\n?|\n/).map((line) => line.trim()).filter(Boolean);

rows.addEventListener("input", sync);

rows.addEventListener("paste", (event) => {
  const [first, ...more] = lines(event.clipboardData.getData("text"));
  if (!more.length) return;
  event.preventDefault();
  let input = event.target;
  input.setRangeText(first, input.selectionStart, input.selectionEnd);
  for (const line of more) input = add(line, input);
  for (const blank of inputs().filter((other) => !other.value)) blank.parentElement.remove();
  input.focus();
  sync();
});

// Enter moves on from a filled option, and sends the form from an empty one.
rows.addEventListener("keydown", (event) => {
  const input = event.target;
  if (event.key !== "Enter" || event.isComposing || !input.value) return;
  event.preventDefault();
  (input.parentElement.nextElementSibling?.querySelector("input") ?? add("")).focus();
  sync();
});

editor.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const row = button.closest(".option-row");
  if (row) {
    (row.nextElementSibling ?? row.previousElementSibling).querySelector("input").focus();
    row.remove();
  } else {
    add("").focus();
  }
  sync();
});

lines(list.value).forEach((line) => add(line));
while (rows.children.length < 2) add("");
sync();

const error = list.parentElement.querySelector(".error");
list.parentElement.hidden = true;
editor.hidden = false;
if (error) {
  rows.after(error);
  editor.addEventListener("input", () => (error.hidden = true), { once: true });
  inputs()[0].setAttribute("aria-describedby", error.id);
  inputs()[0].focus();
}
