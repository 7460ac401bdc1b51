import contextlib
import datetime
import math

import numpy as np
import pandas as pd
import pytest

from cca_incidence.cca_qgis_plugin.core.errors import InputError
from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.tables import (
    ages,
    codes,
    dates,
    headers,
    numbers,
    sex,
    sites,
)
from cca_incidence.cca_qgis_plugin.core.tables.table import Table
from cca_incidence.cca_qgis_plugin.layers.read.table_files import read_file
from tests.support.helpers import close


def column(*cells):
    return Table("t", pd.DataFrame({"c": np.array(cells, object)})).column("c")


@pytest.mark.parametrize(
    ("cells", "large", "expected"),
    [
        (["12,5", "1.234,5", "7"], False, [12.5, 1234.5, 7]),
        (["1,234", "12,5"], False, [1.234, 12.5]),
        (["1,245", "936"], False, [1245, 936]),
        (["2,156", "1,665"], True, [2156, 1665]),
        (["2.150", "1.665", "820"], True, [2150, 1665, 820]),
        (["13.726", "100.561", "14"], False, [13.726, 100.561, 14]),
        (
            ["1 234", "1\u00a0234,5", "๑๒", "−3", "1e3", "n/a"],
            False,
            [1234, 1234.5, 12, -3, 1000, np.nan],
        ),
        ([2.156, "3"], True, [2.156, 3]),
    ],
)
def test_numbers(cells, large, expected):
    close(numbers.parse_numbers(column(*cells), large), expected)


@pytest.mark.parametrize(
    ("cells", "large"),
    [
        (["1,245", "2,100"], False),
        (["2.156", "821"], True),
        (["12,5", "12.5"], False),
        (["12 mm"], False),
    ],
)
def test_unclear_numbers(cells, large):
    with pytest.raises(InputError, match="column 'c'"):
        numbers.parse_numbers(column(*cells), large)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("29/2/2559", (2016, 2, 29)),
        ("2559-02-29", (2016, 2, 29)),
        ("29 ก.พ. 2559", (2016, 2, 29)),
        ("๒๙ กุมภาพันธ์ พ.ศ. ๒๕๕๙", (2016, 2, 29)),
        ("Monday, February 29th, 2016", (2016, 2, 29)),
        ("29FEB2016", (2016, 2, 29)),
        ("2016-02-29T23:59:00+07:00", (2016, 2, 29)),
        ("42429.75", (2016, 2, 29)),
        (datetime.datetime(2558, 7, 20), (2015, 7, 20)),
        (20160229, (2016, 2, 29)),
        ("20160299", (2016, 2, 0)),
        ("20169999", (2016, 0, 0)),
        ("2016-02", (2016, 2, 0)),
        ("Feb 2016", (2016, 2, 0)),
        (2559.0, (2016, 0, 0)),
        ("ปี 2555", (2012, 0, 0)),
        ("29/2/2559 10.30 น.", (2016, 2, 29)),
        ("20160229103000", (2016, 2, 29)),
        ("29Feb2016:00:00:00", (2016, 2, 29)),
        ("7022560", (2017, 2, 7)),
        ("99999999", (0, 0, 0)),
    ],
)
def test_dates(cell, expected):
    assert tuple(np.ravel(dates.parse_dates(column(cell)))) == expected


@pytest.mark.parametrize(
    "cells", [["1/2/2016"], ["13/2/2016", "2/13/2016"], ["29/2/59"], ["2015-02-29"]]
)
def test_unclear_dates(cells):
    with pytest.raises(InputError, match="2016-02-29"):
        dates.parse_dates(column(*cells))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["02/29/16", "99/99/17", "12/31/99", "99/99/99"], [2016, 2017, 1999, 0]),
        (["29/2/59", "1/10/64", "5 ก.พ. 50"], [2016, 2021, 2007]),
        (["16-02-29", "21-12-01", "13-05-30"], [2016, 2021, 2013]),
        (["Jan-18", "2019-03-01", "15"], [2018, 2019, 2015]),
    ],
)
def test_the_period_settles_two_digit_years(cells, expected):
    assert list(dates.parse_dates(column(*cells), True, range(2012, 2022)).year) == expected


