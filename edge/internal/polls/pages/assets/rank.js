// Ranking by drag or by buttons. The ranked options stand first in the list, and the form's selects follow it.

const list = document.querySelector(".ballot .ranking");
const most = Number(list.closest("form").dataset.most);
// A hand moves a few pixels during a click.
const dragDistance = 8;
const ranked = () => [...list.querySelectorAll("li:not(.unranked)")];

function update() {
  const order = ranked();
  for (const item of list.children) {
    const place = order.indexOf(item) + 1;
    item.querySelector("select").value = place || "";
    const stuck = { up: place === 1, down: place === order.length, in: order.length >= most };
    for (const button of item.querySelectorAll("[data-move]")) button.ariaDisabled = String(stuck[button.dataset.move] ?? false);
  }
}

// Moves the others around the item, because moving the item itself would take away its focus and the pointer.
function place(item, index, isRanked) {
  const others = [...list.children].filter((other) => other !== item);
  item.classList.toggle("unranked", !isRanked);
  item.before(...others.slice(0, index));
  item.after(...others.slice(index));
  for (const extra of ranked().slice(most)) extra.classList.add("unranked");
  update();
}

function announce(item) {
  const position = ranked().indexOf(item) + 1;
  const name = item.querySelector(".grow").textContent;
  const announcer = document.getElementById("announcer");
  const { placed, unranked } = announcer.dataset;
  announcer.textContent = (position ? placed : unranked).replace("{place}", position).replace("{option}", () => name);
}

list.addEventListener("click", (event) => {
  const button = event.target.closest("[data-move]");
  if (!button || button.ariaDisabled === "true") return;
  const item = button.closest("li");
  const order = ranked();
  const { move } = button.dataset;
  const index = { up: order.indexOf(item) - 1, down: order.indexOf(item) + 1, in: order.length, out: order.length - 1 }[move];
  place(item, index, move !== "out");
  // These two buttons take each other's place.
  if (move === "in" || move === "out") item.querySelector(`[data-move=${move === "in" ? "out" : "in"}]`).focus();
  announce(item);
});

// A finger drags by the handle, so that it can still scroll the page. A mouse drags anywhere.
list.addEventListener("pointerdown", (down) => {
  const item = down.target.closest("li");
  const grabs = down.target.closest(".handle") || (down.pointerType === "mouse" && !down.target.closest("button"));
  if (!item || list.closest(":disabled") || !grabs || down.button !== 0) return;
  down.preventDefault();
  item.setPointerCapture(down.pointerId);
  const drag = new AbortController();
  item.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!item.matches(".dragging") && Math.hypot(clientX - down.clientX, clientY - down.clientY) < dragDistance) return;
    item.classList.add("dragging");
    const above = (other) => {
      const box = other.getBoundingClientRect();
      return other !== item && box.top + box.height / 2 < clientY;
    };
    place(item, Math.min(ranked().filter(above).length, most - 1), true);
  }, { signal: drag.signal });
  item.addEventListener("lostpointercapture", () => {
    drag.abort();
    if (item.matches(".dragging")) announce(item);
    item.classList.remove("dragging");
  }, { signal: drag.signal });
});

update();
