"""The calibration-bias sweep: seen against unseen accuracy, as a bias on the unseen pairs' scores grows.

An image changes between right and wrong at one bias only, its turning point. So sorting the turning
points gives the whole curve exactly, with no grid of biases.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Curve:
    """The accuracies on images of seen and of unseen pairs at rising `biases`, one for each step."""

    biases: Floats
    seen: Floats
    unseen: Floats

    @property
    def auc(self) -> float:
        heights = (np.append(self.seen[0], self.seen[:-1]) + self.seen) / 2
        return float(np.diff(self.unseen, prepend=0) @ heights)

    @property
    def harmonic_means(self) -> Floats:
        return 2 * self.seen * self.unseen / np.maximum(self.seen + self.unseen, np.finfo(float).tiny)

    @property
    def best_bias(self) -> float:
        """The bias with the best harmonic mean; of several, the nearest to zero."""
        means = self.harmonic_means
        return float(min(self.biases[means == means.max()], key=abs))


def sweep(scores: NDArray[np.floating], labels: NDArray[np.integer], seen_pairs: int, top: int = 1) -> Curve:
    """The curve for `scores` [images, pairs], whose first `seen_pairs` columns are the seen pairs.

    An image is right if fewer than `top` other pairs score as high as its own, `labels` [images].
    """
    seen, unseen = scores[labels < seen_pairs], scores[labels >= seen_pairs]
    own, others = labels[labels < seen_pairs], labels[labels >= seen_pairs] - seen_pairs
    right_below = np.sort(_leads(seen[:, :seen_pairs], own, seen[:, seen_pairs:], top))
    right_above = np.sort(-_leads(unseen[:, seen_pairs:], others, unseen[:, :seen_pairs], top))
    biases = _around(np.concatenate([right_below, right_above]))
    return Curve(
        biases,
        1 - np.searchsorted(right_below, biases) / len(right_below),
        np.searchsorted(right_above, biases) / len(right_above),
    )


def _leads(
    own_kind: NDArray[np.floating], labels: NDArray[np.integer], other_kind: NDArray[np.floating], top: int
) -> Floats:
    """How far the other kind's scores can rise before each image's pair leaves the `top`; may be infinite."""
    images = np.arange(len(labels))
    truth = own_kind[images, labels]
    room = top - (own_kind >= truth[:, None]).sum(axis=1)  # how many of the other kind may pass it
    padded = np.pad(other_kind, ((0, 0), (0, top)), constant_values=-np.inf)
    rivals = -np.partition(-padded, range(top), axis=1)[:, :top]
    return np.where(room < 0, -np.inf, truth.astype(np.float64) - rivals[images, room.clip(0)])


def _around(points: Floats) -> Floats:
    """A value before, between and after the distinct finite points."""
    finite = np.unique(points[np.isfinite(points)])
    if not len(finite):
        return np.zeros(1)
    return np.concatenate([finite[:1] - 1, (finite[:-1] + finite[1:]) / 2, finite[-1:] + 1])
