// Sends this tab's answers in order, and keeps the steps that it can undo.
//
// A step is {key, madeAt, at, reviewer, text}, and gets its `action` when it is stored. It may have
// the queue's `question`, and the digests of a grid's `targets`. A request is {path, body, step}.

import { fail, notify } from "./notices.js";
import { forgetClasses, poll, run } from "./run.js";
import { isReopening, post } from "./server.js";

const MOST_STEPS = 1000;
const OVERTAKEN = 409;

/**
 * Fires "change", and counts it in `changes`, as requests go and are stored. Fires "undoing" at the
 * key's press, with the `step` and the promise that it is `undone`.
 */
export const answers = Object.assign(new EventTarget(), {
  steps: [],
  unsent: [],
  changes: 0,
  reviewer: "",
  tab: crypto.randomUUID(),
});

let lastDelivery = Promise.resolve();

/**
 * The steps are in the tab's storage only between a page's end and the next one's start. So they
 * outlive a reload, while a duplicated tab, which gets a copy of that storage, has none. What is
 * unsent outlives the tab too, and the run's next page sends it.
 */
export function resume() {
  const [key, unsentKey] = [`${run.state.run} ${run.state.reviewer}`, `${run.state.run} unsent `];
  Object.assign(answers, { reviewer: run.state.reviewer }, take(sessionStorage, key));
  const left = Object.keys(localStorage).filter((each) => each.startsWith(unsentKey));
  sendAgain(left.flatMap((each) => take(localStorage, each) ?? []));
  addEventListener("pageshow", () => {
    sessionStorage.removeItem(key);
    localStorage.removeItem(unsentKey + answers.tab);
  });
  addEventListener("pagehide", () => {
    const { unsent, reviewer, tab } = answers;
    if (unsent.length) localStorage.setItem(unsentKey + tab, JSON.stringify(unsent));
    const steps = answers.steps.filter((step) => step.action).slice(-MOST_STEPS);
    sessionStorage.setItem(key, JSON.stringify({ steps, reviewer, tab }));
  });
  addEventListener("beforeunload", (event) => {
    if (answers.unsent.length && !isReopening) event.preventDefault();
  });
}

function take(storage, key) {
  const kept = JSON.parse(storage.getItem(key));
  storage.removeItem(key);
  return kept;
}

function sendAgain(requests) {
  // An answer and its undo share their step.
  const steps = new Map(requests.map(({ step }) => [step.key, step]));
  for (const each of requests) send({ ...each, step: steps.get(each.step.key) });
}

/** Resolves to whether it now holds. Without a connection it waits, and so do those behind it. */
function send(request) {
  const announce = () => (answers.changes++, answers.dispatchEvent(new Event("change")));
  if (!request.step.isUndone) answers.steps.push(request.step);
  answers.unsent.push(request);
  announce();
  lastDelivery = lastDelivery.then(async () => {
    const holds = await (request.path === "undo" ? deliverUndo : deliver)(request);
    answers.unsent.shift();
    announce();
    forgetClasses();
    poll();
    return holds;
  });
  return lastDelivery;
}

async function deliver(request) {
  const { path, body, step } = request;
  try {
    const reply = await post(path, { reviewer: step.reviewer, ...body }, step.key);
    Object.assign(step, reply.action ? reply : { action: reply });
  } catch (error) {
    answers.steps = answers.steps.filter((each) => each !== step);
    const retry = error.status === OVERTAKEN ? null : () => send(request);
    if (!step.isUndone) fail(`Not saved (${step.text}). ${error.message}`, retry);
    return false;
  }
  // Only an answer that was given later may replace this one.
  for (const each of answers.unsent) {
    if (each.step.madeAt >= step.madeAt) each.body?.own?.push(step.action);
  }
  notify(step.text);
  return !step.isUndone;
}

async function deliverUndo({ step }) {
  const { reviewer, action, key, text } = step;
  try {
    if (action) await post("undo", { reviewer, action }, `undo ${key}`);
  } catch (error) {
    answers.steps.push({ ...step, isUndone: false });
    fail(`Not undone (${text}). ${error.message}`);
    return false;
  }
  notify(`Undone: ${text}`);
  return true;
}

function newStep(text, more) {
  const [{ reviewer }, key] = [answers, crypto.randomUUID()];
  return { key, madeAt: Date.now(), at: location.hash, reviewer, text, ...more };
}

const act = (path, body, text, question) => send({ path, body, step: newStep(text, { question }) });
const asSent = ({ id, name, asTyped }) => id ?? (asTyped ? { name } : name);
const namesOf = (classes) => Object.fromEntries(classes.map(({ id, name }) => [id, name]));

/** Each group has `photos`, and `classes` by id or else by name. */
export function label(groups, text, { drawn = "chosen", question, targets } = {}) {
  const { seen } = groups
    .flatMap((each) => each.photos)
    .reduce((a, b) => (b.seen < a.seen ? b : a));
  const body = {
    groups: groups.map(({ photos, classes }) => ({
      digests: photos.map((photo) => photo.digest),
      classes: classes.map(asSent),
    })),
    drawn,
    seen,
    own: answers.steps.map((step) => step.action).filter((action) => action > seen),
  };
  return send({ path: "label", body, step: newStep(text, { question, targets }) });
}

/** Resolves to the new subject's digest, or to null where it was not stored. */
export async function draw(photo, edges, to) {
  const body = { digest: photo.digest, edges, classes: [asSent(to)] };
  const step = newStep(`A box is drawn: ${to.name}`);
  return (await send({ path: "draw", body, step })) ? step.digest : null;
}

export function rename(own, name, question) {
  const body = { id: own.id, name, shown: namesOf([own]) };
  return act("rename", body, `${own.name} is now called ${name}`, question);
}

/** With a `name`, the merged class is renamed too. */
export function merge(others, into, question, name) {
  const ids = others.map((each) => each.id);
  const body = { ids, into: into.id, name, shown: namesOf([...others, into]) };
  const how = name ? `and ${into.name} merged as ${name}` : `merged into ${into.name}`;
  return act("merge", body, `${others.map((each) => each.name).join(", ")} ${how}`, question);
}

export const keepApart = (one, other, question) =>
  act("keep-apart", { ids: [one.id, other.id] }, `${one.name} is not ${other.name}`, question);

export function undo(step = answers.steps.at(-1)) {
  if (!step) return lastDelivery.then(() => notify("This tab has nothing to undo"));
  answers.steps = answers.steps.filter((each) => each !== step);
  step.isUndone = true;
  const undone = send({ path: "undo", step });
  answers.dispatchEvent(new CustomEvent("undoing", { detail: { step, undone } }));
}
