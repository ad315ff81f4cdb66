"""Reads all of a run's input, and lines it up with the proteins."""

import datetime
import gc
import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.connectors.registry import resolve_names
from fuseloc.data.evidence import Evidence
from fuseloc.data.ids.counts import Match, count_matches
from fuseloc.data.ids.headers import ProteinNames, species_of
from fuseloc.data.ids.matching import UNMATCHED, FileNames, Identifiers, Names, all_names
from fuseloc.data.known import Known
from fuseloc.data.library.annotations import SCREEN, STATEMENT
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.locations import Scheme, load_scheme
from fuseloc.data.network import Pairs
from fuseloc.data.ontology import Ontology
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.organisms import Organism, organism_named, settle_organism
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.account import Account
from fuseloc.data.readers.columns import ColumnChooser
from fuseloc.data.readers.fasta import as_proteins
from fuseloc.data.readers.id_tables import IdTable, read_aliases, read_id_list
from fuseloc.data.readers.known_facts import Annotations, Fact, checked_codes, known_from
from fuseloc.data.readers.known_tables import read_known
from fuseloc.data.readers.network_files import read_network
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.sources import Sources
from fuseloc.errors import FuselocError, InputError
from fuseloc.runtime import SERIAL, Runtime

log = logging.getLogger(__name__)
Sequences: TypeAlias = FilePath | Proteins | pd.Series | pd.DataFrame | Iterable[Any]  # see `as_proteins`


@dataclass(frozen=True)
class Inputs:
    proteins: Proteins
    ontology: Ontology
    scheme: Scheme
    organism: Organism
    known: Known  # with the labels of the excluded proteins too
    excluded: NDArray[np.bool_]
    network: csr_array | None  # symmetric, with weights up to 1 and an empty diagonal
    external: list[Evidence]  # one for each predictor, in order of name, by the proteins' ids
    predictors: frozenset[str] | None  # the only ones to use
    matches: list[Match]
    failures: dict[str, str]  # the tools that were asked for and are missing, with why
    facts: Sequence[Iterable[Fact]] = field(default=(), repr=False)  # what `known` was made from
    file_names: Mapping[str, FileNames] = field(default_factory=dict, repr=False)  # by id, where files add any

    @cached_property
    def names(self) -> list[ProteinNames]:
        """Each protein's gene, description and aliases, from its header and the user's files."""
        return [all_names(protein, self.file_names.get(protein.id)) for protein in self.proteins]

    def usable_known(self, until: datetime.date | None = None) -> Known:
        """What is known, but for the proteins that are excluded or have no sequence.

        With `until`, what was known at the end of that day, by the annotations that have dates.
        """
        known = self.known
        if until:
            dated = [[fact for fact in own if "" < fact.date <= f"{until:%Y%m%d}"] for own in self.facts]
            known = known_from(dated) if dated else Known.nothing(len(self.proteins))
        return known.without(self.excluded | ~self.proteins.has_sequence)

    def without_screens(self) -> "Inputs":
        """Without the GO rows that say only where a protein was seen in a screen, or that someone stated."""
        facts = [[f for f in own if not (f.from_go and f.evidence in (SCREEN, STATEMENT))] for own in self.facts]
        return replace(self, known=known_from(facts), facts=facts) if facts else self

    def take(self, rows: NDArray[np.int64]) -> "Inputs":
        return replace(
            self,
            proteins=self.proteins.take(rows),
            known=self.known.take(rows),
            excluded=self.excluded[rows],
            network=None if self.network is None else self.network[rows][:, rows].sorted_indices(),
            facts=[self.facts[row] for row in rows] if self.facts else (),
        )


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Reading makes millions of small objects and no cycles, and looking for those would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_inputs(
    proteins: Sequences | Inputs, sources: Sources, runtime: Runtime = SERIAL, literal: bool = False
) -> Inputs:
    """Reads and matches every file, and only then runs the tools that `sources` names.

    Args:
        proteins: The sequences. `Inputs` are returned as they are.
        sources: The other files, and the options for reading them.
        runtime: For the tools.
        literal: Whether annotations mean what they do to a model of format 1; see `Ontology.literal`.
    """
    if isinstance(proteins, Inputs):
        return proteins
    organism, codes = organism_named(sources.organism), checked_codes(sources.evidence_codes)
    ontology = load_ontology(sources.ontology)
    ontology = ontology.literal() if literal else ontology
    scheme = load_scheme(sources.locations, ontology)
    proteins = as_proteins(proteins)
    if not literal:
        organism = settle_organism(sources.organism, (protein.description for protein in proteins))
    if (sources.network or sources.known) and len(proteins) > MAX_PROTEINS_COMBINED:
        raise FuselocError(f"--network and --known take at most {MAX_PROTEINS_COMBINED:,} proteins: one proteome")

    chooser = ColumnChooser(proteins, sources.use_column)
    with chooser.naming_sheets():
        imported = _read_predictions(sources, ontology, scheme, chooser)
    predictors, tools = _chosen_predictors(sources, [evidence.predictor for _, evidence in imported], organism)
    species = species_of(proteins, organism)
    with _without_garbage_collection(), chooser.naming_sheets():
        aliases = [read_aliases(table, chooser) for table in sources.ids]
        labels = [
            read_known(table, ontology, scheme, species, codes, chooser, _predictor_of) for table in sources.known
        ]
        networks = [read_network(table, species, chooser) for table in sources.network]
        exclusions = [read_id_list(table, chooser) for table in sources.exclude]
        chooser.check_all_applied()

        named = [file.subjects for file in [*aliases, *networks]] + [list(file.facts) for file in labels]
        matcher = _Matcher(proteins, named)
        for table in aliases:
            matcher.rows("ids", table.subjects, table.account)
        facts = matcher.facts(labels)
        network = matcher.network(networks)
        excluded = matcher.excluded(exclusions)
        parts = matcher.evidence([part for part in imported if predictors is None or part[1].predictor in predictors])
    for match in matcher.matches:
        log.log(logging.WARNING if match.needs_attention else logging.INFO, "%s", match)

    failures: dict[str, str] = {}
    if tools:
        from fuseloc.connectors.external import run_tools

        ran, failures = run_tools(tools, proteins, organism, runtime)
        parts += ran
    known, external = known_from(facts), _one_per_predictor(parts)
    return Inputs(
        proteins, ontology, scheme, organism, known, excluded, network, external, predictors, matcher.matches,
        failures, facts, matcher.records(labels) if named else {},
    )  # fmt: skip


