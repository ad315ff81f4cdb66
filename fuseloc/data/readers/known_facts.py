"""The known annotations of one file, and the rules for which of them count."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from fuseloc.data.ids.matching import Names
from fuseloc.data.known import Known
from fuseloc.data.ontology import COMPONENT_ROOT, PROCESS_ROOT, Ontology
from fuseloc.data.readers.tables import BadRows
from fuseloc.errors import FuselocError, InputError

# Experiments and curated similarity, as in Spetale et al. 2018, with today's high-throughput codes.
DEFAULT_CODES = tuple("EXP IDA IPI IMP IGI IEP ISS ISO ISA ISM HTP HDA HMP HGI HEP".split())  # noqa: SIM905
ALL_CODES = (*DEFAULT_CODES, "IBA", "IBD", "IKR", "IRD", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA")
_NOT_THERE = re.compile(r"(?<![a-z])not(?![a-z])|colocalizes", re.IGNORECASE)
_ASPECTS = {"cellular_component": "C", "biological_process": "P"}
_SCOPES = {"C": frozenset([COMPONENT_ROOT]), "P": frozenset([PROCESS_ROOT])}


class Fact(NamedTuple):
    place: str | None  # None: the protein was studied, but at a term that the graph cannot have
    scope: frozenset[str]
    date: str = ""  # YYYYMMDD; empty if the file gives none


def checked_codes(codes: Iterable[str] | None) -> frozenset[str] | None:
    if codes is None:
        return None
    chosen = frozenset(code.upper() for code in codes)
    if not chosen or not chosen.issubset(ALL_CODES):
        unknown = ", ".join(sorted(chosen.difference(ALL_CODES)))
        raise FuselocError(f"unknown evidence code {unknown!r}; choose from {', '.join(ALL_CODES)}")
    return chosen


class Annotations:
    """The facts that a file gives about each protein that it names."""

    def __init__(self, bad: BadRows, ontology: Ontology, codes: Collection[str] | None = None) -> None:
        self.bad, self.ontology = bad, ontology
        self.facts: dict[Names, set[Fact]] = defaultdict(set)
        self._codes = frozenset(codes or DEFAULT_CODES)
        self._process_codes = frozenset(codes or (*DEFAULT_CODES, "IEA"))
        self._is_boundary = cache(lambda node: any(map(ontology.occurs_in, ontology.ancestors(node))))

    def counts(self, line: int, code: str, qualifier: str, aspect: str = "C") -> bool:
        """Whether a row's evidence and qualifier make it a label. A table may give no code."""
        if code and code not in ALL_CODES:
            self.bad.add(line, f"{code!r} is not a GO evidence code, such as IDA")
        codes = self._process_codes if aspect == "P" else self._codes
        return (not code or code in codes) and code != "ND" and not _NOT_THERE.search(qualifier)

    def go_fact(self, line: int, go_id: str, aspect: str, code: str, qualifier: str, date: str = "") -> Fact | None:
        """What a GO annotation says, if it counts. `aspect` is C, P, F, or empty if the file does not say."""
        if aspect == "F":
            return None
        node = self.ontology.resolve(go_id)
        if term := self.ontology.terms.get(node or go_id):
            aspect = _ASPECTS.get(term.namespace, "F")
        if aspect not in _SCOPES or node in (COMPONENT_ROOT, PROCESS_ROOT) or go_id == PROCESS_ROOT:
            return None
        if not self.counts(line, code, qualifier, aspect):
            return None
        if aspect == "P":
            return Fact(node if node and self._is_boundary(node) else None, _SCOPES["P"], date)
        if node is None:
            self.bad.add(line, self._why_unusable(go_id))
            return None
        return Fact(node, _SCOPES["C"], date)

    def _why_unusable(self, go_id: str) -> str:
        if term := self.ontology.terms.get(go_id):
            others = " or ".join(term.replaced_by + term.consider)
            return f"{go_id} is obsolete" + (f", consider {others}" if others else "")
        return f"{go_id} is not in the ontology, so give a newer one with --ontology"

    def check(self) -> None:
        """Refuses a file that gives no location."""
        if not any(fact.scope != _SCOPES["P"] for facts in self.facts.values() for fact in facts):
            problem = "gives no location that counts: NOT rows are skipped, and so are evidence codes other than "
            raise InputError(self.bad.path, f"{problem}{', '.join(sorted(self._codes))} (see --evidence-codes)")


def known_from(facts: Sequence[Collection[Fact]]) -> Known:
    """`Known` from each protein's facts."""
    return Known(
        [frozenset(fact.place for fact in own if fact.place) for own in facts],
        [frozenset().union(*{fact.scope for fact in own}) for own in facts],
    )