@pytest.mark.parametrize("cells", [["1/2/95"], ["13/02/16"], ["1/2/16", "1/2/59"]])
def test_two_digit_years_that_the_period_does_not_settle(cells):
    with pytest.raises(InputError, match="two-digit year"):
        dates.parse_dates(column(*cells), True, range(2012, 2022))


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%m/%d/%y", "%y-%m-%d", "%d-%b-%y"])
def test_random_dates_with_two_digit_years(spelling):
    days = pd.Timestamp("2011-06-01") + pd.to_timedelta(
        np.random.default_rng(2).integers(0, 3800, 500), "D"
    )
    read = dates.parse_dates(column(*days.strftime(spelling)), years=range(2012, 2022))
    close(read, [days.year, days.month, days.day])


def test_completed_years_agree_with_dateutil():
    from dateutil.relativedelta import relativedelta

    random = np.random.default_rng(1)
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(0, 700, 3000), "D")
    seen = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(0, 700, 3000), "D")
    born_at, seen_at = (
        dates.parse_dates(column(*days.strftime("%d/%m/%Y"))) for days in (born, seen)
    )
    assert list(dates.completed_years(born_at, seen_at)) == [
        relativedelta(s, b).years for s, b in zip(seen, born)
    ]


BANDS = {
    (5, 9): [
        "5-9",
        "05 – 09",
        "5 to 9 years",
        "age_5_9",
        "อายุ 5-9 ปี",
        "9-May",
        "5-Sep",
        "9-พ.ค.",
        "5/9/2024",
        "45421",
        datetime.date(2024, 9, 5),
        "'5-9",
    ],
    (10, 14): [
        "Oct-14",
        "14-Oct",
        "10/1/2014",
        "2024-10-14",
        "41913",
        "X10.14",
        datetime.date(2014, 10, 1),
    ],
    (1, 4): ["4-Jan", "1-Apr"],
    (0, 4): ["<5", "Under 5", "≤4", "น้อยกว่า 5 ปี", "00-04"],
    (85, math.inf): [
        "85+",
        "85 and over",
        "≥85",
        ">=85",
        "85 ปีขึ้นไป",
        "85plus",
        "85 years or older",
        "85-",
    ],
    (64, None): ["64", 64.0, "64.9", "64 ปี", "64 ปี 3 เดือน", "64y"],
}


@pytest.mark.parametrize(
    ("cell", "expected"), [(c, band) for band, cells in BANDS.items() for c in cells]
)
def test_age_bands(cell, expected):
    assert ages.parse_bands(column(cell))[0][:2] == expected


@pytest.mark.parametrize(
    ("listed", "cells", "expected"),
    [
        (
            "C22.1, C24.0",
            ["C22.1", "c221", "221", "C24.0 bile duct", "C22.0", "C24", ""],
            [0, 0, 0, 0, 1, 2, 3],
        ),
        ("C22.1 and C24.0/C24.9", ["M8160/3 C22.1", "C24.0", "C24.9"], [0, 0, 0]),
        ("C24.0", [22.1, 24.0], [1, 0]),
        ("C01.9", [19, 190], [0, 1]),
        ("C22; C00-C14", ["C22.9", "C22", "C14.8", "C15.0"], [0, 0, 0, 1]),
        ("c50.9 C24", ["C50.911", "C24.1"], [0, 0]),
    ],
)
def test_sites(listed, cells, expected):
    assert list(sites.match_sites(column(*cells), sites.parse_site_list(listed))) == expected


def test_sex():
    cells = ["M", "ช", "1.0", "1 = Male", "Women", "ญ.", 2, "9", None, "รวม"]
    assert list(sex.parse_sex(column(*cells))) == [0, 0, 0, 0, 1, 1, 1, 2, 2, 3]


