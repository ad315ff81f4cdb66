// The table of proteins: search, filters, sorting, pages and export.

const PAGE_ROWS = 50;

function readyLists(data) {
  const confident = (protein) => protein.top >= data.confident;
  return {
    all: () => true,
    new: (protein) => confident(protein) && !protein.known.length,
    disagree: (protein) => confident(protein) && protein.known.length > 0 && !protein.known.includes(protein.location),
  };
}

function tableColumns(data) {
  const text = (name, value, style = "") => ({ name, value, cell: (p) => element("td", { class: style }, value(p)) });
  const heat = (column) => ({
    name: data.locations[column],
    upright: true,
    numeric: true,
    value: (protein) => protein.probabilities[column] ?? -1,
    cell(protein) {
      const { fill, ink } = shade(data, protein.probabilities[column]);
      const called = protein.called.includes(this.name) ? " called" : "";
      const style = `background:${fill};color:${ink}`;
      return element("td", { class: `heat${called}`, style }, twoPlaces(protein.probabilities[column]));
    },
  });
  return [
    { name: "Protein", value: (p) => p.id, cell: (p) => element("th", { scope: "row" }, proteinLink(p.id)) },
    text("Likeliest", (p) => p.location || `(${p.note})`),
    {
      name: "Probability",
      numeric: true,
      value: (p) => p.top ?? -1,
      cell: (p) => element("td", { class: "number" }, twoPlaces(p.top)),
    },
    ...(data.proteins.some((p) => p.known.length) ? [text("Known", (p) => p.known.join(", "), "long")] : []),
    ...data.columns.map(heat),
  ];
}

function placeOptions(data) {
  const terms = [...new Set(data.terms.node.filter((_, row) => data.terms.called[row]))];
  terms.sort((a, b) => data.go[a][1].localeCompare(data.go[b][1], "en"));
  const options = (items, kind, label) => items.map((item) => element("option", { value: `${kind} ${item}` }, label(item)));
  return [
    element("optgroup", { label: "Locations" }, options(data.columns, "location", (column) => data.locations[column])),
    element("optgroup", { label: "GO terms" }, options(terms, "term", (node) => data.go[node][1])),
  ];
}

function calledIn(data, choice) {
  const [kind, number] = [choice.split(" ")[0], Number(choice.split(" ")[1])];
  const { starts, node, called } = data.terms;
  if (kind === "location") return (protein) => protein.called.includes(data.locations[number]);
  if (kind !== "term") return () => true;
  return (protein) => {
    for (let row = starts[protein.row]; row < starts[protein.row + 1]; row++) if (node[row] === number) return called[row];
    return false;
  };
}

// A phrase is looked for in ids and locations. Failing that, its words are taken as a list of ids.
function search(proteins, typed) {
  const phrase = typed.trim().toLowerCase();
  const found = proteins.filter((protein) => protein.text.includes(phrase));
  if (found.length) return found;
  const words = new Set(phrase.split(/[\s,;]+/));
  return proteins.filter((protein) => protein.names.some((name) => words.has(name)));
}

function csv(data, proteins) {
  const text = (cell) => `"${(/^[=+\-@\t\r]/.test(cell) ? "'" : "") + cell.replaceAll('"', '""')}"`;
  const header = ["id", "location", "locations", ...data.locations, "known", "note"].map(text);
  const rows = proteins.map((p) => [
    ...[p.id, p.location, p.called.join(";")].map(text),
    ...p.probabilities,
    ...[p.known.join(";"), p.note].map(text),
  ]);
  return "\ufeff" + [header, ...rows].map((row) => row.join(",") + "\r\n").join("");
}

function setUpTable(data) {
  const [columns, lists, collator] = [tableColumns(data), readyLists(data), new Intl.Collator("en", { numeric: true })];
  let [sorted, shown, first] = [data.proteins, [], 0];
  for (const protein of data.proteins) {
    protein.text = [protein.id, ...protein.called, ...protein.known].join("\n").toLowerCase();
    protein.names = [protein.id.toLowerCase(), ...protein.id.toLowerCase().split("|")];
  }

  function showPage(start) {
    first = start;
    byId("rows").scrollTop = 0;
    const page = shown.slice(first, first + PAGE_ROWS);
    byId("table").tBodies[0].replaceChildren(...page.map((p) => element("tr", {}, columns.map((column) => column.cell(p)))));
    const range = `${thousands(first + 1)}–${thousands(first + page.length)} of ${thousands(shown.length)}`;
    byId("count").textContent = shown.length ? range : "No protein matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= shown.length;
  }

  function filter() {
    shown = search(sorted, byId("search").value).filter(lists[byId("list").value]).filter(calledIn(data, byId("place").value));
    showPage(0);
  }

  function sortBy(column, heading) {
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : column.numeric;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const values = data.proteins.map(column.value);
    const compare = column.numeric ? (a, b) => a - b : collator.compare;
    sorted = [...data.proteins].sort((a, b) => (descending ? -1 : 1) * compare(values[a.row], values[b.row]));
    filter();
  }

  const headings = columns.map((column) => {
    const button = element("button", {}, column.name.replaceAll("/", "/\u200b"));
    const heading = element("th", { scope: "col", class: column.upright ? "upright" : column.numeric ? "number" : "" }, button);
    button.onclick = () => sortBy(column, heading);
    return heading;
  });
  byId("table").tHead.append(element("tr", {}, headings));
  byId("place").append(...placeOptions(data));
  for (const control of ["search", "list", "place"]) byId(control).oninput = filter;
  byId("previous").onclick = () => showPage(first - PAGE_ROWS);
  byId("next").onclick = () => showPage(first + PAGE_ROWS);
  byId("export").onclick = () => download("proteins.csv", "text/csv", csv(data, shown));
  for (const name of ["new", "disagree"]) byId(`count-${name}`).textContent = thousands(data.proteins.filter(lists[name]).length);
  byId("count-disagree").parentNode.hidden = !data.proteins.some((protein) => protein.known.length);
  filter();

  return function showList(name) {
    if (!Object.hasOwn(lists, name)) return;
    [byId("search").value, byId("place").value, byId("list").value] = ["", "", name];
    filter();
  };
}

