"""Rectangles on the display."""

from __future__ import annotations

from typing import NamedTuple


class Bounds(NamedTuple):
    """Pixels from the top left corner. The right and bottom edges lie outside."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return max(0, self.right - self.left)

    @property
    def height(self) -> int:
        return max(0, self.bottom - self.top)

    @property
    def area(self) -> int:
        left, top, right, bottom = self
        return (right - left) * (bottom - top) if right > left and bottom > top else 0

    @property
    def centre(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def overlaps(self, other: Bounds) -> bool:
        left, top, right, bottom = self
        return left < other[2] and other[0] < right and top < other[3] and other[1] < bottom

    def clip(self, other: Bounds) -> Bounds:
        """The part that lies inside `other`; its area is 0 when there is none."""
        return Bounds(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def without(self, other: Bounds) -> list[Bounds]:
        """The largest rectangles, one on each side, that remain beside `other`."""
        if not self.overlaps(other):
            return [self]
        sides = (
            self._replace(bottom=other.top),
            self._replace(top=other.bottom),
            self._replace(right=other.left),
            self._replace(left=other.right),
        )
        return [side for side in sides if side.area]
