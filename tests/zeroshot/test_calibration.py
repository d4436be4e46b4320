import numpy as np
import pytest

from mirage.zeroshot.calibration import sweep
from mirage.zeroshot.evaluation import ZeroShotEvaluation

# Pairs A and B are seen, C and D unseen. With a bias b on C and D, an image is right when:
#                A  B  C  D    shows  at top 1    at top 2   at top 3
SCORES = np.array(
    [
        [5, 1, 2, 0],  #       A      b < 3       b < 5      always
        [0, 2, 3, 1],  #       B      b < -1      b < 1      always
        [4, 3, 1, 0],  #       B      never       b < 2      b < 3
        [3, 0, 2, 1],  #       C      b > 1       b > -2     always
        [6, 5, 0, 2],  #       D      b > 4       b > 3      always
        [2, 0, 4, 3],  #       D      never       b > -1     b > -3
    ],
    dtype=float,
)  # fmt: skip
LABELS = np.array([0, 1, 1, 2, 3, 3])


def test_the_worked_case_gives_this_curve():
    curve = sweep(SCORES, LABELS, seen_pairs=2)
    assert curve.biases.tolist() == [-2, 0, 2, 3.5, 5]
    assert curve.seen * 3 == pytest.approx([2, 1, 1, 0, 0])
    assert curve.unseen * 3 == pytest.approx([0, 0, 1, 1, 2])
    assert curve.best_bias == 2


def test_the_worked_case_gives_these_figures():
    curves = {top: sweep(SCORES, LABELS, 2, top) for top in (1, 2, 3)}
    metrics = ZeroShotEvaluation("test", 6, 2, 2, curves, 0, 0).metrics()
    # Each rise of unseen accuracy, 1/3, times the seen accuracy at that bias:
    assert metrics["auc"] == pytest.approx(1 / 3 * (1 / 3 + 0))
    assert metrics["auc_top2"] == pytest.approx(1 / 3 * (1 + 1 + 1 / 3))
    assert metrics["auc_top3"] == pytest.approx(1)
    assert metrics["best_seen"] == pytest.approx(2 / 3)
    assert metrics["best_unseen"] == pytest.approx(2 / 3)
    assert metrics["best_harmonic_mean"] == pytest.approx(1 / 3)


def test_the_mean_is_harmonic_not_geometric():
    curve = sweep(SCORES[[0, 3, 4, 5]], LABELS[[0, 3, 4, 5]], 2)
    assert curve.harmonic_means.max() == pytest.approx(2 * 1 * (1 / 3) / (1 + 1 / 3))


def test_a_scorer_that_cannot_choose_earns_nothing():
    curve = sweep(np.zeros((6, 4)), LABELS, 2)
    assert curve.auc == curve.seen.max() == curve.unseen.max() == curve.harmonic_means.max() == 0


@pytest.mark.parametrize("top", [1, 2, 3])
@pytest.mark.parametrize(("seen", "unseen"), [(1, 1), (2, 1), (1, 4), (6, 5)])
def test_the_sweep_agrees_with_ranking_again_at_every_bias(seen, unseen, top):
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 9, (80, seen + unseen)).astype(float)  # with many ties
    labels = np.arange(80) % (seen + unseen)

    def accuracies(bias):
        biased = scores + bias * (np.arange(seen + unseen) >= seen)
        right = (biased >= biased[np.arange(80), labels, None]).sum(axis=1) <= top
        return right[labels < seen].mean(), right[labels >= seen].mean()

    curve = sweep(scores, labels, seen, top)
    found = set(zip(curve.seen.round(9), curve.unseen.round(9), strict=True))
    assert found == {tuple(np.round(accuracies(bias), 9)) for bias in np.arange(-9.5, 10)}
