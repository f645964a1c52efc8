// The link form: keeps the UTM fields and the destination in step, applies templates, and adds and removes rules and variants.
const form = document.querySelector("#link-form");
const destination = form.elements.url;
const utmFields = [...form.querySelectorAll("[name^=utm_]")];

// The address is cut up as text, because the URL class would rewrite the parts that are not ours.
function parts() {
  const [, base, query = "", fragment] = destination.value.match(/^([^?#]*)(?:\?([^#]*))?(.*)$/s);
  return { base, query, fragment };
}

// A field that was read from the destination goes with it. One that was typed stays.
const typed = new Set();

function readUTM() {
  const query = new URLSearchParams(parts().query);
  for (const field of utmFields) {
    if (query.has(field.name) || !typed.has(field)) field.value = query.get(field.name) ?? "";
  }
}

function writeUTM({ name, value }) {
  const { base, query, fragment } = parts();
  if (!base) return;
  const pairs = query ? query.split("&") : [];
  const at = pairs.findIndex((pair) => pair.split("=")[0] === name);
  pairs.splice(at < 0 ? pairs.length : at, 1, ...(value ? [`${name}=${encodeURIComponent(value)}`] : []));
  destination.value = base + (pairs.length ? `?${pairs.join("&")}` : "") + fragment;
}

function writeTyped() {
  const query = new URLSearchParams(parts().query);
  for (const field of typed) if (field.value && !query.has(field.name)) writeUTM(field);
}

for (const field of utmFields) {
  if (field.value && !new URLSearchParams(parts().query).has(field.name)) typed.add(field);
  field.addEventListener("input", () => {
    typed.add(field);
    writeUTM(field);
  });
}
destination.addEventListener("input", readUTM);
destination.addEventListener("change", writeTyped);

// A template fills the fields here, so the server is not sent its name. Choosing another takes back what is left of the last.
const template = form.querySelector("#template");
let applied = {};

function applyTemplate() {
  const values = template.selectedOptions[0].dataset;
  for (const field of utmFields) {
    if (!values[field.name] && !(applied[field.name] && field.value === applied[field.name])) continue;
    field.value = values[field.name] ?? "";
    typed.add(field);
    writeUTM(field);
  }
  applied = values;
}

template?.removeAttribute("name");
template?.addEventListener("change", applyTemplate);

// "Never" and a time exclude each other. Taking the tick back brings the time back.
const { never, expires_at: expiry } = form.elements;
let lastExpiry = expiry.value;
never?.addEventListener("change", () => (expiry.value = never.checked ? "" : lastExpiry));
expiry.addEventListener("input", () => {
  lastExpiry = expiry.value;
  if (never && expiry.value) never.checked = false;
});

function renumber(group) {
  const rows = group.querySelectorAll(".repeated");
  rows.forEach((row, i) => {
    row.querySelector("legend span").textContent = i + 1;
    for (const element of row.querySelectorAll("*")) {
      for (const name of ["id", "name", "for", "aria-describedby"]) {
        const value = element.getAttribute(name);
        if (value) element.setAttribute(name, value.replace(/\[\d+\]/, `[${i}]`));
      }
    }
  });
  group.querySelector("[data-add]").disabled = rows.length >= Number(group.dataset.limit);
}

function clear(row) {
  for (const error of row.querySelectorAll(".error")) error.remove();
  for (const input of row.querySelectorAll("input")) {
    input.value = "";
    for (const name of ["aria-invalid", "aria-describedby", "autofocus"]) input.removeAttribute(name);
  }
}

form.addEventListener("click", (event) => {
  const button = event.target.closest("[data-add], [data-remove]");
  if (!button) return;
  const group = button.closest("[data-limit]");
  const rows = [...group.querySelectorAll(".repeated")];
  const row = button.closest(".repeated");
  if (!row) {
    const added = rows.at(-1).cloneNode(true);
    clear(added);
    rows.at(-1).after(added);
    added.querySelector("input").focus();
  } else if (rows.length > 1) {
    row.remove();
    group.querySelector("[data-add]").focus();
  } else {
    clear(row);
  }
  renumber(group);
});
