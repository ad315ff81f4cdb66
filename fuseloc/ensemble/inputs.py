"""Reads all of a run's input, and lines it up with the proteins."""

import datetime
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.connectors.registry import resolve_names
from fuseloc.data.evidence import Evidence
from fuseloc.data.ids.counts import BadRows, Match, count_matches
from fuseloc.data.ids.headers import species_of
from fuseloc.data.ids.matching import UNMATCHED, Identifiers, Names
from fuseloc.data.known import Known
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.locations import Scheme, load_scheme
from fuseloc.data.network import Pairs
from fuseloc.data.ontology import Ontology
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.organisms import Organism, organism_named
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import as_proteins
from fuseloc.data.readers.id_tables import IdTable, read_aliases, read_id_list
from fuseloc.data.readers.known_facts import Annotations, Fact, checked_codes, known_from
from fuseloc.data.readers.known_tables import read_known
from fuseloc.data.readers.network_files import read_network
from fuseloc.data.storage.files import FilePath, stand_in
from fuseloc.ensemble.sources import Sources
from fuseloc.errors import FuselocError, InputError
from fuseloc.runtime import SERIAL, Runtime

log = logging.getLogger(__name__)
T = TypeVar("T")
Sequences: TypeAlias = FilePath | Proteins | pd.Series | Mapping[str, str]
Table: TypeAlias = FilePath | pd.DataFrame | pd.Series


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

    def usable_known(self, until: datetime.date | None = None) -> Known:
        """What is known, but for the proteins that are excluded or have no sequence.

        With `until`, what was known at the end of that day, by the annotations that have dates.
        """
        known = self.known
        if until:
            dated = [[fact for fact in own if "" < fact.date <= f"{until:%Y%m%d}"] for own in self.facts]
            known = known_from(dated) if dated else Known.nothing(len(self.proteins))
        return known.without(self.excluded | np.array([not s for s in self.proteins.sequences], dtype=bool))

    def take(self, rows: NDArray[np.int64]) -> "Inputs":
        return replace(
            self,
            proteins=self.proteins.take(rows),
            known=self.known.take(rows),
            excluded=self.excluded[rows],
            network=None if self.network is None else self.network[rows][:, rows].sorted_indices(),
            facts=[self.facts[row] for row in rows] if self.facts else (),
        )


def load_inputs(proteins: Sequences | Inputs, sources: Sources, runtime: Runtime = SERIAL) -> Inputs:
    """Reads and matches every file, and only then runs the tools that `sources` names."""
    if isinstance(proteins, Inputs):
        return proteins
    organism, codes = organism_named(sources.organism), checked_codes(sources.evidence_codes)
    ontology = load_ontology(sources.ontology)
    scheme = load_scheme(sources.locations, ontology)
    proteins = as_proteins(proteins)
    if (sources.network or sources.known) and len(proteins) > MAX_PROTEINS_COMBINED:
        raise FuselocError(f"--network and --known take at most {MAX_PROTEINS_COMBINED:,} proteins: one proteome")

    imported = _read_predictions(sources, ontology, scheme)
    predictors, tools = _chosen_predictors(sources, [evidence.predictor for _, evidence in imported], organism)
    species = species_of(proteins, organism)
    aliases = _read("ids", sources.ids, read_aliases)
    labels = _read("known", sources.known, lambda path: read_known(path, ontology, scheme, species, codes))
    networks = _read("network", sources.network, lambda path: read_network(path, species, proteins))
    exclusions = _read("exclude", sources.exclude, read_id_list)

    named = [file.subjects for _, file in (*aliases, *networks)] + [list(file.facts) for _, file in labels]
    matcher = _Matcher(proteins, named)
    for path, table in aliases:
        matcher.rows(path, "ids", table.subjects, table.bad)
    facts = matcher.facts(labels)
    network = matcher.network(networks)
    excluded = matcher.excluded(exclusions)
    parts = matcher.evidence([part for part in imported if predictors is None or part[1].predictor in predictors])
    for match in matcher.matches:
        log.log(logging.WARNING if match.skipped or 2 * match.ambiguous > match.matched else logging.INFO, "%s", match)

    failures: dict[str, str] = {}
    if tools:
        from fuseloc.connectors.external import run_tools

        ran, failures = run_tools(tools, proteins, organism, runtime)
        parts += ran
    known, external = known_from(facts), _one_per_predictor(parts)
    return Inputs(
        proteins, ontology, scheme, organism, known, excluded, network, external, predictors, matcher.matches,
        failures, facts,
    )  # fmt: skip


