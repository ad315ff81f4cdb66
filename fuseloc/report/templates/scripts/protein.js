// The view of one protein: #protein=NAME.

const FULL_COLOUR_SHIFT = 3;

const definitions = (pairs) => pairs.filter(Boolean).flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]);

function likeliestFirst(data, protein, locations) {
  return [...locations].sort((a, b) => probabilityOf(data, protein, b) - probabilityOf(data, protein, a));
}

function callSentences(data, protein) {
  if (!protein.location) return [element("p", {}, "No call.")];
  const called = likeliestFirst(data, protein, protein.called);
  const firm = called.filter((location) => !belowThreshold(data, protein, location));
  const probability = (location) => twoPlaces(probabilityOf(data, protein, location));
  const weak = (location) => {
    const why = protein.known.includes(location) && !data.blind ? "it is known" : "it is the likeliest";
    const threshold = twoPlaces(thresholdOf(data, location));
    return `${location} (${probability(location)}) is below its threshold of ${threshold}, and is called only because ${why}.`;
  };
  const sentences = [
    firm.length && ["Called in ", separated(firm.map((name) => [element("b", {}, name), ` (${probability(name)})`]), ", "), "."],
    !called.length && `No location reaches its threshold. The likeliest is ${protein.location} (${probability(protein.location)}).`,
    ...called.filter((location) => !firm.includes(location)).map(weak),
  ];
  return sentences.filter(Boolean).map((sentence) => element("p", {}, sentence));
}

function facts(data, protein) {
  const aside = (text) => element("span", { class: "aside" }, text);
  const blind = `${protein.blind_location} (${twoPlaces(protein.blind_probability)})`;
  const pairs = [
    protein.note && ["Note", element("span", { class: "note" }, protein.note)],
    protein.known.length && ["Known", protein.known.join(", ")],
    protein.basis && ["Basis", [protein.basis, aside(`: ${data.bases[protein.basis]}`)]],
    protein.blind_location && !data.blind && ["Blind call", [blind, aside(", without its own or its family's annotations")]],
    protein.membrane && ["Membrane", data.membranes[protein.membrane]],
  ];
  return [...callSentences(data, protein), element("dl", {}, definitions(pairs))];
}

function locationRow(data, protein, location) {
  const [probability, threshold] = [probabilityOf(data, protein, location), thresholdOf(data, location)];
  const [called, weak] = [protein.called.includes(location), belowThreshold(data, protein, location)];
  const marks = [called && (weak ? "called, below threshold" : "called"), protein.known.includes(location) && "known"];
  return element(
    "tr",
    { class: called && !weak ? "called" : "" },
    element("th", { scope: "row" }, breakable(location)),
    element("td", {}, element("div", { class: "gauge", style: `--share:${100 * probability}%;--threshold:${100 * threshold}%` })),
    numberCell(twoPlaces(probability)),
    numberCell(twoPlaces(threshold)),
    element("td", {}, marks.filter(Boolean).join(", ")),
  );
}

function termsOf(protein) {
  return new Map([
    ...protein.rows("calledTerms").map(({ go_id, probability }) => [go_id, { probability, called: true }]),
    ...protein.rows("otherTerms").map(({ go_id, percent }) => [go_id, { probability: percent / 100, called: false }]),
  ]);
}

function shiftCell(shift) {
  if (shift === null) return element("td", { class: "heat", title: "No call" }, "–");
  const size = Math.abs(shift).toFixed(1);
  const style = `--strength:${Math.min(1, Math.abs(shift) / FULL_COLOUR_SHIFT)}`;
  const sign = size === "0.0" ? "" : shift > 0 ? "+" : "−";
  return element("td", { class: `heat ${shift > 0 ? "towards" : "away"}`, style }, sign + size);
}

function reasonsTable(data, protein) {
  const reasons = protein.rows("reasons").map((row) => ({ ...row, probability: probabilityOf(data, protein, row.target) }));
  if (!reasons.length) return element("p", {}, "This model does not give reasons for its calls.");
  reasons.sort((a, b) => b.probability - a.probability);
  const row = ({ target, probability, shifts }) => {
    const label = data.terms.has(target) ? termLink(target, targetName(data, target)) : breakable(target);
    const style = protein.called.includes(target) && !belowThreshold(data, protein, target) ? "called" : "";
    return element("tr", {}, element("th", { scope: "row", class: style }, label), numberCell(twoPlaces(probability)), shifts.map(shiftCell));
  };
  const heading = ({ name, description = "" }) => element("th", { scope: "col", class: "upright", title: description }, element("span", {}, name));
  const [terms, locations] = [true, false].map((isTerm) => reasons.filter(({ target }) => data.terms.has(target) === isTerm).map(row));
  const termsHeading = element("tr", { class: "group" }, element("th", { colspan: 2 }, "Most specific GO calls"));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, element("td"), [{ name: "Probability" }, ...data.sources].map(heading))),
    element("tbody", {}, locations, terms.length ? termsHeading : [], terms),
  );
}

