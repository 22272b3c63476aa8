"""Score the basket rows of `gptui backtest --basket WEIGHTS --horizon-forecasts FORECASTS`.

    python score_basket.py FORECASTS CANDLES=WEIGHT...

Needs numpy, pandas and scipy. CANDLES has Binance's columns, with times in milliseconds.
The rival is an EWMA covariance (0.94) times the horizon, with a Student t refitted every 1,000 bars
on the last 8,000. Scoring starts at the 4,000th bar that the symbols share, and skips gaps.
For each horizon in bars it prints the pinball loss of the six edges over the rival's, and the
shares of outcomes outside the 1, 2 and 3 sigma bands.
"""

import json
import sys

import numpy as np
import pandas as pd
from scipy import optimize, stats

EDGES = ["lo3", "lo2", "lo1", "hi1", "hi2", "hi3"]
LEVELS = stats.norm.cdf([-3, -2, -1, 1, 2, 3])
FIRST, WINDOW, REFIT = 4000, 8000, 1000


def weighted_log_close(argument: str) -> pd.Series:
    path, weight = argument.rsplit("=", 1)
    table = pd.read_csv(path, header=None, usecols=[0, 4], dtype=str)
    table = table[table[0].str.isdigit()]
    times = pd.to_datetime(table[0].astype("int64"), unit="ms", utc=True)
    return float(weight) * np.log(table[4].astype(float)).set_axis(times)


def rival_edges(level: pd.Series, outcome: np.ndarray, ahead: int) -> np.ndarray:
    # For fixed weights, the EWMA of the basket's squared return is the EWMA covariance's forecast.
    sigma = np.sqrt(ahead * (level.diff().fillna(0) ** 2).ewm(alpha=0.06).mean().to_numpy()) + 1e-12
    edges = np.full((len(level), len(EDGES)), np.nan)
    for at in range(FIRST, len(level), REFIT):
        past = (outcome / sigma)[max(50, at - WINDOW) : at - ahead : 3]
        scale, nu = optimize.minimize(
            lambda p, z=past: -stats.t.logpdf(z, p[1], scale=p[0]).mean(), [1, 6], bounds=[(0.05, 20), (2.05, 60)]
        ).x
        edges[at : at + REFIT] = np.outer(sigma[at : at + REFIT], scale * stats.t.ppf(LEVELS, nu))
    return edges


def pinball(outcome: np.ndarray, edges: np.ndarray) -> float:
    miss = outcome[:, None] - edges
    return float(np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean())


def score(level: pd.Series, forecasts: pd.DataFrame, ahead: int) -> dict:
    outcome = (level.shift(-ahead) - level).to_numpy()
    ours, rival = forecasts[EDGES].reindex(level.index).to_numpy(), rival_edges(level, outcome, ahead)
    times = level.index.to_series()
    unbroken = (times.shift(-ahead) - times == ahead * times.diff().median()).to_numpy()
    rows = unbroken & np.isfinite(ours + rival).all(axis=1)
    outcome, ours, rival = outcome[rows], ours[rows], rival[rows]
    outside = [((outcome < ours[:, 2 - k]) | (outcome > ours[:, 3 + k])).mean() for k in range(3)]
    return {
        "bars": int(rows.sum()),
        "pinball": round(pinball(outcome, ours) / pinball(outcome, rival), 4),
        "outside": [round(float(share), 4) for share in outside],
    }


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    basket = sum(map(weighted_log_close, sys.argv[2:])).dropna()
    table = pd.read_csv(sys.argv[1]).query("symbol == 'basket'")
    table.index = pd.to_datetime(table.time, utc=True)
    print(json.dumps({int(ahead): score(basket, rows, int(ahead)) for ahead, rows in table.groupby("horizon_bars")}))
