// Small parts of the page. Users' text only ever goes into text nodes and attributes.

const byId = (id) => document.getElementById(id);
const thousands = (count) => count.toLocaleString("en");
const twoPlaces = (value) => (value === null ? "" : value.toFixed(2));

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat());
  return made;
}

function separated(items, separator) {
  return items.flatMap((item, place) => (place ? [separator, item] : [item])).flat();
}

function shade(data, probability) {
  const [fill, ink] = data.shades[Math.round(100 * probability)];
  return { fill, ink };
}

function proteinLink(id) {
  return element("a", { href: `#protein=${encodeURIComponent(id)}`, title: id }, id);
}

const UNIPROT = /^(?:(?:sp|tr)\|)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?(?:\||$)/;
const SGD = /^(Y[A-P][LR]\d{3}[WC](?:-[A-Z])?|Q0\d{3}|S\d{9})$/;

function outsideLink(href, text) {
  return element("a", { href, target: "_blank", rel: "noreferrer" }, text);
}

function databaseLinks(id) {
  const [accession, locus] = [UNIPROT.exec(id)?.[1], SGD.exec(id)?.[1]];
  if (locus) return [outsideLink(`https://www.yeastgenome.org/locus/${locus}`, "SGD")];
  if (!accession) return [];
  return [
    outsideLink(`https://www.uniprot.org/uniprotkb/${accession}/entry`, "UniProt"),
    outsideLink(`https://www.ebi.ac.uk/QuickGO/annotations?geneProductId=${accession}`, "QuickGO"),
  ];
}

function termLink(goId, text) {
  return outsideLink(`https://www.ebi.ac.uk/QuickGO/term/${encodeURIComponent(goId)}`, text);
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

