"""Standard populations in eighteen bands, 0-4 to 85+."""

from __future__ import annotations

from typing import NamedTuple

from ..i18n import Phrase, phrase


class Standard(NamedTuple):
    name: Phrase
    weights: tuple[int, ...]


# fmt: off
STANDARDS = (
    Standard(phrase("World (Segi 1960)"), (
        12000, 10000, 9000, 9000, 8000, 8000, 6000, 6000, 6000,
        6000, 5000, 4000, 4000, 3000, 2000, 1000, 500, 500)),
    Standard(phrase("WHO 2000-2025"), (
        8860, 8690, 8600, 8470, 8220, 7930, 7610, 7150, 6590,
        6040, 5370, 4550, 3720, 2960, 2210, 1520, 910, 630)),
    Standard(phrase("Europe 1976"), (
        8000, 7000, 7000, 7000, 7000, 7000, 7000, 7000, 7000,
        7000, 7000, 6000, 5000, 4000, 3000, 2000, 1000, 1000)),
    Standard(phrase("Europe 2013"), (
        5000, 5500, 5500, 5500, 6000, 6000, 6500, 7000, 7000,
        7000, 7000, 6500, 6000, 5500, 5000, 4000, 2500, 2500)),
    Standard(phrase("US 2000"), (
        18986520, 19919840, 20056779, 19819518, 18257225, 17722067, 19511370, 22179956, 22479229,
        19805793, 17224359, 13307234, 10654272, 9409940, 8725574, 7414559, 4900234, 4259173)),
)
# fmt: on
