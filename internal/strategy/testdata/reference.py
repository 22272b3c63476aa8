"""Prints invented bars, and beside them TA-Lib's value for each expression in the header.

    python reference.py > reference.csv     # made with TA-Lib 0.6.4

A number as argument gives that many bars.
"""

import csv
import sys

import numpy as np
import talib

n = int(sys.argv[1]) if len(sys.argv) > 1 else 120
random = np.random.default_rng(7)
close = np.round(20 + 5 * np.sin(np.cumsum(random.normal(0, 0.1, n))), 2)
close[60:63] = close[59]  # a market that stands still
open_ = np.round(np.append(close[0], close[:-1]) + random.normal(0, 0.05, n), 2)
high = np.round(np.maximum(open_, close) + random.exponential(0.1, n), 2)
low = np.round(np.minimum(open_, close) - random.exponential(0.1, n), 2)
open_[60:63] = high[60:63] = low[60:63] = close[59]
volume = np.round(random.exponential(50, n), 1)
volume[60:63] = 0

macd, signal, histogram = talib.MACD(close, 12, 26, 9)
upper, _, lower = talib.BBANDS(close, 20, 2, 1.5)
columns = {
    "open": open_, "high": high, "low": low, "close": close, "volume": volume,
    "sma(close, 10)": talib.SMA(close, 10),
    "ema(close, 10)": talib.EMA(close, 10),
    "sum(volume, 7)": talib.SUM(volume, 7),
    "stdev(close, 10)": talib.STDDEV(close, 10),
    "highest(high, 9)": talib.MAX(high, 9),
    "lowest(low, 9)": talib.MIN(low, 9),
    "rsi(close, 14)": talib.RSI(close, 14),
    "roc(close, 5)": talib.ROC(close, 5),
    "roc(volume, 2)": talib.ROC(volume, 2),
    "atr(14)": talib.ATR(high, low, close, 14),
    "atr(1)": talib.ATR(high, low, close, 1),
    "adx(14)": talib.ADX(high, low, close, 14),
    "adx(2)": talib.ADX(high, low, close, 2),
    "plus_di(14)": talib.PLUS_DI(high, low, close, 14),
    "minus_di(14)": talib.MINUS_DI(high, low, close, 14),
    "macd(close, 12, 26)": talib.MACD(close, 12, 26, 2)[0],
    "macd_signal(close, 12, 26, 9)": signal,
    "macd_hist(close, 26, 12, 9)": histogram,
    "bb_upper(close, 20, 2)": upper,
    "bb_lower(close, 20, 1.5)": lower,
    "zscore(close, 20)": (close - talib.SMA(close, 20)) / talib.STDDEV(close, 20),
    "vwap(8)": talib.SUM(talib.TYPPRICE(high, low, close) * volume, 8) / talib.SUM(volume, 8),
    "ema(rsi(close, 6), 5)": talib.EMA(talib.RSI(close, 6), 5),
    "highest(sma(atr(5), 4), 6)": talib.MAX(talib.SMA(talib.ATR(high, low, close, 5), 4), 6),
    "rsi(roc(ema(close, 3), 2), 4)": talib.RSI(talib.ROC(talib.EMA(close, 3), 2), 4),
}
columns["macd(close, 12, 26)"][25] = close[14:26].mean() - close[:26].mean()  # TA-Lib hides it until its signal begins

out = csv.writer(sys.stdout, lineterminator="\n")
out.writerow(columns)
out.writerows(["" if np.isnan(x) else f"{x:.13g}" for x in row] for row in zip(*columns.values()))
