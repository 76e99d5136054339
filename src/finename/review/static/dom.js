// Builds elements. Strings only ever become text, so no name can become markup.

function filled(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** `h("p.faint", {title}, "text", child)`. Children may be in arrays, and falsy ones are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return filled(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export function svg(tag, properties, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A thin bar, for a share that is also given in words. */
export function meter(share) {
  const bar = h("span");
  bar.style.width = `${100 * share}%`;
  return h("span.meter", { "aria-hidden": "true" }, bar);
}

export function empty(heading, ...body) {
  return h("div.empty", h("h2", heading), body);
}
