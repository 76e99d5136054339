// What has just happened, which fades, and what went wrong, which stays.

import { h } from "./dom.js";

const SHOWN_MILLISECONDS = 4000;
const notices = document.getElementById("notices");
const failures = document.getElementById("failures");
let latest = null;

export function notify(text) {
  latest?.remove();
  const notice = (latest = h("p.notice.clipped", { title: text }, text));
  notices.append(notice);
  setTimeout(() => notice.remove(), SHOWN_MILLISECONDS);
}

/** Shows `element` until it is removed. */
export function offer(element) {
  notices.prepend(element);
}

export function fail(text, retry = null) {
  const button = (name, then) => h("button", { onclick: () => (failure.remove(), then?.()) }, name);
  const failure = h(
    "p.failure",
    h("span", text),
    retry && button("Try again", retry),
    button("Dismiss"),
  );
  // Each answer that was lost keeps its own line.
  const isShown = [...failures.children].some((each) => each.firstChild.textContent === text);
  if (retry || !isShown) failures.append(failure);
}

/** A failure that lasts as long as its cause. Call the result with its text, or with null. */
export function standingFailure() {
  const text = h("span");
  const failure = h("p.failure", text);
  return (message) => {
    if (!message) return failure.remove();
    if (text.textContent !== message) text.textContent = message;
    if (!failure.isConnected) failures.prepend(failure);
  };
}
