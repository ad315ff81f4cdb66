"""The known annotations of one file, and the rules for which of them count."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from fuseloc.data.ids.matching import Names
from fuseloc.data.known import Known
from fuseloc.data.location_names import ELSEWHERE
from fuseloc.data.locations import COMPARTMENTS, Scheme
from fuseloc.data.ontology import COMPONENT_ROOT, PROCESS_ROOT, Ontology
from fuseloc.data.readers.tables import BadRows
from fuseloc.errors import FuselocError, InputError

# Experiments and curated similarity, as in Spetale et al. 2018, with today's high-throughput codes.
DEFAULT_CODES = tuple("EXP IDA IPI IMP IGI IEP ISS ISO ISA ISM HTP HDA HMP HGI HEP".split())  # noqa: SIM905
ALL_CODES = (*DEFAULT_CODES, "IBA", "IBD", "IKR", "IRD", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA")
CURATED, EXPERIMENT, SCREEN, UNIPROT = "curated", "experiment", "screen", "uniprot"
_CODES_BY_KIND = {
    EXPERIMENT: "EXP IDA IPI IMP IGI IEP",
    SCREEN: "HTP HDA HMP HGI HEP",
    "statement": "TAS IC NAS ND",
    UNIPROT: "IEA",
    "phylogeny": "ISS ISO ISA ISM IBA IBD IKR IRD IGC RCA",
}
EVIDENCE_KINDS = (CURATED, *_CODES_BY_KIND)
_KINDS = {code: kind for kind, codes in _CODES_BY_KIND.items() for code in codes.split()}
SCREEN_SIZE = 150  # a paper that locates this many proteins is a screen, whatever its evidence code
_ATLAS_REFERENCE = "GO_REF:0000052"
_NOT_THERE = re.compile(r"(?<![a-z])not(?![a-z])|colocalizes", re.IGNORECASE)
_ASPECTS = {"cellular_component": "C", "biological_process": "P"}
_SCOPES = {"C": frozenset([COMPONENT_ROOT]), "P": frozenset([PROCESS_ROOT])}
_NAMED = frozenset(["named"])  # stands for a table's own scope until all its rows are read


class Fact(NamedTuple):
    place: str | None  # None: the protein was studied, but at a term that the graph cannot have
    scope: frozenset[str]
    date: str = ""  # YYYYMMDD; empty if the file gives none
    evidence: str = CURATED  # one of `EVIDENCE_KINDS`
    from_go: bool = False  # a row of a GAF or of a table with GO's evidence codes, and not of a table of locations


def checked_codes(codes: Iterable[str] | None) -> frozenset[str] | None:
    if codes is None:
        return None
    chosen = frozenset(code.upper() for code in codes)
    if not chosen or not chosen.issubset(ALL_CODES):
        unknown = ", ".join(sorted(chosen.difference(ALL_CODES)))
        raise FuselocError(f"unknown evidence code {unknown!r}; choose from {', '.join(ALL_CODES)}")
    return chosen


class Claim(NamedTuple):
    """What a row says about the location that it gives."""

    line: int
    code: str = ""  # GO's evidence code; a table may give none
    qualifier: str = ""
    date: str = ""
    references: str = ""  # joined by |
    evidence: str = CURATED  # its kind, if there is no code

    def fact(self, place: str | None, scope: frozenset[str]) -> Fact:
        return Fact(place, scope, self.date, _KINDS.get(self.code, self.evidence), bool(self.code))


class Annotations:
    """The facts that a file gives about each protein that it names. Add its rows, and then call `finish`."""

    def __init__(self, bad: BadRows, ontology: Ontology, scheme: Scheme, codes: Collection[str] | None = None) -> None:
        self.bad, self.ontology, self.scheme = bad, ontology, scheme
        self.facts: dict[Names, set[Fact]] = {}
        self.descriptions: dict[Names, str] = {}
        self._codes = frozenset(codes or DEFAULT_CODES)
        self._process_codes = frozenset(codes or (*DEFAULT_CODES, "IEA"))
        self._is_boundary = cache(lambda node: any(map(ontology.occurs_in, ontology.ancestors(node))))
        self._found: dict[Hashable, set[tuple[Fact, str]]] = defaultdict(set)  # by protein, with their references
        self._partly_read: set[Hashable] = set()

    def counts(self, claim: Claim, aspect: str = "C") -> bool:
        """Whether a row's evidence code and qualifier make it a label."""
        if claim.code and claim.code not in ALL_CODES:
            self.bad.add(claim.line, f"{claim.code!r} is not a GO evidence code, such as IDA")
        codes = self._process_codes if aspect == "P" else self._codes
        return (not claim.code or claim.code in codes) and claim.code != "ND" and not _NOT_THERE.search(claim.qualifier)

    def add_go_id(self, protein: Hashable, claim: Claim, go_id: str, aspect: str) -> bool:
        """Adds a GO annotation, and says whether it counts. `aspect` is C, P, F, or empty if the file does not say."""
        if aspect == "F":
            return False
        node = self.ontology.resolve(go_id)
        if term := self.ontology.terms.get(node or go_id):
            aspect = _ASPECTS.get(term.namespace, "F")
        if aspect not in _SCOPES or node in (COMPONENT_ROOT, PROCESS_ROOT) or go_id == PROCESS_ROOT:
            return False
        if not self.counts(claim, aspect):
            return False
        if aspect == "P":
            self._found[protein].add((claim.fact(node if node and self._is_boundary(node) else None, _SCOPES["P"]), ""))
        elif node:
            self._found[protein].add((claim.fact(node, _SCOPES["C"]), claim.references))
        elif term:
            self.bad.add(claim.line, self._why_unusable(go_id))
        else:
            self.add_unread(protein, claim, self._why_unusable(go_id))
        return aspect == "P" or bool(node)

    def add_place(self, protein: Hashable, claim: Claim, place: str) -> None:
        """Adds a location that the file gives by its name."""
        self._found[protein].add((claim.fact(place, _NAMED), claim.references))

    def add_unread(self, protein: Hashable, claim: Claim, problem: str) -> None:
        """Notes a location that was not understood. It could be any, so the file gives this protein no negatives."""
        self.bad.add(claim.line, problem)
        self._partly_read.add(protein)

    def finish(self, names: Mapping[Any, Names]) -> None:
        """Makes `facts` of the rows, given each protein's names. It refuses a file that gives no location."""
        located = {(own, ref) for own, found in self._found.items() for _, refs in found for ref in refs.split("|")}
        sizes = Counter(reference for _, reference in located if reference)
        screens = {reference for reference, size in sizes.items() if size >= SCREEN_SIZE} | {_ATLAS_REFERENCE}
        named = self._scope(fact.place for found in self._found.values() for fact, _ in found if fact.scope == _NAMED)
        for protein, own in names.items():
            facts = self.facts.setdefault(own, set())
            for fact, references in self._found.get(protein, ()):
                if fact.evidence == EXPERIMENT and not screens.isdisjoint(references.split("|")):
                    fact = fact._replace(evidence=SCREEN)
                if protein in self._partly_read and fact.scope != _SCOPES["P"] and not self.ontology.is_literal:
                    fact = fact._replace(scope=self._scope([fact.place]))
                facts.add(fact._replace(scope=named) if fact.scope == _NAMED else fact)
        if not any(fact.scope != _SCOPES["P"] for facts in self.facts.values() for fact in facts):
            problem = "gives no location that counts: NOT rows are skipped, and so are evidence codes other than "
            raise InputError(self.bad.path, f"{problem}{', '.join(sorted(self._codes))} (see --evidence-codes)")

    def _scope(self, named: Iterable[str | None]) -> frozenset[str]:
        """The places that a table has looked at: those that it names, and the locations that hold them."""
        places = set(filter(None, named))
        holders = {
            scheme.places[location]
            for scheme in (self.scheme, COMPARTMENTS)
            for place in places
            for location in scheme.containing(place, self.ontology)
        }
        return frozenset(places - {ELSEWHERE} | holders)

    def _why_unusable(self, go_id: str) -> str:
        if term := self.ontology.terms.get(go_id):
            others = " or ".join(term.replaced_by + term.consider)
            return f"{go_id} is obsolete" + (f", consider {others}" if others else "")
        return f"{go_id} is not in the ontology, so give a newer one with --ontology"


def known_from(facts: Sequence[Collection[Fact]]) -> Known:
    """`Known` from each protein's facts."""
    return Known(
        [frozenset(fact.place for fact in own if fact.place) for own in facts],
        [frozenset().union(*{fact.scope for fact in own}) for own in facts],
    )
