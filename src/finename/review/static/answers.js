// Sends this tab's answers in order, and keeps the steps that it can undo.

import { fail, notify } from "./notices.js";
import { forgetClasses, poll, run } from "./run.js";
import { post } from "./server.js";

const MOST_STEPS = 1000;
const OVERTAKEN = 409;

/** Fires "change" as answers go and are stored, and "undone" with the step as its detail. */
export const answers = Object.assign(new EventTarget(), { steps: [], pending: 0, reviewer: "" });

let lastWrite = Promise.resolve();

/**
 * The steps are in the tab's storage only between a page's end and the next one's start. So they
 * outlive a reload, while a duplicated tab, which gets a copy of that storage, has none.
 */
export function resume() {
  const key = `${run.state.run} ${run.state.reviewer}`;
  Object.assign(answers, { reviewer: run.state.reviewer }, JSON.parse(sessionStorage.getItem(key)));
  sessionStorage.removeItem(key);
  addEventListener("pageshow", () => sessionStorage.removeItem(key));
  addEventListener("pagehide", () => {
    const { steps, reviewer } = answers;
    sessionStorage.setItem(key, JSON.stringify({ steps: steps.slice(-MOST_STEPS), reviewer }));
  });
  addEventListener("beforeunload", (event) => answers.pending && event.preventDefault());
}

/** Resolves to whether it was stored. A failure stays on the page until it is dismissed. */
function write(text, send) {
  const count = (change) => {
    answers.pending += change;
    answers.dispatchEvent(new Event("change"));
  };
  count(+1);
  lastWrite = lastWrite.then(async () => {
    try {
      await send();
      return true;
    } catch (error) {
      const retry = error.status === OVERTAKEN ? null : () => write(text, send);
      fail(`Not saved (${text}). ${error.message}`, retry);
      return false;
    } finally {
      count(-1);
      forgetClasses();
      poll();
    }
  });
  return lastWrite;
}

/** `body` is a function, as it may depend on the answers that are still ahead of this one. */
function act(path, body, text, question) {
  const { reviewer } = answers;
  return write(text, async () => {
    const action = await post(path, { reviewer, ...body() }, "high");
    answers.steps.push({ action, reviewer, text, question });
    notify(text);
  });
}

const asSent = ({ id, name, asTyped }) => id ?? (asTyped ? { name } : name);
const namesOf = (classes) => Object.fromEntries(classes.map(({ id, name }) => [id, name]));

/** Each group has `photos`, and `classes` by id or else by name. */
export function label(groups, text, { drawn = "chosen", question } = {}) {
  const seen = groups.flatMap((group) => group.photos).reduce((a, b) => (b.seen < a.seen ? b : a));
  const body = () => ({
    groups: groups.map(({ photos, classes }) => ({
      digests: photos.map((photo) => photo.digest),
      classes: classes.map(asSent),
    })),
    drawn,
    seen: seen.seen,
    own: answers.steps.map((step) => step.action).filter((action) => action > seen.seen),
  });
  return act("label", body, text, question);
}

/** Resolves to the new subject's digest, or to null where it was not stored. */
export async function draw(photo, edges, to) {
  const [{ reviewer }, text] = [answers, `A box is drawn: ${to.name}`];
  let drawn = null;
  await write(text, async () => {
    const body = { reviewer, digest: photo.digest, edges, classes: [asSent(to)] };
    drawn = await post("draw", body, "high");
    answers.steps.push({ action: drawn.action, reviewer, text });
    notify(text);
  });
  return drawn?.digest ?? null;
}

export function rename(own, name, question) {
  const body = { id: own.id, name, shown: namesOf([own]) };
  return act("rename", () => body, `${own.name} is now called ${name}`, question);
}

/** With a `name`, the merged class is renamed too. */
export function merge(others, into, question, name) {
  const ids = others.map((each) => each.id);
  const body = { ids, into: into.id, name, shown: namesOf([...others, into]) };
  const how = name ? `and ${into.name} merged as ${name}` : `merged into ${into.name}`;
  return act("merge", () => body, `${others.map((each) => each.name).join(", ")} ${how}`, question);
}

export const keepApart = (one, other, question) =>
  act(
    "keep-apart",
    () => ({ ids: [one.id, other.id] }),
    `${one.name} is not ${other.name}`,
    question,
  );

export function undo() {
  return write("undo", async () => {
    const step = answers.steps.at(-1);
    if (!step) return notify("This tab has nothing to undo");
    await post("undo", { reviewer: step.reviewer, action: step.action }, "high");
    answers.steps.pop();
    notify(`Undone: ${step.text}`);
    answers.dispatchEvent(new CustomEvent("undone", { detail: step }));
  });
}
