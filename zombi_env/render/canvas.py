"""Smooth shapes and the game's figures, drawn with Pillow and its built-in font."""

import functools
import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from zombi_env.errors import missing_extra

try:
    from PIL import Image, ImageDraw, ImageFont
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(missing_extra(error), name=error.name) from None

FINE = 2  # drawn this much larger and then shrunk, since Pillow's shapes have jagged edges
INK, PAPER, FLESH = "#1b1d24", "#f6f0e1", "#8fbf5a"


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * FINE)


def _supersampled(points: Sequence[float]) -> list[int]:
    return [round(value * FINE) for value in points]


class Canvas:
    """Boxes are left, top, right, bottom. Figures are placed by their middle."""

    def __init__(self, width: int, height: int, colour: str) -> None:
        self._image = Image.new("RGB", (width * FINE, height * FINE), colour)
        self._pen = ImageDraw.Draw(self._image)

    def pixels(self) -> NDArray[np.uint8]:
        return np.array(self._image.reduce(FINE))

    def box(self, box: Sequence[float], fill: str, radius: int = 0) -> None:
        self._pen.rounded_rectangle(_supersampled(box), radius * FINE, fill)

    def shape(self, points: Sequence[float], fill: str) -> None:
        self._pen.polygon(_supersampled(points), fill)

    def line(self, points: Sequence[float], fill: str, width: float = 1) -> None:
        self._pen.line(_supersampled(points), fill, round(width * FINE), joint="curve")

    def disc(self, x: float, y: float, radius: float, fill: str) -> None:
        self._pen.ellipse(_supersampled((x - radius, y - radius, x + radius, y + radius)), fill)

    def write(
        self, x: float, y: float, words: str, size: int, fill: str, side: str = "l", room: int = 999
    ) -> None:
        """One line, by its left, middle or right. It is cut to fit the room that it has."""
        font = _font(size)
        while len(words) > 3 and font.getlength(words) > room * FINE:
            words = words[:-4] + "..."
        self._pen.text((x * FINE, y * FINE), words, fill, font, anchor=side + "m")

    def token(self, x: float, y: float, seat: int, colour: str) -> None:
        self.disc(x, y, 10, colour)
        self.write(x, y, str(seat), 12, INK, "m")

    def survivor(self, x: float, y: float, seat: int, colour: str) -> None:
        self.box((x - 15, y - 5, x + 15, y + 24), colour, 10)
        self.box((x - 15, y + 12, x + 15, y + 24), colour, 3)
        self.disc(x, y - 15, 11, "#f3d5b5")
        for eye in (-4, 4):
            self.disc(x + eye, y - 16, 1.4, INK)
        self.write(x, y + 10, str(seat), 16, INK, "m")

    def zombie(self, x: float, y: float, seat: int | None = None, colour: str = "#4f6b45") -> None:
        """An ordinary zombie, or a player's in the rags of its team."""
        hem = [each for n in range(7) for each in (x + 13 - n * 26 / 6, y + 24 - n % 2 * 5)]
        self.line((x - 8, y + 1, x - 20, y - 2), FLESH, 4)
        self.shape((x - 12, y - 5, x + 11, y - 5, *hem), colour)
        self.disc(x - 2, y - 14, 10.5, FLESH)
        self.disc(x - 7, y - 16, 3, PAPER)
        self.disc(x + 1, y - 16, 2.2, PAPER)
        for eye in (-7.6, 0.6):
            self.disc(x + eye, y - 16, 1.1, INK)
        self.line((x - 7, y - 9, x - 4, y - 10, x - 2, y - 8, x + 2, y - 9.5), INK, 1)
        if seat is not None:
            self.write(x, y + 8, str(seat), 14, INK, "m")

    def card(self, x: float, y: float, face: str | None) -> None:
        """A weapon, ammo, or the back of a card."""
        self.box((x - 8, y - 10, x + 8, y + 10), PAPER if face else "#66708c", 3)
        if face == "weapon":
            barrel = (x - 6, y - 4, x + 6, y - 4, x + 6, y - 0.5, x - 1, y - 0.5)
            self.shape((*barrel, x - 2, y + 5, x - 6, y + 5), INK)
        elif face == "ammo":
            self.box((x - 2.5, y - 7, x + 2.5, y + 2), "#a8602a", 2)
            self.box((x - 2.5, y - 2, x + 2.5, y + 7), "#d9a520")
        else:
            self.shape((x, y - 5, x + 4, y, x, y + 5, x - 4, y), "#98a2bf")


def to_png(pixels: NDArray[np.uint8]) -> bytes:
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    return data.getvalue()
