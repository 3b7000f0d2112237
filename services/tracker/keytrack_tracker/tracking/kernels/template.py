"""Linear templates of (height, width, 16) weights: scoring feature cells with one, and fitting one."""

import numpy as np
from numpy.typing import NDArray

from keytrack_tracker.tracking.arrays import Doubles, Floats
from keytrack_tracker.tracking.kernels.simd import broadcast, kernel, load, reduce_sum, store

_BLOCK = 6  # positions scored together
_NEAR = 2  # Positions within this many cells of the object are always examples.
_BACKGROUND = 0.05  # A position whose label is under this may score as low as it likes.


@kernel
def score_at(cells: Floats, template: Floats, top: int, left: int) -> float:
    """The dot product of the template with the cells from row `top` and column `left`."""
    height, width, _ = template.shape
    whole = broadcast(0)
    for i in range(height):
        row = broadcast(0)
        for j in range(width):
            row += load(cells, (top + i) * cells.shape[1] + left + j) * load(template, i * width + j)
        whole += row
    return float(reduce_sum(whole))


@kernel
def correlate(cells: Floats, template: Floats) -> Floats:
    """Valid correlation: (rows, columns, 16) cells give (rows - height + 1, columns - width + 1) scores."""
    height, width, _ = template.shape
    rows, columns = cells.shape[0] - height + 1, cells.shape[1] - width + 1
    scores = np.empty((rows, columns), np.float32)
    for y in range(rows):
        if columns < _BLOCK:
            for x in range(columns):
                scores[y, x] = score_at(cells, template, y, x)
            continue
        for block in range(0, columns, _BLOCK):
            # Six neighbouring sums share each load of the template, and fit in AVX2's sixteen registers.
            x = min(block, columns - _BLOCK)
            s0 = s1 = s2 = s3 = s4 = s5 = broadcast(0)
            for i in range(height):
                for j in range(width):
                    at, w = (y + i) * cells.shape[1] + x + j, load(template, i * width + j)
                    s0, s1 = s0 + w * load(cells, at), s1 + w * load(cells, at + 1)
                    s2, s3 = s2 + w * load(cells, at + 2), s3 + w * load(cells, at + 3)
                    s4, s5 = s4 + w * load(cells, at + 4), s5 + w * load(cells, at + 5)
            row = scores[y, x:]
            row[0], row[1], row[2] = reduce_sum(s0), reduce_sum(s1), reduce_sum(s2)
            row[3], row[4], row[5] = reduce_sum(s3), reduce_sum(s4), reduce_sum(s5)
    return scores


@kernel
def fit(
    template: Floats,
    windows: Floats,
    positions: Doubles,
    mask: Floats,
    ridge: float,
    blur: float,
    rounds: int,
    passes: int,
    negatives: int,
) -> None:
    """Updates the template in place, so that its response is a Gaussian of `blur` cells on the object.

    `windows` is (n, rows, columns, 16), and `positions` is the object's (n, 2) x and y in their score maps.
    This is ridge regression around the current template, by dual coordinate descent. The (height, width)
    `mask` is how freely each cell may change. The first round's examples are the positions near the object,
    each later round adds every window's highest scoring `negatives`, and each round makes `passes` over all
    examples.
    """
    height, width, _ = template.shape
    rows, columns = windows.shape[1] - height + 1, windows.shape[2] - width + 1
    most = len(windows) * ((2 * _NEAR + 1) ** 2 + rounds * negatives)
    examples = np.empty((most, 3), np.int64)
    labels, lengths, duals = np.empty(most), np.empty(most), np.zeros(most)
    taken = np.zeros((len(windows), rows, columns), np.bool_)
    blank = np.zeros((rows, columns), np.float32)
    count = 0
    for mining_round in range(rounds):
        for n in range(len(windows)):
            object_x, object_y = positions[n, 0], positions[n, 1]
            scores = correlate(windows[n], template) if mining_round else blank
            threshold = _nth_highest(scores, taken[n], negatives)
            limit = min(most, count + negatives + (mining_round == 0) * (2 * _NEAR + 1) ** 2)
            for y in range(rows):
                for x in range(columns):
                    near = abs(y - int(object_y + 0.5)) <= _NEAR and abs(x - int(object_x + 0.5)) <= _NEAR
                    if (near or scores[y, x] > threshold) and not taken[n, y, x] and count < limit:
                        taken[n, y, x] = True
                        examples[count, 0], examples[count, 1], examples[count, 2] = n, y, x
                        labels[count] = np.exp(-((y - object_y) ** 2 + (x - object_x) ** 2) / (2 * blur**2))
                        lengths[count] = _squared_length(windows[n], mask, y, x)
                        count += 1
        for visit in range(passes * count):
            k = visit * 7919 % count  # A prime stride: neighbours are alike, so shuffling converges faster.
            cells, y, x = windows[examples[k, 0]], examples[k, 1], examples[k, 2]
            change = (labels[k] - score_at(cells, template, y, x) - ridge * duals[k]) / (lengths[k] + ridge)
            if labels[k] < _BACKGROUND:
                change = min(change, -duals[k])
            if change:
                duals[k] += change
                _add(template, cells, mask, y, x, np.float32(change))


