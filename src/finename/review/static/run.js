// Follows the run, which other tabs, the refit and the command line change too.

import { get, isStalled, reach } from "./server.js";

const POLL_MILLISECONDS = 1000;

/** Fires "status" after every poll, "change" when the labels may differ, and "fit" for a new fit. */
export const run = Object.assign(new EventTarget(), { state: null, lost: null });

export async function follow() {
  run.state = await reach();
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  setInterval(() => (!document.hidden || isStalled()) && poll(), POLL_MILLISECONDS);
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
  const [before, wasLost] = [run.state, run.lost];
  try {
    [run.state, run.lost] = [await reach(before.run), null];
  } catch (error) {
    run.lost = error.message;
  }
  run.dispatchEvent(new Event("status"));
  const mayDiffer = run.state.version !== before.version || (wasLost && !run.lost);
  if (run.state.fit !== before.fit) run.dispatchEvent(new Event("fit"));
  else if (mayDiffer) run.dispatchEvent(new Event("change"));
});

let [classes, lastKnown] = [null, null];

/** Every class that has photos, the largest first. Without a connection, as they last were. */
export async function allClasses() {
  if (run.lost && lastKnown) return lastKnown;
  if (classes?.version !== run.state.version) {
    classes = { version: run.state.version, list: get("classes") };
    classes.list.then(
      (list) => (lastKnown = list),
      () => (classes = null),
    );
  }
  return classes.list;
}

export function forgetClasses() {
  classes = null;
}
