// The table of proteins. The address holds all of its settings: #proteins=LIST&search=…&in=…&sort=…&page=…

const PAGE_ROWS = 50;
const MOST_PRINTED = 1000;

const line = (text, style) => (text ? element("span", { class: `line ${style}`, title: text }, text) : []);

function proteinCell(protein) {
  const id = protein.gene && protein.gene !== protein.id ? element("span", { class: "aside" }, ` ${accessionIn(protein.id) ?? protein.id}`) : [];
  return element("th", { scope: "row" }, proteinLink(protein), id, line(protein.description, "aside"), line(protein.note, "note"));
}

function heatColumn(data, location) {
  const value = (protein) => probabilityOf(data, protein, location);
  const cell = (protein) => {
    const [share, called] = [percentOf(value(protein)), protein.called.includes(location)];
    const style = `heat ${called ? "called" : ""} ${share >= 70 ? "strong" : share < 5 ? "faint" : ""}`;
    return element("td", { class: style, style: `--share:${share}%` }, twoPlaces(value(protein)));
  };
  return { key: location, title: location, style: "upright", numeric: true, value, cell };
}

// The column "probability" is of the target that was filtered by, or else of the call that is shown beside it.
function tableColumns(data, list, target) {
  const text = (key, title, value, style) => ({ key, title, value, style, cell: (p) => element("td", { class: style }, value(p)) });
  const blind = list === "disagree";
  const probability = target ? (p) => probabilityOf(data, p, target) : (p) => (blind ? p.blind_probability : p.top);
  const likeliest = (p) => [breakable(p.location) || "No call", line(belowThreshold(data, p, p.location) && "below its threshold", "note")];
  return [
    { key: "protein", title: "Protein", style: "", value: (p) => p.gene || p.id, cell: proteinCell },
    blind
      ? text("blind", "Blind call", (p) => breakable(p.blind_location), "long")
      : { ...text("likeliest", "Likeliest", likeliest, "long"), value: (p) => p.location },
    {
      key: "probability",
      title: target ? `Probability of ${targetName(data, target)}` : "Probability",
      style: "number",
      numeric: true,
      value: probability,
      cell: (p) => numberCell(twoPlaces(probability(p))),
    },
    !blind && data.proteins.some((p) => p.basis) && text("basis", "Basis", (p) => p.basis, "minor"),
    data.proteins.some((p) => p.known.length) && text("known", "Known", (p) => breakable(p.known.join(", ")), blind ? "long" : "long minor"),
    ...data.shown.map((location) => heatColumn(data, location)),
  ].filter(Boolean);
}

// A protein with no value comes last, in either direction.
function sorted(proteins, column, descending) {
  const compare = column.numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const isEmpty = (value) => value === null || value === "";
  const pairs = proteins.map((protein) => [column.value(protein), protein]);
  pairs.sort(([a], [b]) => isEmpty(a) - isEmpty(b) || (descending ? compare(b, a) : compare(a, b)));
  return pairs.map(([, protein]) => protein);
}

function exportRows(data, proteins, target) {
  const later = ["note", "gene", "description", "basis", "blind_location", "blind_probability", "membrane"];
  const header = ["id", "location", "locations", ...data.locations, "known", ...later];
  const row = (p) => [p.id, p.location, p.locations, ...p.probabilities, p.known.join(";"), ...later.map((name) => p[name])];
  if (!target) return [header, ...proteins.map(row)];
  return [[...header, `probability of ${targetName(data, target)}`], ...proteins.map((p) => [...row(p), probabilityOf(data, p, target)])];
}

function fillMenus(data, lists) {
  const option = (value, label) => element("option", { value }, label);
  const offered = [...lists].filter(([key, { has }]) => ["new", "disagree"].includes(key) || data.proteins.some(has));
  byId("list").append(...offered.map(([key, { label }]) => option(key, label)));
  const terms = data.calledTerms.map((id) => [id, data.terms.get(id)]);
  terms.sort(([, a], [, b]) => a.name.localeCompare(b.name, "en"));
  byId("place").append(
    element("optgroup", { label: "Locations" }, data.shown.map((name) => option(name, name))),
    element("optgroup", { label: "GO terms" }, terms.map(([id, { name }]) => option(id, name))),
  );
  for (const key of ["new", "disagree"]) byId(`count-${key}`).textContent = thousands(data.proteins.filter(lists.get(key).has).length);
  byId("count-disagree").parentNode.hidden = !data.proteins.some((protein) => protein.known.length);
}

