// What the table's search box and its ready-made lists choose.

function readyLists(data) {
  const confident = (protein, probability) => probability >= data.confident && !protein.note;
  const disagrees = (p) => p.known.length && ![p.blind_location, ...callsOf(p, true)].some((call) => p.known.includes(call));
  const lists = [
    ["all", "All proteins", () => true],
    [
      "new",
      "Confident, nothing known",
      (p) => confident(p, p.top) && !p.known.length && p.basis !== "known",
      `The likeliest location has ${data.confident} or more, nothing is known of the protein, and it has no note.`,
    ],
    [
      "disagree",
      "Confident disagreements",
      (p) => confident(p, p.blind_probability) && disagrees(p),
      `With its own and its family's annotations hidden, the protein gets ${data.confident} or more elsewhere, and no known location is called. The shaded columns use all the evidence.`,
    ],
    ...Object.entries(data.bases).map(([basis, why]) => [basis, `Basis: ${basis}`, (p) => p.basis === basis, `For each, ${why}.`]),
    ...Object.entries(data.membranes).map(([kind, label]) => [kind, label, (p) => p.membrane === kind]),
    ["notes", "With a note", (p) => p.note],
  ];
  return new Map(lists.map(([key, label, has, hint = ""]) => [key, { label, has, hint }]));
}

const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

// The target that each word or name of a location means. A run's own locations come first.
function locationWords(data) {
  return new Map([
    ...[...data.terms].flatMap(([id, { name }]) => [[plain(name), id], [plain(id), id]]),
    ...Object.entries(data.words),
    ...data.locations.map((name) => [plain(name), name]),
  ]);
}

// Gives a function from what was typed to its proteins, the location that it names if any, and a hint to show.
function searcher(data) {
  const targets = once(() => locationWords(data));
  const texts = once(() => data.proteins.map((p) => [p.id, p.gene, ...p.aliases, p.description].join("\n").toLowerCase()));
  const containing = (parts) => data.proteins.filter((_, row) => parts.every((part) => texts()[row].includes(part)));

  return (typed) => {
    const phrase = typed.trim().replace(/^"([^"]*)"?$/, "$1");
    if (!phrase) return { proteins: data.proteins };
    const [named, target] = [data.find(phrase), phrase === typed.trim() && targets().get(plain(phrase))];
    if (target) {
      const asText = element("a", { href: address({ proteins: "", search: `"${phrase}"` }) }, "Search names and descriptions instead");
      const namesakes = named.length ? [" It is also a name of ", separated(named.slice(0, 5).map(proteinLink), ", "), "."] : [];
      return { proteins: data.proteins, target, hint: [`Called in ${targetName(data, target)}. `, asText, ".", namesakes] };
    }
    const found = [...new Set([...named, ...containing([phrase.toLowerCase()])])];
    const words = wordsIn(data, phrase);
    if (found.length || words.length < 2) return { proteins: found };

    const missing = words.filter((word) => !data.find(word).length);
    const described = missing.length ? containing(words.map((word) => word.toLowerCase())) : [];
    if (described.length || missing.length === words.length) return { proteins: described };
    const test = element("a", { href: address({ enrich: words.join(",") }) }, "Where does this list live?");
    return { proteins: [...new Set(words.flatMap(data.find))], hint: [missing.length ? `Not found: ${some(missing)}. ` : "", test] };
  };
}

