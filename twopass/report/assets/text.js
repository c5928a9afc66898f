// Items' text, with marks. It only ever enters the page as text nodes.

const SHOWN_LETTERS = 700;
const SHOWN_LINES = 10;
const MOST_ALIGNED = 250_000;
const SAID_OF = "Said of ";
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

const byId = (id) => document.getElementById(id);
const wordsIn = (text) => folded(text).split(/\s+/).filter(Boolean);
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** A text as a keyboard would type it, in lower case. Accents and invisible characters go. */
function folded(text) {
  const bare = text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "");
  const typed = bare.replace(/[\p{Pd}−]/gu, "-").replace(/[\p{Pi}\p{Pf}‚„ʼ"]/gu, "'");
  return typed.toUpperCase().toLowerCase().replaceAll("ς", "σ");
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function tag(text, kind = "") {
  return element("span", { className: `tag ${kind}` }, text);
}

function textOf({ heading, fields }) {
  return [heading, fields.map(([, text]) => text).join(" ")].filter(Boolean).join(": ");
}

function nameOf(item, length = 80) {
  return oneLine(item.heading || textOf(item) || item.id, length);
}

function quoted(item) {
  return `“${nameOf(item, 50)}”`;
}

/** Names the pair that a reason was given for, now that it stands beside another. `apply` does the same. */
function saidOf({ items }, pair, why) {
  return why.startsWith(SAID_OF) ? why : `${SAID_OF}${pair.map((item) => quoted(items[item])).join(" and ")}: ${why}`;
}

function oneLine(text, length) {
  const letters = [...text.slice(0, 4 * length).replace(/[\p{C}\p{Z}]+/gu, " ")];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join("");
}

/** The ranges of a text in which a search finds these words, whatever the case and accents. */
function hitsIn(text, words) {
  if (!words.length) return [];
  const [starts, letters] = [[], []];
  for (const { 0: letter, index } of text.matchAll(/./gsu)) {
    letters.push(folded(letter));
    starts.push(...Array(letters.at(-1).length).fill(index));
  }
  const [plain, hits] = [letters.join(""), []];
  for (const word of words) {
    for (let at = plain.indexOf(word); at >= 0; at = plain.indexOf(word, at + word.length)) {
      hits.push([starts[at], starts[at + word.length] ?? text.length]);
    }
  }
  return hits;
}

/** For each of an item's texts, the ranges of the words that `other` lacks, or has in another order. */
function differencesOf(item, other) {
  const tokensOf = (each) =>
    textsOf(each).flatMap((text, part) =>
      [...segmenter.segment(text)]
        .filter(({ segment }) => /[^\s.,;:!?。，、]/u.test(segment))
        .map(({ segment, index }) => ({ part, word: segment.toLowerCase(), range: [index, index + segment.length] })),
    );
  const [ours, theirs] = [tokensOf(item), tokensOf(other).map(({ word }) => word)];
  const isShared = sharedIn(
    ours.map(({ word }) => word),
    theirs,
  );
  const ranges = textsOf(item).map(() => []);
  ours.forEach(({ part, range }, at) => {
    if (isShared[at]) return;
    if (at && !isShared[at - 1] && ours[at - 1].part === part) ranges[part].at(-1)[1] = range[1];
    else ranges[part].push(range);
  });
  return ranges;
}

/** Which of our words are in the longest common subsequence. Of very long texts, which occur at all. */
function sharedIn(ours, theirs) {
  if (ours.length * theirs.length > MOST_ALIGNED) {
    const known = new Set(theirs);
    return ours.map((word) => known.has(word));
  }
  const longest = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = ours.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      longest[i][j] =
        ours[i] === theirs[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  let j = 0;
  return ours.map((word, i) => {
    while (j < theirs.length && word !== theirs[j] && longest[i][j + 1] > longest[i + 1][j]) j++;
    return word === theirs[j] && ++j > 0;
  });
}

function textsOf({ heading, fields }) {
  return [heading, ...fields.map(([, text]) => text)];
}

function marked(text, hits, differences = []) {
  const ranges = [...hits, ...differences].flat().filter((at) => at < text.length);
  const cuts = [...new Set([0, ...ranges, text.length])].sort((one, other) => one - other);
  const covers = (some, at) => some.some(([start, end]) => start <= at && at < end);
  return cuts.slice(1).map((end, number) => {
    const [start, piece] = [cuts[number], text.slice(cuts[number], end)];
    if (covers(hits, start)) return element("mark", {}, piece);
    return covers(differences, start) ? element("span", { className: "differs" }, piece) : piece;
  });
}

/** Where to cut each text, so that together they fit a card. */
function cutsOf(texts) {
  let [letters, lines] = [SHOWN_LETTERS, SHOWN_LINES];
  return texts.map((text) => {
    const shown = text.slice(0, Math.max(letters, 0)).split("\n", Math.max(lines, 0));
    const length = shown.join("\n").replace(/[\ud800-\udbff]$/, "").length;
    [letters, lines] = [length < text.length ? 0 : letters - length, lines - shown.length];
    return length;
  });
}

/** An item's heading and body. A long one is cut, and says so, unless the search found something in the rest. */
function bodyOf(item, { words = [], comparedWith, isWhole, onShowAll, headingTag = "h3" }) {
  const texts = textsOf(item);
  const hits = texts.map((text) => hitsIn(text, words));
  const differences = comparedWith && textOf(comparedWith) ? differencesOf(item, comparedWith) : [];
  const cuts = cutsOf(texts);
  const hidden = texts.reduce((sum, text, part) => sum + text.length - cuts[part], 0);
  const isCut = hidden > 0 && !isWhole && hits.every((ranges, part) => ranges.every(([, end]) => end <= cuts[part]));
  const [heading, ...fields] = texts.map((text, part) => {
    const shown = isCut ? text.slice(0, cuts[part]) : text;
    return shown && [...marked(shown, hits[part], differences[part]), shown !== text && "…"];
  });
  const label = (at) => fields.length > 1 && element("span", { className: "quiet" }, `${item.fields[at][0]}: `);
  const paragraphs = fields.map((nodes, at) => nodes && element("p", { dir: "auto" }, label(at), ...nodes));
  return [
    heading && element(headingTag, { dir: "auto", className: "title" }, ...heading),
    element("div", { className: "text" }, ...paragraphs),
    isCut &&
      element("button", { className: "rest", onclick: onShowAll }, `Show the rest (${counted(hidden, "character")})`),
  ];
}
