// Asks the questions most worth a person's time, one after another.

import { empty, fill, h } from "../dom.js";
import { isAnswered, nameQuestion, photoQuestion, sameQuestion } from "../parts/questions.js";
import { buttons } from "../keys.js";
import { post } from "../server.js";
import { number } from "../words.js";

const ASKERS = { photo: photoQuestion, same: sameQuestion, name: nameQuestion };
// These last as long as the page.
const skipped = [];
let answered = 0;

export async function queueView() {
  const element = h("div.view", { tabindex: -1 }, empty("Choosing a question…"));
  let [waiting, coming, current, commands, advancing] = [[], null, null, [], null];

  const fetchMore = () => post("queue", { skipped: [...skipped, current].filter(Boolean) });

  function setCommands(those) {
    commands = those;
    element.ariaBusy = String(!those.length);
  }

  async function nextQuestion() {
    if (!waiting.length) waiting = (await coming) ?? [];
    coming = null;
    if (!waiting.length) waiting = await fetchMore();
    return waiting.shift();
  }

  /** Keys rest while an answer is on its way, so that none falls on a question not yet seen. */
  async function sent(stored) {
    const [asked, resting] = [current, commands];
    setCommands([]);
    const isStored = await stored;
    if (current !== asked) return;
    if (!isStored) setCommands(resting);
    else {
      answered++;
      await advance();
    }
  }

  const advance = () =>
    (advancing = showNext().catch((error) =>
      fill(element, empty("No question can be chosen", h("p", error.message))),
    ));

  async function showNext() {
    setCommands([]);
    current = null;
    let shown = null;
    // An asker gives null for a question that was settled while it waited.
    while (!shown && (current = await nextQuestion())) {
      shown = await ASKERS[current.kind](current, sent);
      if (!shown) skipped.push(current);
    }
    if (!shown)
      return fill(
        element,
        empty("Nothing is left to ask", h("p", "Every question is answered or skipped.")),
      );
    // If this fails, `nextQuestion` asks again and tells.
    if (!waiting.length) coming = fetchMore().catch(() => null);
    const skip = { key: "s", label: "Skip", run: () => (skipped.push(current), advance()) };
    setCommands([...shown.answers, skip, ...(shown.keys ?? [])]);
    fill(
      element,
      h("header.bar", h("div.grow", h("h1", shown.heading), h("p.faint.clipped", shown.hint))),
      shown.body,
      h(
        "footer.bar",
        h("span.faint.grow", `${number(answered)} answered`),
        buttons([...shown.answers, skip]),
      ),
    );
  }

  advance();
  return {
    title: "Queue",
    element,
    commands: () => commands,
    focus: () => element.focus(),
    /** Moves on from a photo that another tab has answered. */
    async refresh() {
      const asked = current;
      if (!asked?.digest || !commands.length) return;
      const photos = await post("photos", { digests: [asked.digest] });
      // A frame that has been drawn on is no subject any more.
      if (photos.every(isAnswered) && current === asked && commands.length) await advance();
    },
    async undone({ question }) {
      if (!question) return;
      await advancing;
      answered = Math.max(0, answered - 1);
      waiting = [question, current, ...waiting].filter(Boolean);
      return advance();
    },
  };
}