PIECES = [
    *"0123456789" * 3,
    *" .,-/:+<>e'\"_=²٣\n\0",
    "may",
    "ปี",
    "๕",
    "2559",
    "99",
    "1e999",
    "C",
    "9" * 30,
    "9" * 5000,
]
PARSERS = [
    numbers.parse_numbers,
    dates.parse_dates,
    lambda cells: dates.parse_dates(cells, years=range(2012, 2022)),
    ages.parse_bands,
    sex.parse_sex,
    codes.AreaCodes,
    codes.AreaCodes(column("400101", "TH400102")).match,
    lambda cells: sites.match_sites(cells, [("c221", "c221")]),
    lambda cells: sites.parse_site_list(cells.texts[0]),
    lambda cells: sex.split_header(cells.texts[0]),
]


@pytest.mark.parametrize("parser", PARSERS)
def test_arbitrary_cells_raise_only_our_error(parser):
    random, odd, parsed = np.random.default_rng(7), [None, np.nan, np.inf, -1, 1e300, True, b"x"], 0
    for _ in range(1500):
        cells = [
            "".join(PIECES[n] for n in random.integers(len(PIECES), size=random.integers(9)))
            for _ in range(random.integers(1, 3))
        ]
        with contextlib.suppress(InputError):
            parser(column(*cells, *[odd[random.integers(len(odd))]] * (random.random() < 0.2)))
            parsed += 1
    assert parsed > 10


def test_arbitrary_files_raise_only_our_error(tmp_path):
    random, parsed = np.random.default_rng(8), 0
    pieces = [
        b"a",
        b"b",
        b"1",
        b",",
        b";",
        b"\t",
        b'"',
        b"\n",
        b"\r",
        b" ",
        b"\xff\xfe",
        b"\0",
        b"\xe0",
        b"a,b\n",
        b"1,2\n",
    ]
    for number in range(600):
        path = tmp_path / ("t.xlsx" if number % 50 == 0 else "t.csv")
        path.write_bytes(
            b"".join(pieces[n] for n in random.integers(len(pieces), size=random.integers(14)))
        )
        with contextlib.suppress(InputError):
            read_file(
                path, "", headers.Request("t", ["a", "b"][: number % 3], others=True), Feedback()
            )
            parsed += 1
    assert parsed > 10


@pytest.mark.parametrize(
    ("youngest", "band", "oldest"),
    [
        ("Y_LT5", "Y{}-{}", "Y_GE85"),
        ("Y0T4", "Y{}T{}", "Y_GE85"),
        ("Menor de 5 anos", "{} a {} anos", "85 anos e mais"),
        ("Moins de 5 ans", "De {} à {} ans", "85 ans ou plus"),
        ("unter 5 Jahre", "{0} bis unter {2} Jahre", "85 Jahre und mehr"),
        ("0～4歳", "{}～{}歳", "85歳以上"),
        ("Dưới 5 tuổi", "{}-{} tuổi", "85 tuổi trở lên"),
    ],
)
def test_age_bands_in_any_language(youngest, band, oldest):
    labels = [youngest, *(band.format(a, a + 4, a + 5) for a in range(5, 85, 5)), oldest]
    expected = [*((age, age + 4) for age in range(0, 85, 5)), (85, math.inf)]
    assert [band[:2] for band in ages.parse_bands(column(*labels))] == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["C22", "C24", "C50"],
        ["6 meses", "7 meses", "9 meses"],
        ["0 a 4 anos", "5 a 9 anos", "10 a 14 anos", "grupo 7"],
        ["หมู่ 1", "หมู่ 2", "หมู่ 3"],
    ],
)
def test_other_numbers_are_not_ages(cells):
    with pytest.raises(InputError, match="not an age"):
        ages.parse_bands(column(*cells))
