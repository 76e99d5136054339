// How far the review has come, and whether more answers are worth a person's time.

import { fill, h } from "../dom.js";
import { get } from "../server.js";
import { counted, number } from "../words.js";

const roughly = (count) => Number(Math.round(count).toPrecision(2));

export function outlookLine() {
  const element = h("div.outlook", { role: "group", "aria-label": "Progress" });

  async function refresh() {
    // The queue itself tells why it cannot be had.
    const outlook = await get("outlook").catch(() => null);
    if (!outlook) return;
    const wrong = roughly(outlook.expectedWrong);
    const left = wrong ? `about ${counted(wrong, "wrong label")}` : "less than one wrong label";
    const stop = h("a", { href: "#/spot-check" }, "the spot check");
    fill(
      element,
      h("p", h("b", `${number(outlook.answered)} answered`), ` · the model expects ${left}`),
      !outlook.isWorthGoingOn &&
        h("p.done", "More answers would mend little. Go on to ", stop, "."),
    );
  }

  return { element, refresh };
}
