"""Revises predictions by what is known: of each protein's homologues, and of the protein itself."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from fuseloc.connectors.registry import ANNOTATIONS, LIBRARY
from fuseloc.data.evidence import MOST_SUPPORT
from fuseloc.data.known import Known
from fuseloc.data.library import Library
from fuseloc.data.library.annotations import CURATED, EXPERIMENT, KINDS, UNIPROT, UNSTATED, AnnotationTable
from fuseloc.data.location_names import ER, GOLGI, MITOCHONDRION, PEROXISOME, PLASTID, VACUOLE
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology import EXTRACELLULAR, Ontology
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.homologues import Homologues, differ_in_signal
from fuseloc.ensemble.steps.terms import components, graph_of, implied_terms
from fuseloc.fgga.fused.revision import Annotated, Reviser
from fuseloc.fgga.graph import TermGraph

_BY_START = (EXTRACELLULAR, MITOCHONDRION, PLASTID, ER, GOLGI, VACUOLE, COMPARTMENTS.places["Cell membrane"])
_BY_END = (PEROXISOME, ER)
_FIRM = (CURATED, UNIPROT, EXPERIMENT, UNSTATED)  # the kinds that name a homologue's locations, if it has any


@lru_cache(maxsize=2)
def _library_terms(library: Library, ontology: Ontology, places: frozenset[str]) -> tuple[TermGraph, csr_array]:
    graph = graph_of(ontology, places | frozenset(components(library.annotations.places, ontology)))
    return graph, implied_terms(library.annotations.places, graph, ontology)


def voting(hits: pd.DataFrame, remote: bool, family: bool) -> pd.Series:
    """Which of `Knowledge.homologues` vote, if the remote homologues may, or the family, or both."""
    return hits["votes"] if remote and family else hits["votes_apart"] & (hits["family"] == family)


class Revised(NamedTuple):
    """Probabilities, protein by term, after each step."""

    before: NDArray[np.float64]
    by_homologues: NDArray[np.float64]
    final: NDArray[np.float64]


class Knowledge:
    """The annotated proteins of a run: the library's, followed by the run's own.

    `graph` adds to the factor graph every term that one of them has.
    """

    def __init__(self, cohort: Cohort, factor_graph: TermGraph, taught: frozenset[str] = frozenset()) -> None:
        assert cohort.library and cohort.model.library
        self.cohort, self.library, self.weights = cohort, cohort.library, cohort.model.library.revision
        inputs, ontology, own = cohort.inputs, cohort.inputs.ontology, self._users_annotations()
        places = frozenset([*factor_graph.nodes, *inputs.scheme.places.values(), *components(own.places, ontology)])
        self.graph, implied = _library_terms(self.library, ontology, places)
        implied = vstack([implied, implied_terms(own.places, self.graph, ontology)], format="csr")
        self.annotated = Annotated(self.library.annotations.followed_by(own), implied)
        self.reviser = Reviser(self.graph, self.graph.columns_among(COMPARTMENTS.places.values()), self.annotated)
        self._columns = self.graph.columns_among(factor_graph.nodes)
        self._impossible = self.graph.lineage[:, self.graph.columns_among(inputs.organism.absent)].any(axis=1)
        self._unseen = self._impossible | self._unseen_in_kingdom(taught)
        self._is_annotated = np.diff(own.direct.indptr) > 0

    def _users_annotations(self) -> AnnotationTable:
        inputs = self.cohort.inputs
        entries = [
            (row, fact.place, fact.evidence)
            for row, facts in enumerate(inputs.facts)
            for fact in facts
            if fact.place and not inputs.excluded[row] and inputs.ontology.is_component(fact.place)
        ]
        # A trained model keeps its proteins' labels, but not their kinds of evidence.
        stored = enumerate(self.cohort.stored.places if self.cohort.stored else ())
        entries += [
            (row, place, UNSTATED) for row, own in stored for place in own if inputs.ontology.is_component(place)
        ]
        return AnnotationTable.of(len(self.cohort), *(zip(*entries, strict=True) if entries else ([], [], [])))

    def _unseen_in_kingdom(self, taught: frozenset[str]) -> NDArray[np.bool_]:
        """The terms that no library protein of the organism's kingdom has, unless the user's labels teach them."""
        rows = np.flatnonzero(self.library.table["kingdom"] == self.cohort.inputs.organism.kingdom)
        if not len(rows):
            return np.zeros(len(self.graph), bool)
        places = self.annotated.table.direct[rows].sum(axis=0).reshape(-1, len(KINDS)).sum(axis=1)
        unseen = places @ self.annotated.implied == 0
        unseen[self.graph.lineage[self.graph.columns_among(taught)].any(axis=0)] = False
        return unseen

    def _hits_in_run(self) -> pd.DataFrame:
        """Close homologues and twins among the run's own annotated proteins."""
        distinct, proteins = self.cohort.material.distinct, self.cohort.inputs.proteins
        pairs = pd.DataFrame(self.cohort.material.hits.among(distinct.digests)).query("close")
        twins = pd.DataFrame({"first": range(len(distinct)), "second": range(len(distinct)), "similarity": 1.0})
        pairs = pd.concat([pairs, twins.assign(identity=1.0, first_start=0, second_start=0)])
        sides = {"first": "query_sequence", "second": "target_sequence"}
        sides |= {"first_start": "query_start", "second_start": "target_start"}
        turned = dict(zip(["second", "first", "second_start", "first_start"], sides.values(), strict=True))
        hits = pd.concat([pairs.rename(columns=sides), pairs.query("first != second").rename(columns=turned)])
        queries = pd.DataFrame({"query": range(len(self.cohort)), "query_sequence": distinct.of})
        targets = queries[self._is_annotated & proteins.has_sequence].drop_duplicates("query_sequence")
        hits = hits.merge(targets.set_axis(["target", "target_sequence"], axis=1)).merge(queries)
        hits = hits.query("query != target").assign(target=lambda hits: hits["target"] + len(self.library))
        return hits[["query", "target", "similarity", "identity", "query_start", "target_start"]]

    @cached_property
    def homologues(self) -> Homologues:
        """With `own` on the protein's own annotations, and `votes` on the hits that count as homologues.

        `votes_apart` takes its place where only the family votes, or only the others.
        """
        hits, excluded, sources = self.cohort.homologues.hits, self.cohort.inputs.excluded, self.cohort.sources
        hits = hits[~hits["target"].isin(hits["target"][hits["same"] & excluded[hits["query"]]])]
        hits = hits.assign(own=hits["same"], votes=~hits["same"] & (LIBRARY in sources))
        if self._is_annotated.any():
            rows, flags = np.flatnonzero(self._is_annotated), {"family": True, "same": False}
            own = pd.DataFrame({"query": rows, "target": rows + len(self.library), "similarity": 1.0, "identity": 1.0})
            parts = [hits, own.assign(own=True, votes=False, query_start=0, target_start=0, **flags)]
            if {LIBRARY, "homology"} & set(sources):
                parts.append(self._hits_in_run().assign(own=False, votes=True, **flags))
            hits = pd.concat(parts).sort_values(["query", "similarity", "target"], ascending=[True, False, True])
        hits = hits.reset_index(drop=True)
        hits["own"] &= ANNOTATIONS in sources
        voters, hits["votes_apart"] = hits[hits["votes"]], False
        hits.loc[voters.index, "votes"] = ~self._differ_in_signal(voters)
        # The nearest hit can silence others, which must not carry the family's annotations into a blind call.
        for _, part in voters.groupby("family"):
            hits.loc[part.index, "votes_apart"] = ~self._differ_in_signal(part)
        return Homologues(hits, len(self.cohort), self.annotated.table.direct.shape[0])

    def _differ_in_signal(self, hits: pd.DataFrame) -> NDArray[np.bool_]:
        targets, of = np.unique(hits["target"], return_inverse=True)
        proteins, count, located = self.cohort.inputs.proteins, len(self.library), self.locations_of(targets)
        ends = [
            (self.library.sequence(t) if t < count else proteins.sequences[t - count])[-4:] for t in targets.tolist()
        ]
        by_start, by_end = (located[list(places)].any(axis=1).to_numpy()[of] for places in (_BY_START, _BY_END))
        return differ_in_signal(hits, proteins, [ends[at] for at in of.tolist()], by_start, by_end)

    def locations_of(self, targets: NDArray[np.integer]) -> pd.DataFrame:
        """Annotated proteins by compartment, from the firmest kinds of evidence that each has."""
        labels = self.annotated.at(targets, [[CURATED], _FIRM, KINDS], self.reviser.compartments).toarray() > 0
        labels = labels.reshape(len(targets), 3, len(COMPARTMENTS.places))
        firmest = labels[np.arange(len(targets)), labels.any(axis=2).argmax(axis=1)]
        return pd.DataFrame(firmest, columns=list(COMPARTMENTS.places.values()))

    def widened(self, probabilities: NDArray) -> NDArray[np.float64]:
        """From the factor graph's terms to all, without those that the organism cannot have."""
        wide = np.zeros((len(probabilities), len(self.graph)))
        wide[:, self._columns] = probabilities
        wide[:, self._unseen] = 0
        return wide

    def revise(self, probabilities: NDArray, rows: NDArray[np.int64], remote: bool, family: bool) -> Revised:
        """Revises some rows' probabilities on the factor graph.

        Args:
            probabilities: Protein by the factor graph's terms.
            rows: Their rows in the cohort.
            remote: Whether homologues outside the protein's family vote.
            family: Whether its family votes, and its own annotations count.
        """
        found, before = self.homologues.among(rows), self.widened(probabilities)
        voters = found.matrix(voting(found.hits, remote, family))
        by_homologues = self.reviser.by_homologues(self.weights, before, voters, self.cohort.partial[rows])
        by_homologues[:, self._unseen] = 0
        own = found.matrix(found.hits["own"] & family)
        final = self.reviser.by_own(self.weights, by_homologues, own) if own.nnz else by_homologues.copy()
        final[:, self._impossible] = 0
        return Revised(before, by_homologues, self.reviser.consistent(final, self.reviser.curated(own)))

    def counted(self, rows: NDArray[np.int64], blind: bool) -> pd.DataFrame:
        """For some rows: whether a `homologue` voted, one of the `family` did, and `own` annotations count."""
        found = self.homologues.among(rows)
        hits = found.hits.assign(votes=voting(found.hits, True, not blind), own=found.hits["own"] & (not blind))
        targets, of = np.unique(hits["target"], return_inverse=True)
        hits = hits[(np.diff(self.annotated.at(targets, [KINDS]).indptr) > 1)[of]]  # more than the root
        chosen = {"homologue": hits["votes"], "family": hits["votes"] & hits["family"], "own": hits["own"]}
        return pd.DataFrame({name: np.isin(range(len(rows)), hits["query"][own]) for name, own in chosen.items()})

    def curated(self, rows: NDArray[np.int64]) -> Known:
        """The places that curators, or the user's own tables, give for some rows."""
        found, table = self.homologues.among(rows), self.annotated.table
        places = defaultdict(set)
        for row, column in zip(*(found.matrix(found.hits["own"]) @ table.direct).nonzero(), strict=True):
            if KINDS[column % len(KINDS)] == CURATED:
                places[row].add(table.places[column // len(KINDS)])
        return Known([frozenset(places[row]) for row in range(len(rows))], [frozenset()] * len(rows))

    def genes(self, rows: NDArray[np.int64]) -> list[str]:
        """The library's gene for each protein's sequence, from the organism's own entry if there are several."""
        hits = self.cohort.homologues.among(rows).hits.query("same")
        entries = self.library.table.iloc[hits["target"]].assign(row=hits["query"].to_numpy()).query("gene != ''")
        foreign = ~entries["taxon"].isin(list(map(str, self.cohort.inputs.organism.taxa)))
        best = entries.iloc[np.argsort(foreign.to_numpy(), kind="stable")].drop_duplicates("row")
        return best.set_index("row")["gene"].reindex(range(len(rows)), fill_value="").tolist()

    def support(self, rows: NDArray[np.int64], blind: bool) -> pd.DataFrame:
        """The homologues that counted most for some rows."""
        hits, inputs = self.homologues.among(rows).hits, self.cohort.inputs
        hits = hits[voting(hits, True, not blind)]
        weights = hits["similarity"] ** 2
        hits = hits.assign(weight=weights / weights.groupby(hits["query"]).transform("sum"))
        hits = hits.groupby("query").head(MOST_SUPPORT)
        targets, count = hits["target"].to_numpy(), len(self.library)
        entries = self.library.table.iloc[targets.clip(max=count - 1)][["accession", "gene", "species"]].to_numpy(
            object
        )
        for hit in np.flatnonzero(targets >= count).tolist():
            row = targets[hit] - count
            entries[hit] = inputs.proteins.ids[row], inputs.names[row].gene, inputs.organism.species
        names = np.array(COMPARTMENTS.locations, dtype=object)
        return pd.DataFrame(entries, columns=["other", "gene", "species"]).assign(
            id=np.array(inputs.proteins.ids, dtype=object)[rows[hits["query"]]],
            source=np.where(targets < count, LIBRARY, "homology"),
            weight=hits["weight"].to_numpy(),
            identity=hits["identity"].to_numpy(float).round(3),
            locations=[";".join(names[own]) for own in self.locations_of(targets).to_numpy()],
        )
