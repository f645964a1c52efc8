// Keeps the results up to date. The server sends them as HTML, and only what differs is changed, so that the bars glide.

const region = document.querySelector("[data-live]");

function morph(node, next) {
  const targets = [...next.childNodes];
  while (node.childNodes.length > targets.length) node.lastChild.remove();
  targets.forEach((target, i) => {
    const child = node.childNodes[i];
    if (!child) return node.append(target);
    if (child.nodeName !== target.nodeName) return child.replaceWith(target);
    if (child.nodeType !== Node.ELEMENT_NODE) {
      if (child.data !== target.data) child.data = target.data;
      return;
    }
    for (const name of child.getAttributeNames()) if (!target.hasAttribute(name)) child.removeAttribute(name);
    for (const { name, value } of target.attributes) if (child.getAttribute(name) !== value) child.setAttribute(name, value);
    morph(child, target);
  });
}

let source, retry;

function connect() {
  clearTimeout(retry);
  source?.close();
  // Over HTTP/1.1 a browser has six connections to a site, so a tab out of sight gives its own back.
  if (document.hidden) return;
  source = new EventSource(region.dataset.live);
  source.onmessage = ({ data }) => {
    const next = document.createElement("template");
    next.innerHTML = data;
    morph(region, next.content);
    region.classList.remove("lost");
    delete region.dataset.hidden;
  };
  // EventSource gives up on an error status. Hidden results may be revealed and a server may come back, so ask again.
  source.onerror = () => {
    source.close();
    region.classList.toggle("lost", !("hidden" in region.dataset));
    retry = setTimeout(connect, 1000 + 3000 * Math.random());
  };
}

document.addEventListener("visibilitychange", connect);
connect();

document.querySelector("[data-fullscreen]")?.addEventListener("click", () => document.documentElement.requestFullscreen());