@kernel
def _nth_highest(scores: Floats, taken: NDArray[np.bool_], n: int) -> float:
    """The score that at most n positions not yet taken exceed, or 0 if that is higher."""
    highest = np.zeros(n + 1, np.float32)  # rising
    for y in range(scores.shape[0]):
        for x in range(scores.shape[1]):
            score = scores[y, x]
            if score > highest[0] and not taken[y, x]:
                k = 0
                while k < n and highest[k + 1] < score:
                    highest[k] = highest[k + 1]
                    k += 1
                highest[k] = score
    return float(highest[0])


@kernel
def _squared_length(cells: Floats, mask: Floats, top: int, left: int) -> float:
    whole = broadcast(0)
    for i in range(mask.shape[0]):
        row = broadcast(0)
        for j in range(mask.shape[1]):
            cell = load(cells, (top + i) * cells.shape[1] + left + j)
            row += cell * cell * mask[i, j]
        whole += row
    return float(reduce_sum(whole))


@kernel
def _add(template: Floats, cells: Floats, mask: Floats, top: int, left: int, amount: np.float32) -> None:
    height, width = mask.shape
    for i in range(height):
        for j in range(width):
            cell = load(cells, (top + i) * cells.shape[1] + left + j)
            store(template, i * width + j, load(template, i * width + j) + cell * (amount * mask[i, j]))


@kernel
def parabola_peak(before: float, middle: float, after: float, limit: float) -> float:
    """Where the parabola through three scores peaks, in steps from the middle one, within the limit."""
    second_difference = min(before - 2 * middle + after, -0.01)
    return min(max((before - after) / (2 * second_difference), -limit), limit)


@kernel
def subcell_peak(scores: Floats, y: int, x: int) -> tuple[float, float]:
    """The x and y of the peak at this position, to a fraction of a cell."""
    rows, columns = scores.shape
    here = scores[y, x]
    dx = parabola_peak(scores[y, x - 1], here, scores[y, x + 1], 0.6) if 0 < x < columns - 1 else 0.0
    dy = parabola_peak(scores[y - 1, x], here, scores[y + 1, x], 0.6) if 0 < y < rows - 1 else 0.0
    return x + dx, y + dy


@kernel
def inner_products(samples: Floats) -> Doubles:
    """The (n, n) dot products of (n, rows, columns, 16) samples. BLAS would start threads for them."""
    products = np.empty((len(samples), len(samples)))
    for i in range(len(samples)):
        for j in range(i + 1):
            products[i, j] = products[j, i] = score_at(samples[i], samples[j], 0, 0)
    return products
