"""Small input files in the layouts of the public databases, for five made-up yeast proteins."""

from fuseloc.data.proteins import Protein, Proteins
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.sources import Sources
from tests.support import FIXTURES

DATA = FIXTURES / "awkward"
GENES = range(1, 6)
SGD = Proteins([Protein(f"YA{n}", "MKV" * n, f"GEN{n} SGDID:S{n}, Chr I") for n in GENES])
UNIPROT = Proteins([Protein(f"sp|P{n}|E{n}_YEAST", "MKV" * n, f"A protein GN=GEN{n} PE=1") for n in GENES])
NUCLEUS, MITOCHONDRION, NUCLEOLUS = "GO:0005634", "GO:0005739", "GO:0005730"

_SIDED = ("Entrez Gene", "BioGRID ID", "Systematic Name", "Official Symbol", "Synonyms")
TAB2_HEADER = [
    "#BioGRID Interaction ID",
    *(f"{title} Interactor {side}" for title in _SIDED for side in "AB"),
    *("Experimental System", "Experimental System Type", "Author", "Pubmed ID"),
    *("Organism Interactor A", "Organism Interactor B", "Throughput"),
]
TAB3_HEADER = [title.replace("Organism", "Organism ID") for title in TAB2_HEADER]


def tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def gaf_row(n, term, code="IDA", qualifier="located_in", aspect="C", date="20200101", taxon=559292):
    names = ["SGD", f"S{n}", f"GEN{n}", qualifier, term, "PMID:1", code, "", aspect, "A protein", f"YA{n}|OLD{n}"]
    return [*names, "protein", f"taxon:{taxon}", date, "SGD", "", f"UniProtKB:P{n}"]


def gaf(*rows):
    return "!gaf-version: 2.2\n" + tsv(*rows)


def biogrid_row(a, b, system="Two-hybrid", kind="physical", taxa=(559292, 559292)):
    orf = ["YA" if taxon == 559292 else "ZZ" for taxon in taxa]
    names = [800 + a, 800 + b, f"{taxa[0]}{a}", f"{taxa[1]}{b}", f"{orf[0]}{a}", f"{orf[1]}{b}", f"GEN{a}", f"GEN{b}"]
    return [1, *names, f"OLD{a}", "-", system, kind, "Doe J (2001)", 1, *taxa, "Low Throughput"]


def mitab_row(a, b, kind='psi-mi:"MI:0407"(direct interaction)', taxon=559292):
    ids = [f"entrez gene/locuslink:{800 + n}" for n in (a, b)]
    alternatives = [f"biogrid:{n}|entrez gene/locuslink:GEN{n}|uniprot/swiss-prot:P{n}" for n in (a, b)]
    aliases = [f"entrez gene/locuslink:OLD{n}(gene name synonym)" for n in (a, b)]
    method = 'psi-mi:"MI:0018"(two hybrid)'
    return [*ids, *alternatives, *aliases, method, "-", "-", *[f"taxid:{taxon}"] * 2, kind, "-", "-", "-"]


def load(folder, proteins=SGD, **options):
    """`load_inputs`, where text or bytes with a line end is a file's content."""

    def saved(content, name):
        data = content.encode() if isinstance(content, str) else content
        if not isinstance(data, bytes) or b"\n" not in data:
            return content
        (folder / name).write_bytes(data)
        return folder / name

    for option, given in options.items():
        several = isinstance(given, list)
        options[option] = [saved(c, f"{option}{i}") for i, c in enumerate(given)] if several else saved(given, option)
    return load_inputs(proteins, Sources(**options))


def locations(inputs):
    """The known locations of the labelled proteins, by their number."""
    each = zip(inputs.known.locations(inputs.scheme, inputs.ontology), inputs.known.labelled, strict=True)
    return {n: names for n, (names, labelled) in enumerate(each, 1) if labelled}


def pairs(inputs):
    """The network's weights, by the numbers of each pair."""
    entries = inputs.network.todok().items()
    return {(int(a) + 1, int(b) + 1): round(float(weight), 4) for (a, b), weight in entries if a < b}


def labels(inputs):
    """Each protein's positives and negatives among the locations, by its number."""
    rows = inputs.known.labels(list(inputs.scheme.places.values()), inputs.ontology).tolist()
    named = (zip(inputs.scheme.locations, row, strict=True) for row in rows)
    return {n: {name: label for name, label in row if label in (0, 1)} for n, row in enumerate(named, 1)}
