"""Numbers that name something: a row, or a level such as a postcode."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from mlwidgets.data.naming import spaced
from mlwidgets.data.parsing.steps import Reading

FEWEST_ROWS = 50  #: In a smaller table, only its name makes a column an identifier.
_ROW_NUMBER = re.compile(
    r"(unnamed: ?\d+.*|index|idx|level_0|row[ _.]?(num|number|no|names?)?|#|no\.?|nr\.?|)", re.I
)
_IDENTIFIER = re.compile(r"\b(id|uu?id|guid|pid)\b")
_NUMBERING = "id|no|nr|nbr|num|number|nummer|code|name|编号"
_SUBJECTS = "subject|subj|patient|participant|person|speaker|user|customer|client|student"
_SUBJECTS += "|respondent|individual|animal|household|paciente|患者"
_SUBJECT = re.compile(f"({_NUMBERING})?({_SUBJECTS})((e?n)?({_NUMBERING}))?|.*({_SUBJECTS})id")
#: New rows will most likely share these with old ones, and may or may not share the places.
_OUTLETS = "store|shop|branch|district|region|dept|filiale|tienda"
_POSTCODES = "zip|zipcode|postcode|postal|postalcode|pincode|plz|fips|sku|邮编"
_PLACES = "site|station|plant|city|town|county|neighbou?rhood|location|product|item"
_CODE = re.compile(
    rf"\b({_POSTCODES})\b|(?<!of )\bcode$|^((id|no|nr) )?({_OUTLETS})$"
    rf"|\b({_OUTLETS}|{_PLACES}) ?(id|no|nr|nbr|num|number)$"
)
_MEASURE = re.compile(r"\b(year|quarter|month|week|day|hour|minute|second|time|period|age)s?\b")


def is_id_name(name: Hashable) -> bool:
    """Tell whether a name is like ``subject`` or ``device_id``, and unlike ``yearID``."""
    return is_subject_name(name) or _says_id(name)


def is_subject_name(name: Hashable) -> bool:
    """Tell whether a name is like ``user``, ``Patientennummer`` or ``study_subject_id``."""
    return bool(_SUBJECT.fullmatch(re.sub(r"[\d ]", "", spaced(name))))


def is_outlet_name(name: Hashable) -> bool:
    return bool(re.search(rf"\b({_OUTLETS}|{_POSTCODES})\b", spaced(name)))


def is_place_name(name: Hashable) -> bool:
    return bool(re.search(rf"\b({_PLACES})\b", spaced(name)))


def is_code_name(name: Hashable) -> bool:
    """Tell whether a name is that of a code, such as ``zipcode`` or ``store_id``."""
    return bool(_CODE.search(spaced(name))) or _says_id(name)


def _says_id(name: Hashable) -> bool:
    return bool(_IDENTIFIER.search(spaced(name))) and not _MEASURE.search(spaced(name))


def are_numbered_levels(reading: Reading) -> bool:
    """Tell whether a feature holds whole numbers that repeat, under the name of a code."""
    if reading.target or not is_code_name(reading.name):
        return False
    levels = reading.values.dropna().unique()
    return 2 < len(levels) <= reading.values.count() / 2 and bool((levels % 1 == 0).all())


def run_from_one(name: Hashable, values: np.ndarray, distinct: int) -> bool:
    """Tell whether whole numbers are 1, 2, 3 and so on, all common, as numbered things are."""
    values = values[~np.isnan(values)]
    if not len(values) or values.min() not in (0, 1) or np.ptp(values) != distinct - 1:
        return False
    sizes = np.bincount((values - values.min()).astype(int))
    return bool(sizes.min() >= sizes.mean() / 4) and not _MEASURE.search(spaced(name))


def naming_rows(reading: Reading, distinct: int, whole: bool) -> str | None:
    """Return why a column's name shows that it only tells rows apart, if it does."""
    if not isinstance(reading.name, str) or (reading.kind == "number" and not whole):
        return None
    name, values = reading.name.strip(), reading.values
    if _ROW_NUMBER.fullmatch(name) and values.dtype.kind in "if" and values.is_unique:
        unnamed = not name or name.lower().startswith("unnamed")
        if (
            unnamed
            or name.lower().startswith("row")
            or values.max() - values.min() < 2 * len(values)
        ):
            return "row number"
    if name.lower().startswith("unnamed: 0") and values.dtype.kind == "i":
        return "row number" if (values.diff() == 1).mean() > 0.5 else None
    shared = _CODE.search(spaced(name))  # New rows will share a store, but not a patient.
    if shared or _says_id(name):
        seldom = distinct > values.count() / 2 and (whole or not shared)
        if seldom or (distinct > 50 and not shared):
            return "identifier"
    if name.lower().endswith("id") and values.dtype.kind == "i" and len(values) >= 10:
        return "identifier" if (values.diff().iloc[1:] == 1).all() else None
    return None


def counts_rows(name: Hashable, values: pd.Series) -> bool:
    """Tell whether whole numbers fill their range with hardly a repeat, as no measure does."""
    low, high, rows = float(values.min()), float(values.max()), len(values)
    if rows < FEWEST_ROWS or not 0.99 * rows - 1 <= high - low < 3 * rows:
        return False
    if _MEASURE.search(spaced(name)) or 1500 <= low < high <= 2100:
        return False
    return int(np.count_nonzero(np.bincount((values.dropna() - low).astype(int)))) >= 0.99 * rows


def are_serial_numbers(name: Hashable, values: pd.Series) -> bool:
    """Tell whether whole numbers are all different, are no clock, and were handed out in turn.

    Such numbers are long and of one length, or are spread evenly and either rise from row to row
    or are too crowded to have avoided one another by chance.
    """
    low, high, n_rows = float(values.min()), float(values.max()), len(values)
    if n_rows < FEWEST_ROWS or _MEASURE.search(spaced(name)) or 1500 <= low < high <= 2100:
        return False
    if any(0.9 * unit < low and high < 2.2 * unit for unit in (1e9, 1e12, 1e15, 1e18)):
        return False
    if low >= 1e7 and high < 10 * low:
        return values.nunique() >= 0.99 * n_rows
    if not (values.iloc[:FEWEST_ROWS].is_unique and values.std() > 0.22 * (high - low)):
        return False
    rising = values.is_monotonic_increasing and values.diff().diff().nunique() > 1
    crowded = n_rows**2 > 10 * (high - low) and values.iloc[:2000].is_unique
    return (rising or crowded) and values.is_unique
