// `fuseloc enrich` for a pasted list, as in enrichment.py: #enrich=GENES&background=GENES&blind=1.

const ROOT_TERM = "GO:0005575";
const MOST_MEMBERS = 30;

// Gives the chance of `observed` or more hits, for `drawn` proteins out of `size`, of which `total` are hits.
function hypergeometricTail(size, drawn) {
  const logFactorials = [0];
  for (let n = 1; n <= size; n++) logFactorials.push(logFactorials[n - 1] + Math.log(n));
  const logChoose = (n, k) => logFactorials[n] - logFactorials[k] - logFactorials[n - k];
  return (observed, total) => {
    if (observed <= Math.max(0, drawn + total - size)) return 1;
    let sum = 0;
    for (let hits = observed; hits <= Math.min(total, drawn); hits++) {
      sum += Math.exp(logChoose(total, hits) + logChoose(size - total, drawn - hits) - logChoose(size, drawn));
    }
    return Math.min(1, sum);
  };
}

// The rows by p-value, with Benjamini and Hochberg's q.
function withQValues(rows) {
  rows.sort((a, b) => a.p - b.p || (a.target < b.target ? -1 : 1));
  for (let rank = rows.length, least = 1; rank > 0; rank--) {
    rows[rank - 1].q = least = Math.min(least, (rows[rank - 1].p * rows.length) / rank);
  }
  return rows;
}

function enrichment(data, listed, everyone, blind) {
  const tallies = new Map();
  for (const target of everyone.flatMap((protein) => callsOf(protein, blind))) {
    if (!tallies.has(target)) tallies.set(target, { target, total: 0, members: [] });
    tallies.get(target).total++;
  }
  for (const protein of listed) for (const target of callsOf(protein, blind)) tallies.get(target).members.push(protein);
  const tail = hypergeometricTail(everyone.length, listed.length);
  const rows = [...tallies.values()].map(({ target, total, members }) => ({
    target,
    members,
    expected: (total * listed.length) / everyone.length,
    p: tail(members.length, total),
  }));
  return {
    locations: withQValues(rows.filter(({ target }) => data.locations.includes(target))),
    terms: withQValues(rows.filter(({ target }) => data.terms.has(target) && target !== ROOT_TERM)),
  };
}

// The enriched terms that have a smaller p-value than each of their children.
function specificTerms(data, terms) {
  const least = new Map();
  for (const { target, p } of terms) for (const parent of data.terms.get(target).parents) if (!least.has(parent)) least.set(parent, p);
  return terms.filter(({ target, p, q }) => q <= data.enrichment.significant && !(least.get(target) <= p));
}

// The proteins of a pasted list that have a prediction, and remarks on the rest.
function countedProteins(data, kind, text) {
  const { names, column, ambiguous } = pastedNames(data, text);
  const fits = [...new Set(names)].map((name) => ({ name, found: data.find(name) }));
  const proteins = [...new Set(fits.filter(({ found }) => found.length === 1).map(({ found }) => found[0]))];
  const lists = [
    ["not found", fits.filter(({ found }) => !found.length).map(({ name }) => name)],
    ["left out, as each fits several proteins", fits.filter(({ found }) => found.length > 1).map(({ name }) => name)],
    ["left out, with no prediction", proteins.filter((protein) => !protein.location).map(({ id }) => id)],
  ];
  const counted = proteins.filter((protein) => protein.location);
  const remarks = [
    ambiguous ? "several columns name different proteins; paste one of them" : !counted.length && "it names none of this report's proteins",
    column && `read from column ${column}`,
    ...lists.map(([what, list]) => list.length && `${thousands(list.length)} ${what}: ${some(list, 200)}`),
  ];
  return [counted, remarks.filter(Boolean).map((remark) => `${kind}: ${remark}`)];
}

function pValue(value) {
  return value < 1e-300 ? "<1e-300" : value < 0.001 ? value.toExponential(1) : value.toFixed(3);
}

// As `_figure` in saving.py.
function enrichmentSvg(data, title, rows, listed) {
  const parts = data.enrichment;
  const bar = ({ target, members, expected, q }, place) =>
    filled(parts.bar, {
      y: 98 + 38 * place,
      name: svgText(targetName(data, target)),
      observed: Math.floor((1000 * members.length) / listed),
      expected: Math.floor((1000 * expected) / listed),
      count: members.length,
      q: svgText(pValue(q)),
      fill: q <= parts.significant ? parts.enriched : parts.not_enriched,
    });
  const width = Math.max(420, ...rows.map(({ target }) => 8 * targetName(data, target).length + 20));
  return filled(parts.frame, { title, listed, significant: parts.significant, bars: rows.map(bar).join(""), width, height: 38 * rows.length + 90 });
}

