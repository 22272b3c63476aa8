"""Writes reference.json: synthetic series, and what statsmodels and arch make of them.

    python reference.py > reference.json
"""

import json
import warnings

import arch
import numpy as np
import statsmodels
from scipy.signal import lfilter
from statsmodels.regression.linear_model import yule_walker
from statsmodels.stats.diagnostic import acorr_ljungbox, het_arch
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.holtwinters import SimpleExpSmoothing
from statsmodels.tsa.stattools import acf, adfuller, pacf

warnings.simplefilter("ignore")
rng = np.random.default_rng(7)
arma = np.round(0.3 + lfilter([1, 0.4], [1, -0.6, 0.25], rng.normal(size=500)), 3)
walk = np.round(np.cumsum(lfilter([1, -0.5], [1, 0.3], rng.normal(size=400))), 3)
clustered, variance = [], 1.0
for shock in rng.standard_t(6, 1200) * np.sqrt(4 / 6):
    clustered.append(round(shock * np.sqrt(variance), 3))
    variance = 0.05 + 0.12 * clustered[-1] ** 2 + 0.83 * variance


def closed_forms(x):
    adf, box, lm = adfuller(x), acorr_ljungbox(x, [10], model_df=2), het_arch(x, nlags=5)
    ar = AutoReg(x, 3).fit()
    return {
        "adf": [adf[0], adf[1], adf[2]],
        "acf": acf(x, nlags=8)[1:],
        "pacf": pacf(x, 8, method="ywm")[1:],
        "ljung_box": box.to_numpy()[0],
        "arch_lm": lm[:2],
        "least_squares": [*ar.params[1:], min(abs(ar.roots))],
        "yule_walker": yule_walker(x, 3, method="mle")[0],
    }


def garch(dist):
    fit = arch.arch_model(np.array(clustered), mean="Zero", dist=dist).fit(disp="off", tol=1e-12)
    return [*fit.params, fit.loglikelihood, *fit.forecast(horizon=10).variance.to_numpy()[-1, [0, 9]]]


def arima(x, order):
    fit = ARIMA(x, order=order).fit()
    ahead = fit.get_forecast(5)
    return [*fit.params, fit.aic, *ahead.predicted_mean[[0, 4]], *ahead.se_mean[[0, 4]]]


smoothing = SimpleExpSmoothing(walk, initialization_method="known", initial_level=walk[0]).fit()
series = {"arma": arma, "walk": walk, "clustered": np.array(clustered)}
reference = {
    "origin": f"statsmodels {statsmodels.__version__}, arch {arch.__version__}",
    "series": series,
    "closed": {name: closed_forms(x) for name, x in series.items()},
    "fitted": {
        "garch": garch("normal"),
        "garch_t": garch("t"),
        "arima_201": arima(arma, (2, 0, 1)),
        "arima_111": arima(walk, (1, 1, 1)),
        "smoothing": [smoothing.params["smoothing_level"], smoothing.forecast(1)[0]],
    },
}
print(json.dumps(reference, default=list, separators=(",", ":")))
