// Searches classes by what they are called. What a whole name means is for the server to say.

/** Without case, accents, apostrophes or hyphens. */
export function wordsOf(text) {
  const bare = text.normalize("NFD").replace(/[\u0300-\u036f'’‘ʼ`´]/g, "");
  const words = bare.toLowerCase().replaceAll("grey", "gray");
  return words.split(/[\s\p{Pd},.()/_]+/u).filter(Boolean);
}

/** The classes that `typed` may mean, the best match first. */
export function matching(classes, typed, alsoBy = () => []) {
  const words = wordsOf(typed);
  const rank = (each) => {
    const names = [each.name, each.scientificName ?? "", ...each.aliases].map(wordsOf);
    const place = names.findIndex((name) => name.join("") === words.join(""));
    if (place >= 0) return Math.min(place, 1);
    if (names[0].join("").startsWith(words.join(""))) return 2;
    if (words.every((word) => names[0].some((own) => own.startsWith(word)))) return 3;
    const all = [...names, ...alsoBy(each).map(wordsOf)].map((name) => name.join(" "));
    const isIn = (word) => all.some((name) => name.includes(word));
    return words.every(isIn) ? 4 : null;
  };
  if (!words.length) return classes.filter((each) => each.name.includes(typed.trim()));
  const ranked = classes.map((each) => [rank(each), each]).filter(([place]) => place !== null);
  return ranked.sort(([a], [b]) => a - b).map(([, each]) => each);
}
