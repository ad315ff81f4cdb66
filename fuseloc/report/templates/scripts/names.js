// Finds proteins by any of their names, by the rules of names.py, and reads pasted lists, by those of gene_list.py.

const BETWEEN_NAMES = /[\s,;]+/;
const AROUND_NAME = /^(c\()?[-*`•>[{("'‘“]*|[\]})*`"'’”.:]*$/g;
const COLUMN_TITLE = /^(gene|protein|entry|orf|locus|uniprot)?s?\W?(id|name|symbol|accession)?s?$/i;

function displayName({ id, gene }) {
  return gene && gene !== id ? `${gene} (${id})` : id;
}

// Gives a function from a name to the proteins that it fits. Its index is built on first use.
function nameFinder(proteins) {
  const kinds = [(p) => [p.id], (p) => [p.gene], (p) => p.id.split("|"), (p) => p.aliases].map((namesOf) => ({
    namesOf,
    index: once(() => {
      const index = new Map();
      for (const protein of proteins) {
        for (const name of new Set(namesOf(protein).map((name) => name.toLowerCase()))) {
          if (index.has(name)) index.get(name).push(protein);
          else if (name) index.set(name, [protein]);
        }
      }
      return index;
    }),
  }));
  return (typed) => {
    const name = typed.trim();
    const shorter = /^([A-Z][a-z]{2}\d+)p$/.exec(name) ?? /^(?:sp|tr)\|([^|]+)\|/.exec(name);
    for (const spelling of [name, shorter?.[1] ?? name]) {
      for (const { namesOf, index } of kinds) {
        const found = index().get(spelling.toLowerCase());
        const sameCase = found?.filter((protein) => namesOf(protein).includes(spelling));
        if (found) return sameCase.length ? sameCase : found;
      }
    }
    return [];
  };
}

function wordsIn(data, text) {
  const isName = (word) => data.find(word).length > 0;
  const words = isName(text) ? [text.trim()] : text.split(BETWEEN_NAMES);
  return words.map((word) => (isName(word) ? word : word.replace(AROUND_NAME, ""))).filter(Boolean);
}

// The names in pasted text. Of a spreadsheet's table, they are those of the column with the most names.
function pastedNames(data, text) {
  const isName = (word = "") => data.find(word).length > 0;
  let lines = text.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith("#"));
  if (lines.some((line) => line.startsWith(">"))) lines = lines.filter((line) => line.startsWith(">")).map((line) => line.split(/\s/)[0]);
  const separator = lines.some((line) => line.includes("\t")) ? "\t" : BETWEEN_NAMES;
  let rows = lines.map((line) => line.split(separator).map((cell) => wordsIn(data, cell)));
  const isText = (word) => !Number.isFinite(Number(word));
  if (rows.some((row) => row.length > 1) && rows.flat(2).some((word) => isText(word) && isName(word))) {
    rows = rows.map((row) => row.map((words) => words.filter(isText)));
  }
  const [top = []] = rows;
  const hasTitle = top.some((words) => words.length && COLUMN_TITLE.test(words.join("")) && !isName(words[0]));
  const hasHeader = hasTitle || (top.length > 1 && !top.some(([word]) => isName(word)));
  if (hasHeader && rows.length > 1) rows.shift();

  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (rows.length < 2 || width < 2) return { names: rows.flat(2) };
  const fits = Array.from({ length: width }, (_, column) => rows.map((row) => data.find(row[column]?.[0] ?? "")[0]));
  const counts = fits.map((found) => found.filter(Boolean).length);
  const best = counts.indexOf(Math.max(...counts));
  const others = fits.map((found) => found.filter((protein, row) => protein && protein !== fits[best][row]).length);
  if (hasHeader && others.some((count) => count && 2 * count >= counts[best])) return { names: [], ambiguous: true };
  const otherCells = rows.flatMap((row) => row.filter((words, column) => column !== best && words.length)).length;
  if (2 * others.reduce((sum, count) => sum + count) >= otherCells) return { names: rows.flat(2) };
  return { names: rows.flatMap((row) => row[best] ?? []), column: best + 1 };
}

