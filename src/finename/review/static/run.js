// Follows the run, which other tabs, the refit and the command line change too.

import { get } from "./server.js";

const POLL_MILLISECONDS = 1000;

/** Fires "status" after every poll, "change" when the labels may differ, and "fit" for a new fit. */
export const run = Object.assign(new EventTarget(), { state: null, lost: null });

export async function follow() {
  run.state = await get("state");
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  setInterval(() => document.hidden || poll(), POLL_MILLISECONDS);
}

/** `work`, which never overlaps itself. Calls made meanwhile bring one more round. */
export function oneAtATime(work) {
  let running = null;
  let isDue = false;
  async function rounds() {
    try {
      while (isDue) {
        isDue = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    isDue = true;
    return (running ??= rounds());
  };
}

export const poll = oneAtATime(async () => {
  const before = run.state;
  try {
    [run.state, run.lost] = [await get("state"), null];
  } catch (error) {
    run.lost = error.message;
  }
  run.dispatchEvent(new Event("status"));
  if (run.state.fit !== before.fit) run.dispatchEvent(new Event("fit"));
  else if (run.state.version !== before.version) run.dispatchEvent(new Event("change"));
});

let classes = null;

/** Every class that has photos, the largest first. */
export function allClasses() {
  if (classes?.version !== run.state.version) {
    classes = { version: run.state.version, list: get("classes") };
    classes.list.catch(() => (classes = null));
  }
  return classes.list;
}

export function forgetClasses() {
  classes = null;
}
