// Keeps the moderator's list current. It holds still while a button is about to be pressed, so that no other row slides under it.

const busy = () => document.hidden || document.querySelector("#submissions button:is(:focus-visible, :active)");

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, 2000));
  if (busy() || !document.getElementById("submissions")) continue;
  const html = await fetch(location.href, { signal: AbortSignal.timeout(15000) }).then((answer) => answer.text(), () => "");
  const [shown, next] = [document, new DOMParser().parseFromString(html, "text/html")].map((page) => page.getElementById("submissions"));
  const aimedAt = matchMedia("(hover: hover)").matches && shown?.querySelector("button.danger:hover");
  if (shown && next && next.textContent !== shown.textContent && !busy() && !aimedAt) shown.replaceChildren(...next.childNodes);
}
