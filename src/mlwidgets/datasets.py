"""Sample tables that need no network. Each call returns a new DataFrame, with any target last."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import sklearn.datasets as bundled
from sklearn.utils import Bunch


def _labelled(table: Bunch, target: str) -> pd.DataFrame:
    return table.data.assign(**{target: table.target_names[table.target]})


def iris() -> pd.DataFrame:
    """Load Fisher's 150 irises, from scikit-learn. The target is ``"species"``."""
    return _labelled(bundled.load_iris(as_frame=True), "species")


def wine() -> pd.DataFrame:
    """Load the chemistry of 178 wines, from scikit-learn. The target is ``"cultivar"``."""
    return _labelled(bundled.load_wine(as_frame=True), "cultivar")


def breast_cancer() -> pd.DataFrame:
    """Load 569 Wisconsin breast biopsies, from scikit-learn. The target is ``"diagnosis"``."""
    return _labelled(bundled.load_breast_cancer(as_frame=True), "diagnosis")


def digits() -> pd.DataFrame:
    """Load 1,797 digits of 8 × 8 pixels, from scikit-learn. The target is ``"digit"``."""
    return _labelled(bundled.load_digits(as_frame=True), "digit")


def diabetes() -> pd.DataFrame:
    """Load 442 patients in original units, from scikit-learn. The target is ``"progression"``."""
    table = bundled.load_diabetes(as_frame=True, scaled=False)
    return table.data.assign(progression=table.target)


def _blobs(
    random: np.random.RandomState, blobs: list[tuple[int, tuple[float, ...], tuple[float, ...]]]
) -> tuple[np.ndarray, np.ndarray]:
    """Draw shuffled normal points from (rows, means, spreads), with the blob of each."""
    sizes, means, spreads = map(np.array, zip(*blobs, strict=True))
    blob = random.permutation(np.repeat(np.arange(len(blobs)), sizes))
    return random.normal(means[blob], spreads[blob]), blob


# RandomState, unlike Generator, gives the same numbers in every version of NumPy.


def dating() -> pd.DataFrame:
    """Generate 1,000 dating profiles. The target is ``"liking"``.

    No real person is in it. It imitates the table in Harrington's *Machine Learning in Action*:
    unscaled, flight miles drown out gaming time, and ice cream is pure noise.
    """
    random = np.random.RandomState(0)
    points, blob = _blobs(
        random,
        [
            (170, (41_000, 3.0), (10_000, 1.7)),
            (170, (70_000, 10.0), (6_000, 3.4)),
            (330, (10_500, 3.0), (5_500, 3.0)),
            (330, (34_000, 10.1), (10_000, 2.1)),
        ],
    )
    miles, gaming = points.clip(min=0).T
    return pd.DataFrame(
        {
            "flight miles": miles.round().astype(int),
            "gaming time (%)": gaming.round(3),
            "ice cream (l)": random.uniform(0, 1.7, len(blob)).round(3),
            "liking": np.array(["didntLike", "didntLike", "smallDoses", "largeDoses"])[blob],
        }
    )


def houses() -> pd.DataFrame:
    """Generate 600 house sales, with one category. The target is ``"price"``.

    No real sale is in it. Price curves gently with age and with distance, so degree 2 helps.
    """
    random, rows = np.random.RandomState(0), 600
    area = random.lognormal(np.log(115), 0.32, rows).round()
    bedrooms = random.normal(1 + area / 60, 0.9).round().clip(1, 6)
    age = random.uniform(0, 80, rows).round()
    distance = random.uniform(0.5, 20, rows).round(1)
    premiums = pd.Series({"Harbour": 45e3, "Hillside": 20e3, "Mill End": -25e3, "Parkside": 0})
    district = premiums.iloc[random.randint(len(premiums), size=rows)]
    price = (
        190_000
        + 1_900 * area
        + 7_000 * bedrooms
        - age * (2_600 - 22 * age)
        - distance * (15_000 - 420 * distance)
        + district.to_numpy()
        + random.normal(0, 24_000, rows)
    )
    return pd.DataFrame(
        {
            "area": area.astype(int),
            "bedrooms": bedrooms.astype(int),
            "age": age.astype(int),
            "distance to centre": distance,
            "district": district.index,
            "price": price.round(-2),
        }
    )


def customers() -> pd.DataFrame:
    """Generate 400 shop customers in five segments, with no target. No real person is in it."""
    points, _ = _blobs(
        np.random.RandomState(0),
        [
            (130, (56, 50, 44), (7, 6, 6)),
            (75, (90, 82, 33), (9, 7, 4)),
            (70, (92, 18, 52), (9, 7, 6)),
            (65, (27, 78, 25), (5, 7, 3)),
            (60, (27, 20, 58), (5, 7, 6)),
        ],
    )
    columns = ["income (thousands)", "spending score", "age"]
    return pd.DataFrame(
        points.clip((10, 1, 18), (200, 100, 90)).round(), columns=columns, dtype=int
    )


def sales() -> pd.DataFrame:
    """Generate three years of weekly sales in eight shops. The target is ``"units"``.

    No real shop is in it. Each has its own size, growth and summer; all peak before Christmas, and
    sell a third more in a week of promotion.
    """
    random, weeks = np.random.RandomState(0), pd.date_range("2022-01-03", periods=164, freq="7D")
    shops = ["Airport", "Castle", "Docks", "High Street", "Market", "Park", "Station", "University"]
    time, shape = np.arange(len(weeks))[:, None], (len(weeks), len(shops))
    promotion = random.rand(*shape) < 0.12
    level = random.normal(6, 0.6, len(shops)) + random.normal(0.001, 0.012, shape).cumsum(axis=0)
    summer = -np.cos(2 * np.pi * time / 52) * random.uniform(0.05, 0.3, len(shops))
    christmas = 0.6 * np.exp(-((time % 52 - 50) ** 2) / 4)
    usual = np.exp(level + summer + christmas + random.normal(0, 0.03, shape))
    return pd.DataFrame(
        {
            "week": weeks.repeat(len(shops)),
            "shop": shops * len(weeks),
            "promotion": promotion.ravel(),
            "units": random.poisson(usual * (1 + promotion / 3)).ravel(),
        }
    )


def six_houses() -> pd.DataFrame:
    """Return a textbook example whose two features are nearly collinear. Predict ``"price"``."""
    return pd.DataFrame(
        {
            "number": [1, 2, 3, 4, 5, 6],
            "area": [56, 104, 156, 200, 250, 300],
            "price": [7800, 9000, 9200, 10000, 11000, 12000],
        }
    )


#: Each sample's loader and target, by name.
SAMPLES: dict[str, tuple[Callable[[], pd.DataFrame], str | None]] = {
    "dating": (dating, "liking"),
    "houses": (houses, "price"),
    "customers": (customers, None),
    "sales": (sales, "units"),
    "iris": (iris, "species"),
    "wine": (wine, "cultivar"),
    "breast_cancer": (breast_cancer, "diagnosis"),
    "diabetes": (diabetes, "progression"),
    "digits": (digits, "digit"),
    "six_houses": (six_houses, "price"),
}
