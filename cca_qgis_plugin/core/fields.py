"""Every field that the algorithms write, declared once. Light enough to import at start-up."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from .i18n import Phrase, phrase
from .learners.catalogue import MODELS, short_key


class Reveals(Enum):
    """What a reader could learn about cases from a field."""

    NOTHING = auto()
    TOTAL = auto()  # it is made from all the cases, and tells of them only if they are very few
    CASES = auto()  # the district's count
    CASES_BY_SEX = auto()
    TARGET = auto()  # whatever the target of a model reveals
    OTHERS = auto()  # it is a sum over other districts, which could be solved for their counts


@dataclass(frozen=True)
class Field:
    name: str
    label: Phrase | str
    reveals: Reveals = Reveals.NOTHING
    kind: type = float
    unit: Phrase | str = ""
    part: Phrase | str = ""  # such as a limit of the quantity that `label` names
    target: str | None = None  # for a field in the unit of a model's target: that target's alias
    scope: str = ""  # the sex and the years that it is for

    @property
    def tells_of_a_district(self) -> bool:
        return self.reveals not in (Reveals.NOTHING, Reveals.TOTAL)

    @property
    def alias(self) -> str:
        text = f"{self.label} ({self.unit})" if self.unit else str(self.label)
        text += f", {self.part}" if self.part else ""
        return _DASH.join(filter(None, (text, self.target, self.scope)))


Fields = tuple[Field, ...]
_DASH = " – "

_PER_100_000, _FLAG = phrase("per 100,000"), phrase("1 = yes")
_CASES, _BY_SEX = Reveals.CASES, Reveals.CASES_BY_SEX
_TARGET, _TOTAL = Reveals.TARGET, Reveals.TOTAL


def _with_limits(field: Field, stem: str = "") -> Fields:
    stem = stem or field.name
    return (
        field,
        replace(field, name=f"{stem}_lo", part=phrase("lower 95% limit")),
        replace(field, name=f"{stem}_hi", part=phrase("upper 95% limit")),
    )


def zonal(prefix: str) -> Fields:
    name, unit = (phrase("Elevation"), phrase("m")) if prefix == "elev" else (prefix, "")
    cover = phrase("{name}, share of the district with data", name=name)
    return (
        Field(f"{prefix}_mean", phrase("{name}, mean", name=name), unit=unit),
        Field(f"{prefix}_sd", phrase("{name}, standard deviation", name=name), unit=unit),
        Field(f"{prefix}_min", phrase("{name}, minimum", name=name), unit=unit),
        Field(f"{prefix}_max", phrase("{name}, maximum", name=name), unit=unit),
        Field(f"{prefix}_cover", cover, unit="0-1"),
    )


WATER = (
    Field("water_km", phrase("Distance to water, mean"), unit=phrase("km")),
    Field("water_ctr", phrase("Distance to water from the centroid"), unit=phrase("km")),
)
RAIN = Field("rain_mm", phrase("Annual rain"), unit=phrase("mm"))
TEMPERATURE = Field("temp_c", phrase("Mean temperature"), unit="°C")
CLIMATE = (RAIN, TEMPERATURE)

ASR = Field("asr", phrase("ASR"), _CASES, unit=_PER_100_000)
SUMMED_IN = Field("summed_in", phrase("Its region, if that field has an unusual name"), kind=str)
RATES = (
    Field("cases", phrase("Cases"), _CASES, int),
    Field("pyears", phrase("Person-years")),
    Field("crude", phrase("Crude rate"), _CASES, unit=_PER_100_000),
    *_with_limits(ASR),
    replace(ASR, name="asr_se", part=phrase("standard error")),
    Field("cases_m", phrase("Male cases"), _BY_SEX, int),
    *_with_limits(Field("asr_m", phrase("Male ASR"), _BY_SEX, unit=_PER_100_000)),
    Field("cases_f", phrase("Female cases"), _BY_SEX, int),
    *_with_limits(Field("asr_f", phrase("Female ASR"), _BY_SEX, unit=_PER_100_000)),
    Field("asr_3564", phrase("ASR at ages 35-64"), _CASES, unit=_PER_100_000),
    Field("cum_risk", phrase("Cumulative risk at ages 0-74"), _CASES, unit="%"),
    Field("expected", phrase("Expected cases"), _TOTAL),
    *_with_limits(Field("sir", phrase("Standardised incidence ratio"), _CASES)),
    Field("area_km2", phrase("Area"), unit=phrase("km²")),
    Field("pop_dens", phrase("Population density"), unit=phrase("per km²")),
    Field("unstable", phrase("Under 16 cases"), _CASES, int, _FLAG),
    Field("rate_note", phrase("Why a rate is NULL"), _BY_SEX, str),
    Field("pop_scr", phrase("People of screening age")),
    Field("exp_scr", phrase("Their expected cases a year"), _TOTAL),
    SUMMED_IN,
)
SMOOTHED = (
    *_with_limits(Field("rr", phrase("Relative risk"), _CASES)),
    Field("p_exceed", phrase("Probability that the relative risk is over 1"), _CASES),
    Field("rr_eb", phrase("Relative risk, empirical Bayes"), Reveals.OTHERS),
    *_with_limits(Field("asr_sm", phrase("Smoothed ASR"), _CASES, unit=_PER_100_000)),
)
HOT_SPOTS = (
    Field("local_i", phrase("Local Moran's I"), Reveals.OTHERS),
    Field("p_value", phrase("Two-sided p-value"), Reveals.OTHERS),
    Field("q_value", phrase("p-value adjusted for the false discovery rate"), Reveals.OTHERS),
    Field("cluster", phrase("Cluster"), _CASES, str),
)
_CODE = Field("code", phrase("District code"), kind=str)
_PERIOD = Field("period", phrase("First year of the period"), kind=int)
_YEARS = Field("years", phrase("Years in the period"), kind=int)
TRENDS = (
    *_with_limits(Field("apc", phrase("Smoothed change a year"), _CASES, unit="%")),
    Field("p_rising", phrase("Probability that the risk is rising"), _CASES),
    *_with_limits(Field("rr_last", phrase("Relative risk in the last period"), _CASES)),
)
SMOOTHED_SERIES = (
    _CODE,
    _PERIOD,
    *(field for field in SMOOTHED if field.name != "rr_eb"),
    Field("forecast", phrase("Forecast"), kind=int, unit=_FLAG),
    _YEARS,
)
# A cluster's p-value gives its count to anyone who runs the scan with each count in turn.
SCAN = (
    Field("scan_rank", phrase("Rank of its cluster"), _TOTAL, int),
    Field("scan_rr", phrase("Relative risk of its cluster"), Reveals.OTHERS),
    Field("scan_p", phrase("p-value of its cluster"), Reveals.OTHERS),
)
CLUSTERS = (
    Field("rank", phrase("Rank"), _TOTAL, int),
    Field("districts", phrase("Districts"), _TOTAL, int),
    Field("cases", phrase("Cases"), _CASES, int),
    Field("expected", phrase("Expected cases"), _TOTAL),
    Field("rr", phrase("Relative risk"), _CASES),
    Field("llr", phrase("Log likelihood ratio"), Reveals.OTHERS),
    Field("p_value", phrase("p-value"), Reveals.OTHERS),
    Field("first", phrase("First period"), kind=int),
    Field("last", phrase("Last period"), kind=int),
)
PRIORITIES = (
    Field("priority", phrase("Priority (1 first)"), _TOTAL, int),
    Field("cases_yr", phrase("Cases a year at screening age"), _CASES),
    Field("per_1000", phrase("Cases a year per 1,000 people of screening age"), _CASES),
    Field("cum_people", phrase("People of screening age, down to this priority"), _TOTAL),
    Field("cum_share", phrase("Share of the cases, down to this priority"), Reveals.OTHERS),
    Field("chosen", phrase("Chosen for screening"), _TOTAL, int, _FLAG),
)
CLASS = Field("asr_class", phrase("Class of the rate"), kind=str)
MAP_CLASS = Field("map_class", phrase("Class on the map"), kind=str)
WITHHELD = Field("withheld", phrase("Why the count is hidden"), kind=str)
PUBLISHED = (CLASS, MAP_CLASS, WITHHELD)
POPULATION = (
    Field("year", phrase("Year"), kind=int),
    _CODE,
    Field("sex", phrase("Sex"), kind=str),
    Field("age", phrase("Age"), kind=str),
    Field("population", phrase("Population"), kind=int),
)
UNMATCHED = (
    Field("province", phrase("Province code"), kind=str),
    Field("office", phrase("Amphoe or municipality"), kind=str),
    Field("tambon", phrase("Tambon"), kind=str),
    Field("people", phrase("People"), kind=int),
    Field("could_be", phrase("Tambons that it could be"), kind=str),
    Field("code", phrase("Its code, to fill in"), kind=str),
)
STATIONS = (
    Field("station", phrase("Station code"), kind=str),
    Field("name", phrase("Station name"), kind=str),
    *CLIMATE,
)


def predicted_by(key: str) -> Field:
    model = MODELS[key]
    reveals = Reveals.OTHERS if model.solvable else _TOTAL
    label = phrase("Predicted: {model}", model=model.label)
    return Field(f"pred_{short_key(key)}", label, reveals, target="")


def residual_of(key: str) -> Field:
    model = MODELS[key]
    reveals = Reveals.OTHERS if model.solvable else _TARGET
    label = phrase("Residual: {model}", model=model.label)
    return Field(f"res_{short_key(key)}", label, reveals, target="")


OBSERVED = Field("observed", phrase("Observed"), _TARGET, target="")
BEST_PREDICTION = _with_limits(Field("pred", phrase("Predicted"), _TOTAL, target=""))
RELIABLE = Field("reliable", phrase("The model's scores hold here"), kind=int, unit=_FLAG)
BEST_RESIDUAL = (
    Field("res", phrase("Observed minus predicted"), _TARGET, target=""),
    Field("res_z", phrase("Residual in standard deviations"), _TARGET),
)
PREDICTIONS = (
    Field("split", phrase("Side of the train and test split"), kind=str),
    Field("fold", phrase("Fold in which it was held out"), kind=int),
    OBSERVED,
    *map(predicted_by, MODELS),
    *BEST_PREDICTION,
    RELIABLE,
)
RESIDUALS = (OBSERVED, BEST_PREDICTION[0], *map(residual_of, MODELS), *BEST_RESIDUAL)
APPLIED = (
    *BEST_PREDICTION,
    Field("applicable", phrase("Resembles the training data"), kind=int, unit=_FLAG),
    RELIABLE,
)

_MODEL = Field("model", phrase("Model"), kind=str)
_REGION = Field("region", phrase("Region (NULL for all)"), kind=str)
METRICS = (
    _MODEL,
    Field("scheme", phrase("Validation scheme"), kind=str),
    _REGION,
    Field("n", phrase("Districts"), kind=int),
    *_with_limits(Field("rmse", phrase("RMSE"))),
    Field("mae", phrase("Mean absolute error")),
    *_with_limits(Field("r2", phrase("R²"))),
)
IMPORTANCE = (
    _MODEL,
    Field("predictor", phrase("Predictor"), kind=str),
    Field("importance", phrase("Rise in held-out RMSE when shuffled")),
    Field("sd", phrase("Its standard deviation between folds and shuffles")),
    Field("rank", phrase("Rank"), kind=int),
    Field("in_sample", phrase("Rise in RMSE on the rows fitted")),
)
EXCLUDED = (
    Field("row", phrase("Row of the case table"), kind=int),
    Field("reason", phrase("Why it does not count"), kind=str),
)
SUMMARY = (
    _REGION,
    Field("districts", phrase("Districts"), kind=int),
    *(field for field in RATES if field.name not in ("area_km2", "pop_dens", "summed_in")),
    *_with_limits(Field("eapc", phrase("Annual percent change"), _CASES, unit="%")),
    *_with_limits(Field("mf_ratio", phrase("Male ASR over female"), _BY_SEX), stem="mf"),
)
_BY_PERIOD = (
    _PERIOD,
    _YEARS,
    *(f for f in RATES if f.name in ("cases", "pyears")),
    *(f for f in RATES if f.name == "expected"),
    *_with_limits(ASR),
)
SERIES, REGION_SERIES = (_CODE, *_BY_PERIOD), (_REGION, *_BY_PERIOD)

COVARIATES = (*zonal("elev"), *WATER, *CLIMATE)
_MODELLED = (*PREDICTIONS, *RESIDUALS, *APPLIED)
# Each group of a district's fields, and the fields that it may have been worked out from.
_SOURCES = {
    COVARIATES: (),
    RATES: (),
    SMOOTHED: (*COVARIATES, *RATES),
    _MODELLED: (*COVARIATES, *RATES, *BEST_PREDICTION),
    HOT_SPOTS: (*RATES, *_MODELLED),
    TRENDS: (*COVARIATES, *RATES),
    SCAN: RATES,
    PRIORITIES: (*RATES, *SMOOTHED, *TRENDS, *_MODELLED),
}
OF_DISTRICTS = {field.name: field for group in _SOURCES for field in group}
# Those that owe nothing to the cases, and are published unrounded.
EXACT = (
    *COVARIATES,
    *map(OF_DISTRICTS.get, ("pyears", "area_km2", "pop_dens", "pop_scr", "cum_people")),
)


def named(name: str) -> Field | None:
    """The district field of that name, in any letter case."""
    return OF_DISTRICTS.get(name.lower())


def outdated_by(replaced: Iterable[str]) -> set[str]:
    """The names of the fields that no longer hold once those named are replaced."""
    gone = {name.lower() for name in replaced}
    for group, sources in _SOURCES.items():
        if any(source.name in gone for source in sources):
            gone |= {field.name for field in group}
    return gone


def in_unit_of(target: str, fields: Fields) -> Fields:
    return tuple(f if f.target is None else replace(f, target=target) for f in fields)


def in_scope(scope: str, fields: Fields, by_sex: str = "") -> Fields:
    """With the sex and years in the aliases of those that come from cases, and so in legends."""
    scopes = {Reveals.CASES: scope, Reveals.CASES_BY_SEX: by_sex}
    return tuple(replace(f, scope=f.scope or scopes.get(f.reveals, "")) for f in fields)


def scope_in(alias: str) -> str:
    """What `in_scope` put into an alias."""
    return alias.partition(_DASH)[2].rpartition(_DASH)[2]