def _predictor_of(start_of_file: str) -> str | None:
    from fuseloc.connectors.external import predictor_of

    return predictor_of(start_of_file)


def _read_predictions(
    sources: Sources, ontology: Ontology, scheme: Scheme, chooser: ColumnChooser
) -> list[tuple[Account, Evidence]]:
    if not sources.predictions:
        return []
    from fuseloc.connectors.external import TAKEN_NAMES, read_predictions

    found = []
    for given in (item for item in sources.predictions if isinstance(item, Evidence)):
        if given.predictor in TAKEN_NAMES:
            raise FuselocError(f"fuseloc has its own use for the name {given.predictor!r}; give your Evidence another")
        evidence = given.with_places(scheme, ontology)
        kept = Counter[Hashable](Names((name,)) for name in evidence.scores.index)
        found.append((Account(evidence.predictor, "Evidence", rows=len(kept), kept=kept), evidence))
    tables = [item for item in sources.predictions if not isinstance(item, Evidence)]
    options = {"columns": sources.columns, "class_map": sources.class_map, "chooser": chooser}
    return found + read_predictions(tables, ontology, scheme, **options)


def _chosen_predictors(
    sources: Sources, imported: list[str], organism: Organism
) -> tuple[frozenset[str] | None, list[str]]:
    """The names in `--predictors`, and the tools that are left to run."""
    gives = {}
    if sources.run:
        from fuseloc.connectors import external

        gives = {value: external.tool_to_run(value) for value in sources.run}
    chosen = None if sources.predictors is None else resolve_names(sources.predictors, [*imported, *gives.values()])
    if tools := [tool for tool, name in gives.items() if chosen is None or name in chosen]:
        external.check_tools(tools, organism)
    return chosen, tools