// A table for each source. Homologues have a species and an identity, and partners do not.
function supportTables(data, protein) {
  const support = protein.rows("support");
  return [...new Set(support.map(({ source }) => source))].flatMap((source) => {
    const rows = support.filter((row) => row.source === source);
    const [hasSpecies, hasIdentity] = [rows.some((row) => row.species), rows.some((row) => row.identity !== null)];
    const row = ({ other, gene, species, identity, locations, weight }) => {
      const [local, accession] = [data.byId.get(other), accessionIn(other)];
      const name = gene || local?.gene || other;
      return element(
        "tr",
        {},
        element("th", { scope: "row" }, local ? proteinLink({ id: other, gene: name }) : accession ? uniprotLink(accession, name) : name),
        hasSpecies ? element("td", {}, element("i", {}, species)) : [],
        hasIdentity ? numberCell(identity === null ? "" : `${percentOf(identity)}%`) : [],
        element("td", {}, (locations ? listIn(locations) : (local?.known ?? [])).join(", ")),
        numberCell(twoPlaces(weight)),
      );
    };
    const titles = ["Protein", hasSpecies && "Species", hasIdentity && { number: "Identity" }, "Locations", { number: "Weight" }];
    const kind = hasIdentity || ["homology", "library"].includes(source) ? "Homologues" : "Partners";
    const table = element("table", { class: "wide" }, headings(...titles.filter(Boolean)), element("tbody", {}, rows.map(row)));
    return [element("h3", {}, `${kind} `, element("span", { class: "aside" }, `that counted for ${source}`)), element("div", { class: "scroll" }, table)];
  });
}

function signalItems(signals) {
  const span = ({ start, end, probability }, place) => `${start}–${end}${probability === null ? "" : ` (${place ? "" : "probability "}${twoPlaces(probability)})`}`;
  const item = (name) => [signalMark(name), `${name}: residues ${signals.filter(({ signal }) => signal === name).map(span).join(", ")}`];
  const items = [...new Set(signals.map(({ signal }) => signal))].map(item);
  return (items.length ? items : ["No sorting signal or membrane segment was found."]).map((one) => element("li", {}, one));
}

function termTable(data, terms) {
  const row = ([id, { probability, called }]) => {
    const cell = (content) => element("td", {}, content);
    return element("tr", {}, cell(termLink(id, id)), cell(targetName(data, id)), numberCell(twoPlaces(probability)), cell(called ? "yes" : ""));
  };
  const rows = [...terms].sort(([, a], [, b]) => b.probability - a.probability).map(row);
  return [headings("Term", "Name", { number: "Probability" }, "Called"), element("tbody", {}, rows)];
}

function showDetails(data, protein) {
  const [terms, signals] = [termsOf(protein), protein.rows("signals")];
  const [cell, subgraph] = [cellSvg(data, protein), subgraphSvg(data, protein, terms)];
  showSvg(byId("cell"), cell, 0);
  byId("where").tBodies[0].replaceChildren(...likeliestFirst(data, protein, data.shown).map((name) => locationRow(data, protein, name)));
  byId("why").replaceChildren(reasonsTable(data, protein));
  byId("sources").replaceChildren(...definitions(data.sources.map(({ name, description }) => [name, description])));
  byId("support").replaceChildren(...supportTables(data, protein));
  byId("track").hidden = !protein.length;
  byId("track").replaceChildren(...(protein.length ? track(protein.length, signals) : []));
  byId("signals").replaceChildren(...signalItems(signals));
  showSvg(byId("subgraph"), subgraph, 0.85);
  byId("subgraph").scrollLeft = (byId("subgraph").scrollWidth - byId("subgraph").clientWidth) / 2;
  byId("terms").replaceChildren(...termTable(data, terms));
  byId("save-cell").onclick = () => downloadSvg(`${protein.gene || protein.id}-cell`, cell);
  byId("save-subgraph").onclick = () => downloadSvg(`${protein.gene || protein.id}-subgraph`, subgraph);
}

function showProtein(data, name) {
  const found = data.byId.has(name) ? [data.byId.get(name)] : data.find(name);
  const protein = found.length === 1 ? found[0] : null;
  byId("details").hidden = !protein?.location;
  for (const id of ["description", "aliases"]) byId(id).replaceChildren();
  if (!protein) {
    const choices = separated(found.map((one) => proteinLink({ id: one.id, gene: displayName(one) })), ", ");
    const search = element("a", { href: address({ proteins: "", search: name }) }, "Search for it");
    byId("name").textContent = name;
    return byId("facts").replaceChildren(element("p", {}, found.length ? ["This name fits ", choices] : ["This report has no such protein. ", search], "."));
  }
  const { id, gene, description, aliases } = protein;
  const others = aliases.filter((alias) => ![gene, ...id.split("|")].includes(alias));
  byId("name").replaceChildren(...(gene && gene !== id ? [`${gene} `, element("small", {}, id)] : [id]));
  byId("description").append(description);
  byId("aliases").append(...databaseLinks(protein), ...(others.length ? [`Also called ${some(others, 12)}`] : []));
  byId("facts").replaceChildren(...facts(data, protein));
  if (protein.location) showDetails(data, protein);
}

