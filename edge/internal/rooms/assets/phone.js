// The audience's page. The stage is the same for everyone, so this adds what is this phone's own: that it
// has answered, its nickname and its score. It sends the form without leaving the page.

const page = document.getElementById("room");
const stage = document.getElementById("stage");
const problem = document.getElementById("problem");
const score = document.getElementById("score");
const question = () => stage.firstElementChild.dataset;
const field = (name) => stage.querySelector(`form [name="${name}"]`);

const answered = new Set(page.matches(".answered") ? [question().question] : []);
const answeredKey = `answered ${page.dataset.room}`;
try {
  for (const key of JSON.parse(sessionStorage.getItem(answeredKey)) ?? []) answered.add(key);
} catch {
  // A frame may have no storage. The server still counts each answer once.
}
let { nickname } = page.dataset;
let scriptsRun = 0;
let sending = false;
let scored = score.hidden ? undefined : question().question;

// The nonce makes a form that is sent twice count once.
function renewNonce() {
  const nonce = field("nonce");
  if (nonce) nonce.value = crypto.getRandomValues(new BigUint64Array(2)).join("-");
}

function complain(text) {
  problem.lastElementChild.textContent = text;
  problem.hidden = !text;
  if (text) problem.scrollIntoView({ block: "nearest" });
}

function begin() {
  if (field("nickname") && nickname) field("nickname").value ||= nickname;
  // A kind's script sets up the ballot that it finds, so each question needs it anew.
  if (question().script) import(`${question().script}#${++scriptsRun}`);
}

// The phone may leave for the page of audience questions. aside.js compares with what it has seen, and so also
// notices a move that came while that page was loading.
function remember() {
  try {
    sessionStorage.setItem(`seen ${page.dataset.room}`, JSON.stringify({ ...question() }));
    sessionStorage.setItem(answeredKey, JSON.stringify([...answered]));
  } catch {
    // As above.
  }
}

function markAnswered() {
  remember();
  const has = answered.has(question().question);
  page.classList.toggle("answered", has);
  const choices = stage.querySelector("fieldset");
  if (choices && has && !("again" in question())) choices.disabled = true;
}

async function showScore() {
  const about = "standings" in question() ? question().question : undefined;
  if (about === scored) return;
  scored = about;
  score.hidden = true;
  if (!about) return;
  // Every phone is shown the leaderboard at once.
  await new Promise((resolve) => setTimeout(resolve, 2000 * Math.random()));
  const text = await fetch(`${stage.dataset.live}?score`).then((response) => (response.ok ? response.text() : ""), () => "");
  if (about !== scored || !text) return;
  score.lastElementChild.textContent = text;
  score.hidden = false;
}

document.addEventListener("stage", ({ detail }) => {
  if (detail.fresh) {
    complain("");
    renewNonce();
    begin();
    scrollTo(0, 0);
    document.getElementById("announcement").textContent = stage.querySelector("h1").textContent;
  }
  markAnswered();
  showScore();
});

async function send(form, button) {
  const about = question().question;
  const body = new URLSearchParams(new FormData(form, button));
  nickname = body.get("nickname") || nickname;
  const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" }, signal: AbortSignal.timeout(15000) });
  const refusal = response.ok ? {} : await response.json();
  if (response.ok || refusal.error === "already_voted") answered.add(about);
  if (response.ok && about === question().question) {
    renewNonce();
    if (field("text")) field("text").value = "";
  }
  complain(refusal.message ?? "");
  markAnswered();
}

document.addEventListener("submit", async (event) => {
  if (!event.target.matches(".ballot")) return; // upvote.js has the other form
  event.preventDefault();
  if (sending) return;
  sending = true;
  await send(event.target, event.submitter).catch(() => complain(page.dataset.unsure));
  sending = false;
});

begin();
markAnswered();