// Gives the function that shows the table for an address's settings.
function setUpTable(data) {
  const [lists, search] = [readyLists(data), searcher(data)];
  let settings, columns, target, matching;
  fillMenus(data, lists);

  function choose() {
    const [found, list] = [search(settings.search), lists.get(settings.proteins || "all")];
    const targets = [found.target, settings.in].filter(Boolean);
    const isIn = (protein, one) => (data.terms.has(one) ? probabilityOf(data, protein, one) !== null : protein.called.includes(one));
    matching = found.proteins.filter((protein) => list.has(protein) && targets.every((one) => isIn(protein, one)));
    [target] = targets;
    columns = tableColumns(data, settings.proteins, target);
    const order = settings.sort || (target || settings.proteins === "disagree" ? "-probability" : "");
    const column = columns.find(({ key }) => order === key || order === `-${key}`);
    if (column) matching = sorted(matching, column, order !== column.key);
    byId("hint").replaceChildren(...[list.hint && `${list.hint} `, found.hint ?? []].flat(Infinity).filter(Boolean));
    byId("table").tHead.replaceChildren(element("tr", {}, columns.map((one) => heading(one, one === column && order))));
    byId("table").classList.toggle("crowded", data.shown.length > 12);
  }

  function heading(column, order) {
    const button = element("button", {}, breakable(column.title));
    const cell = element("th", { scope: "col", class: column.style }, button);
    if (order) cell.setAttribute("aria-sort", order === column.key ? "ascending" : "descending");
    button.onclick = () => {
      const place = columns.indexOf(column);
      change({ sort: (order ? order === column.key : column.numeric) ? `-${column.key}` : column.key });
      byId("table").tHead.querySelectorAll("button")[place].focus();
    };
    return cell;
  }

  function showRows(first, count) {
    const rows = matching.slice(first, first + count);
    byId("table").tBodies[0].replaceChildren(...rows.map((p) => element("tr", {}, columns.map((column) => column.cell(p)))));
    const range = `${thousands(first + 1)}–${thousands(first + rows.length)} of ${thousands(matching.length)}`;
    byId("count").textContent = rows.length ? range : "No protein matches";
  }

  function showPage(wanted) {
    const last = Math.max(1, Math.ceil(matching.length / PAGE_ROWS));
    const page = Math.min(Math.max(1, wanted), last);
    settings.page = page > 1 ? page : "";
    showRows((page - 1) * PAGE_ROWS, PAGE_ROWS);
    byId("rows").scrollTop = 0;
    for (const [id, to] of [["previous", page - 1], ["next", page + 1]]) {
      byId(id).disabled = to < 1 || to > last;
      byId(id).onclick = () => turnTo(to);
    }
    byId("to-proteins").href = address(settings);
  }

  function turnTo(page) {
    showPage(page);
    history.replaceState(null, "", address(settings));
  }

  function change(changed) {
    Object.assign(settings, changed);
    choose();
    turnTo(1);
  }

  byId("search").oninput = ({ target: { value } }) => change({ search: value });
  byId("list").oninput = ({ target: { value } }) => change({ proteins: value === "all" ? "" : value });
  byId("place").oninput = ({ target: { value } }) => change({ in: value });
  byId("export").onclick = () => downloadCsv("proteins", exportRows(data, matching, target));
  addEventListener("beforeprint", () => matching?.length <= MOST_PRINTED && showRows(0, MOST_PRINTED));
  addEventListener("afterprint", () => matching && showPage(settings.page || 1));

  return (asked) => {
    const given = (name) => asked.get(name) ?? "";
    [byId("search").value, byId("list").value, byId("place").value] = [given("search"), given("proteins"), given("in")];
    for (const menu of [byId("list"), byId("place")]) menu.selectedIndex = Math.max(0, menu.selectedIndex);
    const list = byId("list").selectedIndex ? byId("list").value : "";
    settings = { proteins: list, search: given("search"), in: byId("place").value, sort: given("sort"), page: "" };
    choose();
    showPage(Math.floor(given("page")) || 1);
  };
}

