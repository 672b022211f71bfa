"""What a user would write with ``interact`` and matplotlib. These run in the notebook's kernel."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import silhouette_score
from sklearn.model_selection import cross_val_predict, cross_val_score, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVR

STEPS = {
    "knn": lambda k: [KNeighborsClassifier(k)],
    "least_squares": lambda degree: [
        PolynomialFeatures(degree, include_bias=False),
        LinearRegression(),
    ],
    "ridge": lambda alpha: [Ridge(alpha)],
    "svr": lambda C: [LinearSVR(C=C, max_iter=20_000)],
    "kmeans": lambda k: [KMeans(k, n_init=10, random_state=0)],
}


def stepping(model, df, values):
    """A slider that takes these values in turn."""
    if df.shape[1] > 10:
        return _wide(model, df, values)
    if model in ("knn", "kmeans"):
        return (knn if model == "knn" else kmeans)(df, values)
    return _regression(df, values, STEPS[model])


def _each(values):
    """Options that differ even where a value comes twice."""
    return {str(option): option for option in enumerate(values)}


def _wide(model, df, values):
    """Held-out predictions, or clusters on two components, of a table that is encoded once."""
    X, y = df.drop(columns="y", errors="ignore"), df.get("y")
    numbers = X.select_dtypes("number")
    scaled = make_pipeline(SimpleImputer(), StandardScaler()).fit_transform(numbers)
    levels = pd.get_dummies(X.drop(columns=numbers.columns)).to_numpy(float)
    X = np.hstack([scaled, levels])
    plane = PCA(2).fit_transform(X)

    @interact(value=SelectionSlider(options=_each(values)))
    def show(value):
        *curved, estimator = STEPS[model](value[1])
        terms = np.hstack([curved[0].fit_transform(scaled), levels]) if curved else X
        if model == "kmeans":
            labels = estimator.fit_predict(X)
            plt.scatter(*plane.T, c=labels, s=6)
            plt.title(f"{silhouette_score(X, labels):.3f}")
        elif model == "knn":
            shares = cross_val_predict(estimator, X, y, method="predict_proba")
            plt.hist([shares[y == label, label] for label in np.unique(y)])
            plt.title(f"{np.mean(shares.argmax(axis=1) == y):.1%}")
        else:
            standard = (y - y.mean()) / y.std()
            predicted = cross_val_predict(estimator, terms, standard)
            plt.scatter(predicted, standard, s=6)
            plt.title(f"{np.std(predicted - standard):.3f}")
        plt.show()


def knn(df, values, with_curve=False, scored=True):
    X, y = df.iloc[:, :2].to_numpy(), df["y"].to_numpy()
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    if with_curve:
        ks, name = np.arange(1, 201), "kneighborsclassifier__n_neighbors"
        _, scores = validation_curve(model, X, y, param_name=name, param_range=ks, n_jobs=-1)

    @interact(k=SelectionSlider(options=_each(values)))
    def show(k):
        k = k[1]
        model.set_params(kneighborsclassifier__n_neighbors=k).fit(X, y)
        _, [axes] = plt.subplots(1, 1 + with_curve, squeeze=False)
        DecisionBoundaryDisplay.from_estimator(
            model, X, ax=axes[0], alpha=0.3, response_method="predict"
        )
        axes[0].scatter(*X.T, c=y, s=10)
        if scored:
            axes[0].set_title(f"{cross_val_score(model, X, y).mean():.1%}")
        if with_curve:
            axes[1].semilogx(ks, 1 - scores.mean(axis=1))
        plt.show()


def _regression(df, values, steps):
    """The fit against the first feature, partial residuals, coefficient bars and the score."""
    X, y = df.drop(columns="y").to_numpy(), df["y"].to_numpy()
    y = (y - y.mean()) / y.std()

    @interact(value=SelectionSlider(options=_each(values)))
    def show(value):
        value = value[1]
        model = make_pipeline(StandardScaler(), *steps(value)).fit(X, y)
        along = np.tile(np.median(X, axis=0), (len(X), 1))
        along[:, 0] = X[:, 0]
        line, order = model.predict(along), np.argsort(X[:, 0])
        _, (picture, bars) = plt.subplots(1, 2, width_ratios=(2, 1))
        picture.scatter(X[:, 0], line + y - model.predict(X), s=10)
        picture.plot(X[order, 0], line[order], "k")
        picture.set_title(f"{cross_val_score(model, X, y).mean():.3f}")
        bars.barh(range(X.shape[1]), model[-1].coef_[: X.shape[1]])
        plt.show()


def kmeans(df, values):
    X = df.iloc[:, :2].to_numpy()

    @interact(k=SelectionSlider(options=_each(values)))
    def show(k):
        k = k[1]
        model = make_pipeline(StandardScaler(), KMeans(k, n_init=10, random_state=0))
        labels = model.fit_predict(X)
        drawn = DecisionBoundaryDisplay.from_estimator(
            model, X, alpha=0.3, response_method="predict"
        )
        drawn.ax_.scatter(*X.T, c=labels, s=10)
        drawn.ax_.scatter(*model[0].inverse_transform(model[1].cluster_centers_).T, c="k")
        drawn.ax_.set_title(f"{silhouette_score(model[0].transform(X), labels):.3f}")
        plt.show()
