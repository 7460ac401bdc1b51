"""Cases in a part of a district that the district's population leaves out."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..tables.codes import Matches


def in_unpeopled_parts(cases: Matches, people: pd.DataFrame) -> np.ndarray:
    """For each case, whether it lives in such a part, and so would raise its district's rate.

    `people` is `PopulationRows.frame`. A district with no population at all does not count.
    """
    listed = people[["district", "village"]].drop_duplicates().to_numpy().tolist()
    given = {(district, str(part)[1:]) for district, part in listed}
    above = {(district, part[:end]) for district, part in given for end in range(len(part))}
    rows = pd.DataFrame(cases._asdict())

    def unpeopled(district: int, part: str) -> bool:
        within = any((district, part[:end]) in given for end in range(len(part) + 1))
        return (district, "") in above and not within and (district, part) not in above

    places = rows.drop_duplicates().to_numpy().tolist()
    verdicts = np.array([unpeopled(district, str(part)[1:]) for district, part in places], bool)
    return verdicts[rows.groupby(list(rows), sort=False).ngroup()]
