// The projector: full screen, and results that are drawn smaller until they fit.

const root = document.documentElement;
const wide = matchMedia("(min-width: 48rem)");

function fit() {
  let scale = 1;
  do root.style.setProperty("--fit", scale);
  while (wide.matches && root.scrollHeight > innerHeight && (scale *= 0.93) > 0.15);
}

new MutationObserver(fit).observe(document.querySelector("main"), { subtree: true, childList: true, characterData: true });
addEventListener("resize", fit);
fit();

document.addEventListener("click", ({ target }) => target.closest("[data-fullscreen]") && root.requestFullscreen());
