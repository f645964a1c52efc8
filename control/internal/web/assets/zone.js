// Tells the server the browser's time zone, for statistics and for times typed into forms.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `waypost_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

// A field for a zone suggests the names that the browser knows.
const zoneFields = document.querySelectorAll("[name=tz], [name=time_zone]");
if (zoneFields.length) {
  const list = Object.assign(document.createElement("datalist"), { id: "zones" });
  for (const name of new Set(["UTC", zone, ...Intl.supportedValuesOf("timeZone")])) list.append(new Option("", name));
  document.body.append(list);
  for (const field of zoneFields) field.setAttribute("list", list.id);
}

// A form that already shows a time keeps the zone in which the server wrote it.
for (const field of document.querySelectorAll("[data-browser-zone] [name=tz]")) {
  const times = [...field.form.querySelectorAll("[type=datetime-local]")];
  if (!times.some((time) => time.value)) field.value = zone;
}