def _read(option: str, tables: Iterable[Table], reader: Callable[[FilePath], T]) -> list[tuple[str, T]]:
    """Each table's name and content. A pandas object is read as the file that it would be saved as."""
    read = []
    for number, table in enumerate(tables, 1):
        if not isinstance(table, pd.DataFrame | pd.Series):
            read.append((str(table), reader(table)))
            continue
        name = f"{option} table {number}"
        has_ids = table.index.name is not None or not pd.api.types.is_integer_dtype(table.index)
        titled = not all(isinstance(title, int) for title in pd.DataFrame(table).columns)
        with stand_in(name) as path:
            table.to_csv(path, sep="\t", index=has_ids, index_label=table.index.name or "id", header=titled)
            read.append((name, reader(path)))
    return read


def _read_predictions(sources: Sources, ontology: Ontology, scheme: Scheme) -> list[tuple[str, Evidence]]:
    given = [(item.predictor, item) for item in sources.predictions if isinstance(item, Evidence)]
    tables = [item for item in sources.predictions if not isinstance(item, Evidence)]
    if not tables:
        return given
    from fuseloc.connectors.external import read_predictions

    def read(path: FilePath) -> list[tuple[Path, Evidence]]:
        return read_predictions([path], ontology, scheme, columns=sources.columns, class_map=sources.class_map)

    return given + [(name, evidence) for name, found in _read("predictions", tables, read) for _, evidence in found]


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
    """Turns each file's names into rows, and keeps the account of it."""

    def __init__(self, proteins: Proteins, named: list[list[Names]]) -> None:
        self.proteins, self._named = proteins, named
        self.matches: list[Match] = []

    @cached_property
    def identifiers(self) -> Identifiers:
        return Identifiers(self.proteins, self._named)

    def _count(self, path: str, kind: str, subjects: Sequence[Names], rows: Sequence[int], bad: BadRows) -> None:
        self.matches.append(count_matches(replace(bad, path=path), kind, subjects, rows, self.proteins))

    def rows(self, path: str, kind: str, subjects: Sequence[Names], bad: BadRows) -> list[int]:
        rows = self.identifiers.rows(subjects)
        self._count(path, kind, subjects, rows, bad)
        return rows

    def facts(self, files: list[tuple[str, Annotations]]) -> list[frozenset[Fact]]:
        facts: list[frozenset[Fact]] = [frozenset()] * len(self.proteins)
        for path, file in files:
            subjects = [names for names, own in file.facts.items() if own]
            for names, row in zip(subjects, self.rows(path, "known", subjects, file.bad), strict=True):
                if row >= 0:
                    facts[row] |= file.facts[names]
        return facts

    def network(self, files: list[tuple[str, Pairs | IdTable]]) -> csr_array | None:
        matrices = []
        for path, file in files:
            rows = self.rows(path, "network" if isinstance(file, Pairs) else "ids", file.subjects, file.bad)
            if isinstance(file, Pairs):
                matrices.append(file.matrix(rows, len(self.proteins)))
                if not matrices[-1].nnz:
                    raise InputError(path, "has no pair in which both ids match proteins; is it a network of these?")
        if files and not matrices:
            raise InputError(files[0][0], "holds STRING's aliases; give its links with --network too")
        return reduce(csr_array.maximum, matrices) if matrices else None

    def excluded(self, files: list[tuple[str, IdTable]]) -> NDArray[np.bool_]:
        """A name that fits several proteins excludes them all, which is the safe side."""
        excluded = np.zeros(len(self.proteins), dtype=bool)
        for path, file in files:
            meant = [list(self.identifiers.candidates(str(names))) for names in file.subjects]
            self._count(path, "exclude", file.subjects, [min(rows, default=UNMATCHED) for rows in meant], file.bad)
            excluded[[row for rows in meant for row in rows]] = True
        return excluded

    def evidence(self, parts: list[tuple[str, Evidence]]) -> list[Evidence]:
        by_file = defaultdict(list)
        for path, evidence in parts:
            by_file[path].append(evidence)
        renamed = []
        for path, own in by_file.items():
            names = sorted({name for evidence in own for name in (*evidence.scores.index, *evidence.reasons)})
            rows = self.identifiers.result_rows(names)
            if names:
                self._count(path, "predictions", [Names((name,)) for name in names], rows, BadRows(path))
            ids = {name: self.proteins.ids[row] for row, name in sorted(zip(rows, names, strict=True)) if row >= 0}
            renamed += [_renamed(evidence, ids) for evidence in own]
        return renamed


def _renamed(evidence: Evidence, ids: dict[str, str]) -> Evidence:
    """The evidence for the names in `ids`, in their order, under the proteins' own ids."""
    scores = evidence.scores.loc[[name for name in ids if name in evidence.scores.index]].rename(index=ids)
    return replace(evidence, scores=scores, reasons={ids[n]: why for n, why in evidence.reasons.items() if n in ids})
