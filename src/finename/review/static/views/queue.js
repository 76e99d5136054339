// Asks the questions most worth a person's time, one after another.

import { answers } from "../answers.js";
import { empty, fill, h } from "../dom.js";
import { buttons } from "../keys.js";
import { outlookLine } from "../parts/outlook.js";
import { nameQuestion, photoQuestion, sameQuestion } from "../parts/questions.js";
import { post } from "../server.js";
import { answerText } from "../words.js";

const ASKERS = { photo: photoQuestion, same: sameQuestion, name: nameQuestion };
// These last as long as the page.
const skipped = [];

const isSame = (a, b) => a.kind === b.kind && `${a.digest ?? a.ids}` === `${b.digest ?? b.ids}`;

export async function queueView() {
  const element = h("div.view", { tabindex: -1 }, empty("Choosing a question…"));
  const outlook = outlookLine();
  let [waiting, coming, current] = [[], null, null];
  let [lastTurn, turns] = [Promise.resolve(), 0];

  const fetchMore = (shown = []) => post("queue", { tab: answers.tab, skipped, shown });

  /** Keys rest until all `work` is done, so that none falls on a question not yet seen. */
  function inTurn(work) {
    element.ariaBusy = String(++turns > 0);
    const turn = lastTurn.then(work).finally(() => (element.ariaBusy = String(--turns > 0)));
    lastTurn = turn.catch(() => {});
    return turn;
  }

  const sent = (stored) => inTurn(async () => (await stored) && showNext());

  async function nextQuestion() {
    if (!waiting.length) [waiting, coming] = [(await coming) ?? [], null];
    if (!waiting.length) waiting = await fetchMore();
    return waiting.shift();
  }

  /** Passes over what was settled while it waited, for which an asker may give null. */
  async function nextOpen() {
    for (let question; (question = await nextQuestion());) {
      const { changes } = answers;
      const shown = await ASKERS[question.kind](question, sent);
      const isAnswered = shown?.photo?.answers.length && !question.isUndone;
      if (shown && !isAnswered) return { ...shown, question, changes };
      if (!shown) skipped.push(question);
    }
    return null;
  }

  async function showNext() {
    current = null;
    try {
      current = await nextOpen();
    } catch (error) {
      return fill(element, empty("No question can be chosen", h("p", error.message)));
    }
    if (!current) {
      const none = empty(
        "Nothing is left to ask",
        h("p", "Every question is answered or skipped."),
      );
      return fill(element, none, h("footer.bar", outlook.element));
    }
    const { question, heading, hint, body, keys = [] } = current;
    // If this fails, `nextQuestion` asks again and tells.
    if (!waiting.length) coming ??= fetchMore([question]).catch(() => null);
    const skip = { key: "s", label: "Skip", run: () => (skipped.push(question), inTurn(showNext)) };
    current.commands = [...current.answers, skip, ...keys];
    current.line = h("p.faint.clipped", { title: hint }, hint);
    fill(
      element,
      h("header.bar", h("div.grow", h("h1", heading), current.line), outlook.element),
      body,
      h("footer.bar", h("span.grow"), buttons([...current.answers, skip])),
    );
  }

  function showAgain(...first) {
    const all = [...first, current?.question, ...waiting].filter(Boolean);
    waiting = all.filter((each, place) => all.findIndex((other) => isSame(each, other)) === place);
    return showNext();
  }

  /** Another tab's answer is told, and takes no photo from under a key. */
  async function followOthers({ photo, line }) {
    const [now] = await post("photos", { digests: [photo.digest] });
    if (!now?.answers.length) return;
    const said = now.answers.map((each) => `${each.reviewer} has answered: ${answerText(each)}. `);
    fill(line, h("span.doubt", said), "Answer too, or skip it.");
    photo.seen = now.seen;
  }

  inTurn(showNext);
  return {
    title: "Queue",
    element,
    commands: () => (turns ? [] : (current?.commands ?? [])),
    focus: () => element.focus(),
    async refresh() {
      // An offer that was taken, or an answer in the opened photo, may have changed the question.
      const isOutdated = () => current?.changes !== answers.changes && !answers.unsent.length;
      if (!turns && isOutdated()) inTurn(showAgain);
      await Promise.all([outlook.refresh(), current?.photo && followOthers(current)]);
    },
    undoing({ question }, undone) {
      inTurn(async () => (await undone) && showAgain(question && { ...question, isUndone: true }));
    },
  };
}
