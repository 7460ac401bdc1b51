"""Run every check: put right what is plain, and stop at what is not."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..feedback import Feedback, in_threads
from ..i18n import tr
from ..registry.assemble import Registry
from . import coverage, parts, people, records, unused, years
from .findings import Finding, Kind
from .places import Places
from .repeats import repeats


def audit(
    registry: Registry, places: Places, accepted: Collection[Kind], feedback: Feedback
) -> tuple[Registry, list[Finding]]:
    """The registry without the districts that it plainly does not cover, and the findings.

    Raises an InputError with all findings that are not `accepted`.
    """
    cases, expected = _counts(registry)
    totals = cases.sum(axis=1), expected.sum(axis=1)
    findings = list(records.recoded_districts(registry, *totals, places))
    empty = coverage.not_covered(*totals, places) & registry.covered
    if empty.any():
        evidence = tr(
            "'{layer}': {count} districts form blocks with no case, where many are expected: "
            "{names}.",
            layer=places.layer,
            count=empty.sum(),
            names=places.listed(empty),
        )
        if Kind.NO_CASES in accepted:
            findings.append(Finding(Kind.NO_CASES, evidence, ""))
        else:
            outcome = tr("They are taken as not covered: NULL, and out of every total.")
            feedback.warn(f"{evidence} {outcome}")
            cube, covered = registry.cube.without(empty), registry.covered & ~empty
            registry = replace(registry, cube=cube, covered=covered)
            cases, expected = _counts(registry)
    for found in in_threads(list, _checks(registry, cases, expected, places)):
        feedback.check()
        findings += found
    if unaccepted := [each.as_error() for each in findings if each.kind not in accepted]:
        summary = tr("The rates could be wrong, so none were made. The audit found:")
        raise InputError(summary, parts=unaccepted)
    for finding in findings:
        feedback.info(tr("Accepted: {finding}", finding=finding.evidence))
    return registry, findings


def _counts(registry: Registry) -> tuple[np.ndarray, np.ndarray]:
    """Cases and expected cases by district and year, where there are people."""
    expected = np.nan_to_num(registry.cube.expected(registry.cube.rates_by_age()))
    return registry.cube.cases.sum(axis=(2, 3)) * (expected > 0), expected


def _checks(
    registry: Registry, cases: np.ndarray, expected: np.ndarray, places: Places
) -> Iterator[Iterator[Finding]]:
    yield unused.unused_columns(registry)
    yield records.lost_rows(registry, places)
    yield repeats(registry, places)
    yield records.unknown_sexes(registry)
    yield records.coded_ages(registry)
    yield people.too_small(registry, places)  # before the years, whose findings it may explain
    yield people.gaps(registry, places)
    yield records.regions_of_one_sex(registry, places)
    yield coverage.thin_regions(cases.sum(axis=1), expected.sum(axis=1), places)
    if registry.period.years and cases.shape[1] > 1:
        table = registry.ledger.all.name
        yield years.odd_years(cases, expected, registry.period.years, table, places)
    yield years.lone_year(registry)
    yield years.part_years(registry, places)
    yield people.unsplit_sexes(registry)
    yield people.wrong_years(registry)
    yield parts.nested_codes(registry, places)
