"""The known annotations of one file, and the rules for which of them count."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from fuseloc.data.ids.matching import Names
from fuseloc.data.known import Known
from fuseloc.data.library.annotations import CURATED, EXPERIMENT, PHYLOGENY, SCREEN, STATEMENT, UNIPROT
from fuseloc.data.location_names import ELSEWHERE
from fuseloc.data.locations import COMPARTMENTS, Scheme
from fuseloc.data.ontology import COMPONENT_ROOT, PROCESS_ROOT, PROPAGATED, Ontology
from fuseloc.data.readers.account import Account
from fuseloc.errors import FuselocError, InputError

# Experiments and curated similarity, as in Spetale et al. 2018, with today's high-throughput codes.
DEFAULT_CODES = tuple("EXP IDA IPI IMP IGI IEP ISS ISO ISA ISM HTP HDA HMP HGI HEP".split())  # noqa: SIM905
ALL_CODES = (*DEFAULT_CODES, "IBA", "IBD", "IKR", "IRD", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA")
_CODES_BY_KIND = {
    EXPERIMENT: "EXP IDA IPI IMP IGI IEP",
    SCREEN: "HTP HDA HMP HGI HEP",
    STATEMENT: "TAS IC NAS ND",
    UNIPROT: "IEA",
    PHYLOGENY: "ISS ISO ISA ISM IBA IBD IKR IRD IGC RCA",
}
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
    evidence: str = CURATED  # one of the library's `KINDS`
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
    """The facts that a file gives about each protein that it names. Add each row, with `end_row`, and `finish`."""

    def __init__(
        self, account: Account, ontology: Ontology, scheme: Scheme, codes: Collection[str] | None = None
    ) -> None:
        self.account, self.ontology, self.scheme = account, ontology, scheme
        self.facts: dict[Names, set[Fact]] = {}
        self.descriptions: dict[Names, str] = {}
        self._codes = frozenset(codes or DEFAULT_CODES)
        self._process_codes = frozenset(codes or (*DEFAULT_CODES, "IEA"))
        self._is_boundary = cache(lambda node: any(map(ontology.occurs_in, ontology.ancestors(node))))
        self._resolve = cache(ontology.resolve)
        self._without_parts = cache(self._scope_without_parts)
        self._found: dict[Hashable, set[tuple[Fact, str]]] = defaultdict(set)  # by protein, with their references
        self._partly_read: set[Hashable] = set()
        self._broad: dict[Hashable, set[str]] = defaultdict(set)  # by protein: its terms that nobody assigns directly
        self._kept: Counter[Hashable] = Counter()
        self._row_is_used = self._row_is_bad = False

    def add_problem(self, line: int, problem: str) -> None:
        self.account.add_problem(line, problem)
        self._row_is_bad = True

    def _add(self, protein: Hashable, fact: Fact, references: str) -> None:
        self._found[protein].add((fact, references))
        self._row_is_used = True

    def end_row(self, protein: Hashable) -> None:
        """Counts a row. One with a problem is bad only if nothing in it was of use."""
        if self._row_is_used:
            self._kept[protein] += 1
        elif self._row_is_bad:
            self.account.bad_rows += 1
        self._row_is_used = self._row_is_bad = False

    def counts(self, claim: Claim, aspect: str = "C") -> bool:
        """Whether a row's evidence code and qualifier make it a label."""
        if claim.code and claim.code not in _KINDS:
            self.add_problem(claim.line, f"{claim.code!r} is not a GO evidence code, such as IDA")
        codes = self._process_codes if aspect == "P" else self._codes
        return (not claim.code or claim.code in codes) and claim.code != "ND" and not _NOT_THERE.search(claim.qualifier)

    def add_go_id(self, protein: Hashable, claim: Claim, go_id: str, aspect: str) -> None:
        """Adds a GO annotation, if it counts. `aspect` is C, P, F, or empty if the file does not say."""
        if aspect == "F":
            return
        node = self._resolve(go_id)
        if term := self.ontology.terms.get(node or go_id):
            aspect = _ASPECTS.get(term.namespace, "F")
        if node in PROPAGATED and not claim.code:
            self._broad[protein].add(node)
        if aspect not in _SCOPES or node in (COMPONENT_ROOT, PROCESS_ROOT) or go_id == PROCESS_ROOT:
            return
        if not self.counts(claim, aspect):
            return
        if aspect == "P":
            self._add(protein, claim.fact(node if node and self._is_boundary(node) else None, _SCOPES["P"]), "")
        elif node:
            self._add(protein, claim.fact(node, _SCOPES["C"]), claim.references)
        elif term:
            self.add_problem(claim.line, self._why_unusable(go_id))
        else:
            self.add_unread(protein, claim, self._why_unusable(go_id))

    def add_place(self, protein: Hashable, claim: Claim, place: str) -> None:
        """Adds a location that the file gives by its name."""
        self._add(protein, claim.fact(place, _NAMED), claim.references)

    def add_unread(self, protein: Hashable, claim: Claim, problem: str) -> None:
        """Notes a location that was not understood. It could be any, so the file gives this protein no negatives."""
        self.add_problem(claim.line, problem)
        self._partly_read.add(protein)

    def finish(self, names: Mapping[Any, Names]) -> None:
        """Makes `facts` of the rows, given each protein's names. It refuses a file that gives no location."""
        located = {(own, ref) for own, found in self._found.items() for _, refs in found for ref in refs.split("|")}
        sizes = Counter(reference for _, reference in located if reference)
        screens = {reference for reference, size in sizes.items() if size >= SCREEN_SIZE} | {_ATLAS_REFERENCE}
        named = self._scope(fact.place for found in self._found.values() for fact, _ in found if fact.scope == _NAMED)
        for protein, own in names.items():
            self.account.kept[own] += self._kept[protein]
            found = self._found.get(protein, set())
            facts = {
                fact._replace(evidence=SCREEN) if fact.evidence == EXPERIMENT and screens & {*refs.split("|")} else fact
                for fact, refs in found
            }
            self.facts.setdefault(own, set()).update(self._with_scopes(protein, facts, named))
        if not any(fact.scope != _SCOPES["P"] for facts in self.facts.values() for fact in facts):
            codes = ", ".join(sorted(self._codes))
            problem = "gives no location that counts: rows that say NOT, absent or uncertain are skipped, and so are"
            raise InputError(self.account.path, f"{problem} evidence codes other than {codes} (see --evidence-codes)")

    def _with_scopes(self, protein: Hashable, facts: set[Fact], named: frozenset[str]) -> Iterator[Fact]:
        """A protein's facts, each with the places for which it gives negatives. `named` are those of the whole file."""
        places = frozenset(fact.place for fact in facts if fact.place and fact.scope != _SCOPES["P"])
        inherited = self.ontology.inherited(dict.fromkeys([*places, *self._broad.get(protein, ())], 1))
        for fact in (fact for fact in facts if fact.place not in inherited):
            if self.ontology.is_literal or fact.scope == _SCOPES["P"]:
                scope = named if fact.scope == _NAMED else fact.scope
            elif protein in self._partly_read:
                scope = self._scope([fact.place])
            elif fact.scope == _NAMED:
                scope = named if fact.evidence == SCREEN else self._without_parts(named, places)
            else:
                scope = fact.scope
            yield fact if scope is fact.scope else fact._replace(scope=scope)

    def _scope_without_parts(self, scope: frozenset[str], places: frozenset[str]) -> frozenset[str]:
        """A list that says "mitochondrion" does not say that the protein is outside the matrix."""
        within = self.ontology.within
        leaves = [place for place in places - {ELSEWHERE} if not any(within(o, place) for o in places - {place})]
        parts = {part for part in scope - places for leaf in leaves if "|" not in leaf and within(part, leaf)}
        return scope - parts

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
