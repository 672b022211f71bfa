"""What a user would write with ``interact`` and matplotlib. These run in the notebook's kernel."""

import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import FloatLogSlider, IntSlider, interact
from sklearn.cluster import KMeans
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import silhouette_score
from sklearn.model_selection import cross_val_score, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVR


def knn(df, with_curve=False):
    X, y = df.iloc[:, :2].to_numpy(), df["y"].to_numpy()
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    if with_curve:
        ks, name = np.arange(1, 201), "kneighborsclassifier__n_neighbors"
        _, scores = validation_curve(model, X, y, param_name=name, param_range=ks, n_jobs=-1)

    @interact(k=IntSlider(9, 1, 200))
    def show(k):
        model.set_params(kneighborsclassifier__n_neighbors=k).fit(X, y)
        _, [axes] = plt.subplots(1, 1 + with_curve, squeeze=False)
        DecisionBoundaryDisplay.from_estimator(
            model, X, ax=axes[0], alpha=0.3, response_method="predict"
        )
        axes[0].scatter(*X.T, c=y, s=10)
        axes[0].set_title(f"{cross_val_score(model, X, y).mean():.1%}")
        if with_curve:
            axes[1].semilogx(ks, 1 - scores.mean(axis=1))
        plt.show()


def _regression(df, slider, steps):
    """The fit against the first feature, partial residuals, coefficient bars and the score."""
    X, y = df.drop(columns="y").to_numpy(), df["y"].to_numpy()
    y = (y - y.mean()) / y.std()

    @interact(value=slider)
    def show(value):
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


def least_squares(df):
    def steps(degree):
        return PolynomialFeatures(degree, include_bias=False), LinearRegression()

    _regression(df, IntSlider(1, 1, 8), steps)


def ridge(df):
    _regression(df, FloatLogSlider(1, min=-3, max=5), lambda alpha: [Ridge(alpha)])


def svr(df):
    _regression(df, FloatLogSlider(0.1, min=-4, max=1), lambda C: [LinearSVR(C=C, max_iter=20_000)])


def kmeans(df):
    X = df.iloc[:, :2].to_numpy()

    @interact(k=IntSlider(3, 1, 12))
    def show(k):
        model = make_pipeline(StandardScaler(), KMeans(k, n_init=10, random_state=0))
        labels = model.fit_predict(X)
        drawn = DecisionBoundaryDisplay.from_estimator(
            model, X, alpha=0.3, response_method="predict"
        )
        drawn.ax_.scatter(*X.T, c=labels, s=10)
        drawn.ax_.scatter(*model[0].inverse_transform(model[1].cluster_centers_).T, c="k")
        drawn.ax_.set_title(f"{silhouette_score(model[0].transform(X), labels):.3f}")
        plt.show()