def _one_per_predictor(parts: list[Evidence]) -> list[Evidence]:
    if not parts:
        return []
    from fuseloc.connectors.external import merge

    by_name = defaultdict(list)
    for evidence in parts:
        by_name[evidence.predictor].append(evidence)
    return [merge(own) for _, own in sorted(by_name.items())]


class _Matcher:
    """Matches each file's names to the proteins' rows, and counts what matched."""

    def __init__(self, proteins: Proteins, named: list[list[Names]]) -> None:
        self.proteins, self._named = proteins, named
        self.matches: list[Match] = []

    @cached_property
    def identifiers(self) -> Identifiers:
        return Identifiers(self.proteins, self._named)

    def rows(self, kind: str, subjects: Sequence[Names], account: Account, rows: list[int] | None = None) -> list[int]:
        rows = self.identifiers.rows(subjects) if rows is None else rows
        self.matches.append(count_matches(account, kind, subjects, rows, self.identifiers))
        return rows

    def facts(self, files: list[Annotations]) -> list[frozenset[Fact]]:
        facts: list[frozenset[Fact]] = [frozenset()] * len(self.proteins)
        for file in files:
            subjects = [names for names, own in file.facts.items() if own]
            for names, row in zip(subjects, self.rows("known", subjects, file.account), strict=True):
                if row >= 0:
                    facts[row] |= file.facts[names]
        return facts

    def records(self, files: list[Annotations]) -> dict[str, FileNames]:
        """By protein id: what the files call it."""
        described = {names: max(file.descriptions.get(names, "") for file in files) for f in files for names in f.facts}
        return {
            name: FileNames(sorted(own), max(described.get(names, "") for names in own))
            for name, own in self.identifiers.records().items()
        }

    def network(self, files: list[Pairs | IdTable]) -> csr_array | None:
        matrices = []
        for file in files:
            if isinstance(file, IdTable):
                self.rows("ids", file.subjects, file.account)
            else:
                rows = self.identifiers.rows(file.subjects)
                counted = file.count_rows(rows)
                self.matches.append(
                    count_matches(file.account, "network", file.subjects, rows, self.identifiers, counted)
                )
                matrices.append(file.matrix(rows, len(self.proteins)))
                if not matrices[-1].nnz:
                    raise InputError(
                        file.account.path, "has no pair in which both ids match proteins; is it a network of these?"
                    )
        if files and not matrices:
            raise InputError(files[0].account.path, "holds STRING's aliases; give its links with --network too")
        return reduce(csr_array.maximum, matrices) if matrices else None

    def excluded(self, files: list[IdTable]) -> NDArray[np.bool_]:
        """A name that fits several proteins excludes them all, which is the safe side."""
        excluded = np.zeros(len(self.proteins), dtype=bool)
        for file in files:
            meant = [list(self.identifiers.candidates(str(names))) for names in file.subjects]
            self.rows("exclude", file.subjects, file.account, [min(rows, default=UNMATCHED) for rows in meant])
            excluded[[row for rows in meant for row in rows]] = True
        return excluded

    def evidence(self, parts: list[tuple[Account, Evidence]]) -> list[Evidence]:
        by_file = defaultdict(list)
        for account, evidence in parts:
            by_file[account].append(evidence)
        renamed = []
        for account, own in by_file.items():
            names = sorted({name for evidence in own for name in (*evidence.scores.index, *evidence.reasons)})
            rows = self.identifiers.result_rows(names, account.altered_ids)
            if names:
                self.rows("predictions", [Names((name,)) for name in names], account, rows)
            ids = {name: self.proteins.ids[row] for row, name in sorted(zip(rows, names, strict=True)) if row >= 0}
            renamed += [_renamed(evidence, ids) for evidence in own]
        return renamed


def _renamed(evidence: Evidence, ids: dict[str, str]) -> Evidence:
    """The evidence for the names in `ids`, in their order, under the proteins' own ids."""
    scores = evidence.scores.loc[[name for name in ids if name in evidence.scores.index]].rename(index=ids)
    return replace(evidence, scores=scores, reasons={ids[n]: why for n, why in evidence.reasons.items() if n in ids})
