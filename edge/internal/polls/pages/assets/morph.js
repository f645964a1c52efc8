// Makes the children of node like those of next, and changes only what differs. What is inside a [data-keep] stays as it is.

export function morph(node, next) {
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
    for (const name of child.getAttributeNames()) if (!target.hasAttribute(name) && name !== "open") child.removeAttribute(name);
    for (const { name, value } of target.attributes) if (child.getAttribute(name) !== value) child.setAttribute(name, value);
    if (!target.hasAttribute("data-keep")) morph(child, target);
  });
}
