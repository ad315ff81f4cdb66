"""The learned factors, on made-up predictors whose worth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known
from fuseloc.data.locations import LOWRES
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.fgga.fused.factors import Factors, at_places, carried_over, plain_weights, products, with_sets
from fuseloc.fgga.fused.fitting import fit_factors
from fuseloc.fgga.fused.likelihood import Likelihood, base_odds
from fuseloc.fgga.fused.observed import SEQUENCE, observe, observe_sequence
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.measures import calibration_error

ONTOLOGY = load_ontology()
LOCATIONS = list(LOWRES.places.values())[:4]
GRAPH = TermGraph.from_ontology(ONTOLOGY, LOCATIONS)
PLACES = with_sets(GRAPH, LOCATIONS)
COUNT, TRAINING = 5000, 2500
IDS = [f"p{number}" for number in range(COUNT)]
TRUTH = np.random.default_rng(0).integers(4, size=COUNT)


def predictor(name, skill, seed, coverage=1.0):
    random = np.random.default_rng(seed)
    scores = softmax(
        skill * (skill * np.eye(4)[TRUTH] + random.standard_normal((COUNT, 4)))
        + 0.3 * random.standard_normal((COUNT, 4)),
        axis=1,
    )
    return Evidence(name, pd.DataFrame(scores, IDS, LOCATIONS)[random.random(COUNT) < coverage])


def fitted(predictors, truth=TRUTH):
    """Accuracy and calibration error on the proteins that the fit did not see."""
    known = Known([frozenset({LOCATIONS[location]}) for location in truth], [frozenset(LOCATIONS)] * COUNT)
    labels = known.without(np.arange(COUNT) >= TRAINING).labels(PLACES, ONTOLOGY)
    base = observe_sequence(GRAPH, np.tile(base_odds(GRAPH, labels, PLACES)[:, None], COUNT), LOCATIONS)
    observations = [base, *(observe(part, IDS, GRAPH, ONTOLOGY, LOCATIONS, base, True) for part in predictors)]
    factors = fit_factors(Factors(GRAPH, {SEQUENCE: plain_weights(GRAPH, 1)}), observations, labels, PLACES, LOCATIONS)
    probabilities = at_places(GRAPH, products(GRAPH, factors.odds(observations)), LOCATIONS)[TRAINING:]
    tested = truth[TRAINING:]
    return (probabilities.argmax(axis=1) == tested).mean(), calibration_error(np.eye(4)[tested], probabilities)


GOOD = [predictor("a", 1.2, 1), predictor("b", 1.2, 2, coverage=0.7)]


@pytest.fixture(scope="module")
def baseline():
    return fitted(GOOD)


def test_two_predictors_beat_one_and_are_calibrated(baseline):
    assert baseline[0] > fitted(GOOD[:1])[0] + 0.05
    assert baseline[1] < 0.025


def test_a_random_predictor_or_five_copies_change_little(baseline):
    copies = [Evidence(f"copy{number}", GOOD[0].scores) for number in range(5)]
    for extra in ([predictor("noise", 0, 3)], copies):
        assert fitted([*GOOD, *extra]) == pytest.approx(baseline, abs=0.012)


def test_shuffled_labels_give_chance():
    assert fitted(GOOD, np.random.default_rng(4).permutation(TRUTH))[0] == pytest.approx(0.25, abs=0.03)


def test_the_gradient_is_the_slope_of_the_loss():
    random = np.random.default_rng(5)
    odds = random.normal(1.5, 1, (len(GRAPH), 6))
    labels = random.choice([0, 1, np.nan], (len(PLACES), 6))
    likelihood, step = Likelihood(GRAPH, PLACES, dict.fromkeys(LOCATIONS, 3)), 1e-4 * random.standard_normal(odds.shape)
    rise = likelihood(odds + step, labels)[0] - likelihood(odds - step, labels)[0]
    assert 2 * (likelihood(odds, labels)[1] * step).sum() == pytest.approx(rise, rel=1e-3)


def test_probabilities_carry_over_to_a_larger_graph():
    odds = np.random.default_rng(6).normal(0, 2, (len(GRAPH), 5))
    larger = TermGraph.from_ontology(ONTOLOGY, [*LOCATIONS, "GO:0005730"])
    carried = at_places(larger, products(larger, carried_over(GRAPH, odds, larger)), GRAPH.nodes)
    assert carried == pytest.approx(products(GRAPH, odds), abs=1e-6)
