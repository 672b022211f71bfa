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
_IDENTIFIER = re.compile(r"\b(id|uuid|guid)\b")
_OUTLETS = {"store", "shop", "branch", "district", "region", "dept", "filiale", "tienda", "magasin"}
_OUTLETS |= {"sucursal", "negozio", "loja", "门店"}
_POSTCODES = {"zip", "zipcode", "postcode", "postalcode", "pincode", "plz", "fips", "sku", "cep"}
_POSTCODES |= {"postleitzahl"}
#: Words for what new rows will share with old ones, and for what they may or may not.
SHARED = _OUTLETS | _POSTCODES | {"postal", "post", "outlet", "city", "town", "state", "county"}
SHARED |= {"neighborhood", "neighbourhood", "suburb", "location", "product", "item", "brand"}
SHARED |= {"category", "type", "restaurant", "hotel", "warehouse", "market", "office", "area"}
SHARED |= {"department", "airport", "province", "borough", "tract", "route", "zone"}
SITES = {"site", "station", "plant", "factory", "building", "facility", "depot", "venue"}
_CODE = re.compile(
    rf"\b({'|'.join(_POSTCODES)})\b|(?<!of )\bcode$|邮编|^(code|c[oó]digo) postal$"
    rf"|\b({'|'.join((SHARED | SITES) - {'post'})}) ?(id|no|nr|nbr|num|number)$"
    rf"|^((id|no|nr) )?({'|'.join(_OUTLETS)})$"
)
_MEASURE = re.compile(r"\b(year|quarter|month|week|day|hour|minute|second|time|period|age)s?\b")


def is_code_name(name: Hashable) -> bool:
    """Tell whether a name is that of a code, such as ``zipcode`` or ``store_id``."""
    return bool(_CODE.search(spaced(name)) or _IDENTIFIER.search(spaced(name)))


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
        if unnamed or values.max() - values.min() < 2 * len(values):
            return "row number"
    if name.lower().startswith("unnamed: 0") and values.dtype.kind == "i":
        return "row number" if (values.diff() == 1).mean() > 0.5 else None
    shared = _CODE.search(spaced(name))  # New rows will share a store, but not a patient.
    if shared or _IDENTIFIER.search(spaced(name)):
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


def are_serial_numbers(values: pd.Series) -> bool:
    """Tell whether whole numbers are long, of about one length, all different, and no clock."""
    low, high = float(values.min()), float(values.max())
    if len(values) < FEWEST_ROWS or low < 1e7 or high >= 10 * low:
        return False
    clock = any(0.9 * unit < low and high < 2.2 * unit for unit in (1e9, 1e12, 1e15, 1e18))
    return not clock and values.nunique() >= 0.99 * len(values)
