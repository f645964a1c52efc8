// A room's page of audience questions. It returns to the room when the presenter moves on or opens voting, but
// only says so while a question is being typed. follow.js keeps the attributes of the room's stage current here.

const stage = document.getElementById("stage");
const notice = document.getElementById("moved-on");
const text = document.querySelector('.ballot [name="text"]');
const { room } = stage.dataset;
const draftKey = `draft ${document.getElementById("follow").dataset.live.split("?")[0]}`;
// Someone who has just sent a question gets the time to read that it arrived.
const read = new Promise((resolve) => setTimeout(resolve, new URLSearchParams(location.search).has("asked") ? 2000 : 0));

// What the room's page last showed, which phone.js notes. Without it, the first event is the start.
let seen;
try {
  seen = JSON.parse(sessionStorage.getItem(`seen ${room}`));
  text.value ||= sessionStorage.getItem(draftKey) ?? "";
  text.addEventListener("input", () => sessionStorage.setItem(draftKey, text.value));
  // A question that is refused comes back in the page that says so.
  text.form.addEventListener("submit", () => sessionStorage.removeItem(draftKey));
} catch {
  // A browser may have no storage. The text then lasts as long as the page.
}

document.addEventListener("stage", async () => {
  const now = { ...stage.firstElementChild.dataset };
  const moved = seen && (now.question !== seen.question || ("open" in now && !("open" in seen)));
  seen = now;
  if (!moved) return;
  await read;
  if (!text.value.trim()) return location.replace(room);
  notice.hidden = false;
  notice.scrollIntoView({ block: "nearest" });
});