function chartCard(data, title, rows, listed) {
  const [svg, holder, save] = [enrichmentSvg(data, title, rows, listed), element("div", { class: "scroll drawing" }), element("button", {}, "Save SVG")];
  showSvg(holder, svg, 0.75);
  save.onclick = () => downloadSvg(title.toLowerCase(), svg);
  return element("section", { class: "card" }, element("h2", {}, element("span"), save), holder);
}

function enrichmentTable(data, title, rows) {
  const row = ({ target, members, expected, p, q }) => {
    const more = members.length > MOST_MEMBERS ? ` and ${thousands(members.length - MOST_MEMBERS)} more` : "";
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, targetName(data, target)),
      [thousands(members.length), expected.toFixed(2), pValue(p), pValue(q)].map((text) => numberCell(text)),
      element("td", { class: "members" }, separated(members.slice(0, MOST_MEMBERS).map(proteinLink), ", "), more),
    );
  };
  if (!rows.length) return [element("caption", {}, "None.")];
  const numbers = ["Observed", "Expected", "p", "q"].map((number) => ({ number }));
  return [headings(title, ...numbers, "Proteins"), element("tbody", {}, rows.map(row))];
}

function showEnriched(data, listed, everyone, blind) {
  const { locations, terms } = enrichment(data, listed, everyone, blind);
  const [specific, { significant, most }] = [specificTerms(data, terms), data.enrichment];
  const enriched = locations
    .filter(({ q }) => q <= significant)
    .map(({ target, members, expected, q }) => [element("b", {}, target), ` (${thousands(members.length)} against ${expected.toFixed(2)} expected, q = ${pValue(q)})`]);
  byId("conclusion").replaceChildren(
    `Against ${thousands(everyone.length)} proteins${blind ? ", by the blind calls" : ""}, the list of ${thousands(listed.length)} is enriched in `,
    ...(enriched.length ? separated(enriched, "; ") : [`no location at q ≤ ${significant}`]),
    ".",
  );
  const charted = [["Locations", locations], ["Enriched GO terms", specific.slice(0, most)]].filter(([, rows]) => rows.length);
  byId("charts").replaceChildren(...charted.map(([title, rows]) => chartCard(data, title, rows, listed.length)));
  byId("enriched-locations").replaceChildren(...enrichmentTable(data, "Location", locations));
  byId("enriched-terms").replaceChildren(...enrichmentTable(data, "Term", specific));

  const header = ["observed", "expected", "p_value", "q_value", "proteins"];
  const cells = ({ members, expected, p, q }) => [members.length, expected, p, q, members.map(({ id }) => id).join(";")];
  byId("export-locations").onclick = () => downloadCsv("locations", [["location", ...header], ...locations.map((row) => [row.target, ...cells(row)])]);
  byId("export-terms").onclick = () =>
    downloadCsv("go_terms", [["go_id", "name", ...header], ...terms.map((row) => [row.target, targetName(data, row.target), ...cells(row)])]);
}

function showList(data, asked) {
  const [genes, background, blind] = [asked.get("enrich") ?? "", asked.get("background") ?? "", asked.has("blind")];
  [byId("genes").value, byId("background").value, byId("blind").checked] = [genes, background, blind];
  byId("to-enrich").href = address({ enrich: genes, background, blind: Number(blind) });
  byId("test").onclick = () => {
    location.hash = address({ enrich: byId("genes").value, background: byId("background").value.trim(), blind: Number(byId("blind").checked) });
  };
  const [listed, remarks] = genes.trim() ? countedProteins(data, "The list", genes) : [[], []];
  const [given, more] = background ? countedProteins(data, "The background", background) : [data.proteins.filter((p) => p.location), []];
  const everyone = [...new Set([...given, ...listed])];
  const added = given.length ? everyone.slice(given.length).map(({ id }) => id) : [];
  remarks.push(...more, ...(added.length ? [`The background: ${thousands(added.length)} added from the list: ${some(added, 5)}`] : []));
  byId("remarks").replaceChildren(...remarks.map((remark) => element("p", {}, remark)));
  byId("remarks").hidden = !remarks.length;
  byId("enriched").hidden = !listed.length || !given.length;
  if (!byId("enriched").hidden) showEnriched(data, listed, everyone, blind);
}

