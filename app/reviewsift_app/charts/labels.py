"""Overlap avoidance for scatter plot labels."""

from collections.abc import Sequence

_CHARACTER_WIDTH, _LINE_HEIGHT = 6.5, 15  # pixels
# Plotly's name for each side, and how far the label's centre moves, in its own widths and heights.
_POSITION_OFFSETS = {"middle right": (0.5, 0), "top center": (0, 1), "bottom center": (0, -1), "middle left": (-0.5, 0)}


def choose_label_positions(
    labels: Sequence[str], xs: Sequence[float], ys: Sequence[float], size: tuple[int, int]
) -> list[str]:
    """Greedily assign each label the position with the least overlap. `size` is the plot size in pixels."""
    points = list(zip(_scale_to_pixels(xs, size[0]), _scale_to_pixels(ys, size[1]), strict=True))
    occupied = [(x, y, 10.0) for x, y in points]  # centres and widths
    sides = []
    for label, (x, y) in zip(labels, points, strict=True):
        width = _CHARACTER_WIDTH * len(label)
        boxes = {
            side: (x + dx * (width + 16), y + dy * _LINE_HEIGHT, width) for side, (dx, dy) in _POSITION_OFFSETS.items()
        }
        overlaps = {side: sum(_compute_overlap(box, other) for other in occupied) for side, box in boxes.items()}
        sides.append(min(overlaps, key=overlaps.__getitem__))
        occupied.append(boxes[sides[-1]])
    return sides


def _scale_to_pixels(values: Sequence[float], pixels: int) -> list[float]:
    low, high = min(0, *values), max(values)
    return [(value - low) / (high - low or 1) * pixels for value in values]


def _compute_overlap(a: tuple[float, float, float], b: tuple[float, float, float]) -> float:
    return max((a[2] + b[2]) / 2 - abs(a[0] - b[0]), 0) * max(_LINE_HEIGHT - abs(a[1] - b[1]), 0)
