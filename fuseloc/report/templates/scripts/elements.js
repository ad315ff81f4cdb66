// Small parts of the page. Users' text only ever goes into text nodes and attributes.

const byId = (id) => document.getElementById(id);
const thousands = (count) => count.toLocaleString("en");
const percentOf = (share) => Math.floor(100 * share + 0.5);
const twoPlaces = (value) => (value === null ? "" : (percentOf(value) / 100).toFixed(2));

const breakable = (name) => name.replaceAll("/", "/\u200b"); // "Lysosome/Vacuole" may take two lines

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat(Infinity));
  return made;
}

function separated(items, separator) {
  return items.flatMap((item, place) => (place ? [separator, item] : [item])).flat();
}

function once(make) {
  let made;
  return () => (made ??= make());
}

function some(names, most = 20) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${thousands(names.length - most)} more` : "");
}

// The first setting names the view. Later ones are left out if they are empty.
function address(settings) {
  const pairs = Object.entries(settings).filter(([, value], place) => value || !place);
  return "#" + pairs.map(([name, value]) => (value ? `${name}=${encodeURIComponent(value)}` : name)).join("&");
}

function proteinLink(protein) {
  return element("a", { href: address({ protein: protein.id }), title: protein.id }, protein.gene || protein.id);
}

function headings(...titles) {
  const heading = (title) => element("th", { scope: "col", class: title.number ? "number" : "" }, title.number ?? title);
  return element("thead", {}, element("tr", {}, titles.map(heading)));
}

function numberCell(text) {
  return element("td", { class: "number" }, text);
}

const UNIPROT = /^(?:(?:sp|tr)\|)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?(?:\||$)/;
const SGD = /^(Y[A-P][LR]\d{3}[WC](?:-[A-Z])?|Q0\d{3}|S\d{9})$/;

function outsideLink(href, text) {
  return element("a", { href, target: "_blank", rel: "noreferrer" }, text);
}

function accessionIn(id) {
  return UNIPROT.exec(id)?.[1];
}

function uniprotLink(accession, text) {
  return outsideLink(`https://www.uniprot.org/uniprotkb/${accession}/entry`, text);
}

// An alias is trusted to be the protein's accession only if no other could be.
function databaseLinks({ id, aliases }) {
  const others = new Set(aliases.map(accessionIn).filter(Boolean));
  const [accession, locus] = [accessionIn(id) ?? (others.size === 1 && [...others][0]), SGD.exec(id)?.[1]];
  return [
    locus && outsideLink(`https://www.yeastgenome.org/locus/${locus}`, "SGD"),
    accession && uniprotLink(accession, "UniProt"),
    accession && outsideLink(`https://www.ebi.ac.uk/QuickGO/annotations?geneProductId=${accession}`, "QuickGO"),
  ].filter(Boolean);
}

function termLink(goId, text) {
  return outsideLink(`https://www.ebi.ac.uk/QuickGO/term/${encodeURIComponent(goId)}`, text);
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function downloadSvg(name, svg) {
  download(`${name.replace(/[^\w.-]+/g, "_")}.svg`, "image/svg+xml", svg);
}

// Text that a spreadsheet would run as a formula gets a leading quote, as in the tables that fuseloc writes.
function downloadCsv(name, rows) {
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^(?=[=+\-@\t\r])/, "'").replaceAll('"', '""')}"` : value);
  download(`${name}.csv`, "text/csv", "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\r\n").join(""));
}

