// The checks of ccxt.sh, which runs this beside a gptui binary.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import ccxt from "ccxt";

const only = (...types) => ({ fetchMarkets: { types }, fetchCurrencies: false, fetchMargins: false });
const venues = {
  binance: { id: "binance", symbol: "BTC/USDT", options: only("spot") },
  "binance-futures": { id: "binanceusdm", symbol: "BTC/USDT:USDT", options: only("linear") },
  okx: { id: "okx", symbol: "BTC/USDT", options: only("spot") },
  "okx-swap": { id: "okx", symbol: "BTC/USDT:USDT", options: only("swap") },
  hyperliquid: { id: "hyperliquid", symbol: "BTC/USDC:USDC", options: only("swap") },
  coinbase: { id: "coinbase", symbol: "BTC/USD", options: { fetchTime: "v3PublicGetBrokerageTime" } },
};
const minute = 60_000;

// Should a URL escape being overridden, its connection is refused before it is made.
const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const { host } = args.flat()[0];
  assert.equal(host, "127.0.0.1", "ccxt may reach only the simulator");
  return connect.apply(this, args);
};

function onLoopback(urls, address) {
  if (typeof urls === "string") {
    return urls.replace(/^(http|ws)s:\/\/[^/]+/, `$1://${address}`);
  }
  return Object.fromEntries(Object.entries(urls).map(([key, url]) => [key, onLoopback(url, address)]));
}

// rowsOf reads a file of gptui's as numbers, the time first.
function rowsOf(path, columns) {
  const lines = readFileSync(path, "utf8").trim().split("\n").slice(1);
  return lines.map((line) => line.split(",").slice(0, columns).map((cell, i) => (i === 0 ? Date.parse(cell) : Number(cell))));
}

function checkMarket(market, venue) {
  const perpetual = venues[venue].symbol.includes(":");
  assert.deepEqual([market.base, market.swap, market.spot, market.active], ["BTC", perpetual, !perpetual, true]);
  const step = market.precision.amount * (market.contractSize ?? 1);
  assert.ok(Math.abs(step - 1e-5) < 1e-12, `the step is ${step} BTC`);
  if (venue !== "hyperliquid") { // whose tick follows the price
    assert.equal(market.precision.price, 0.01);
  }
}

async function checkFunding(exchange, symbol, path) {
  const ours = rowsOf(path, 2);
  const theirs = await exchange.fetchFundingRateHistory(symbol, ours[0][0] - 1, 100);
  const floored = theirs.map((f) => [f.timestamp - (f.timestamp % minute), f.fundingRate]);
  assert.deepEqual(floored.slice(0, ours.length), ours);
  return ours.length;
}

// checkFallbacks reads the endpoints that gptui uses and of which there is no recording.
async function checkFallbacks(exchange, symbol, fundingPath) {
  if (exchange.id !== "hyperliquid") {
    assert.ok(Math.abs((await exchange.fetchTime()) - Date.parse("2026-01-05")) < 1440 * minute);
  }
  if (exchange.id !== "okx") {
    return;
  }
  assert.ok((await exchange.fetchTicker(symbol)).ask > 1e4);
  assert.ok((await exchange.fetchTickers([symbol]))[symbol].bid > 1e4);
  if (symbol.includes(":")) {
    const [time, , mark] = rowsOf(fundingPath, 3)[0];
    const [hour] = await exchange.fetchOHLCV(symbol, "1h", time - 60 * minute, 1, { price: "mark", type: "HistoryCandles" });
    assert.equal(hour[4], mark);
  }
}

async function streamedQuote(exchange, symbol) {
  if (exchange.id === "hyperliquid") { // ccxt does not read its bbo channel, so this is the book that gptui falls back on
    const book = await exchange.fetchOrderBook(symbol);
    return [book.bids[0][0], book.asks[0][0]];
  }
  if (exchange.id === "okx") {
    const book = await exchange.watchOrderBook(symbol, 1);
    return [book.bids[0][0], book.asks[0][0]];
  }
  const ticker = exchange.id === "coinbase" ? await exchange.watchTicker(symbol) : (await exchange.watchBidsAsks([symbol]))[symbol];
  return [ticker.bid, ticker.ask];
}

// streamedBar returns the last state of the first bar that the stream carries from open to close.
async function streamedBar(exchange, symbol) {
  const bars = new Map();
  const trades = new Map();
  while (bars.size < 3) {
    if (exchange.id !== "coinbase") {
      (await exchange.watchOHLCV(symbol, "1m")).forEach((bar) => bars.set(bar[0], [...bar]));
      continue;
    }
    (await exchange.watchTrades(symbol)).forEach((trade) => trades.set(Number(trade.id), trade));
    const inOrder = [...trades.keys()].sort((a, b) => a - b).map((id) => trades.get(id));
    exchange.buildOHLCVC(inOrder, "1m").forEach((bar) => bars.set(bar[0], bar));
  }
  return [...bars.values()][1];
}

async function check(venue, address) {
  const { id, symbol, options } = venues[venue];
  const fetchBars = (out, ...flags) => {
    execFileSync("./gptui", ["fetch", symbol, "--venue", venue, "--rest-url", `http://${address}`, "--out", out, ...flags], { stdio: "pipe" });
    return rowsOf(out, 6);
  };
  const exchange = new ccxt.pro[id]({ options, enableRateLimit: false });
  exchange.urls.api = onLoopback(exchange.urls.api, address);
  exchange.has.fetchCurrencies = false;
  await exchange.loadHttpProxyAgent(); // which ccxt needs for ws://
  checkMarket((await exchange.loadMarkets())[symbol], venue);

  const done = ["markets"];
  for (const [interval, from] of [["1m", "2026-01-04T20:00:00Z"], ["1h", "2026-01-02"], ["1d", "2025-10-01"]]) {
    const ours = fetchBars(`${venue}-${interval}.csv`, "--interval", interval, "--from", from, "--to", "2026-01-05");
    const theirs = await exchange.fetchOHLCV(symbol, interval, Date.parse(from), ours.length);
    assert.deepEqual(theirs, ours);
    done.push(`${ours.length} ${interval} bars`);
  }
  if (symbol.includes(":")) {
    done.push(`${await checkFunding(exchange, symbol, `${venue}-1h-funding_rate.csv`)} settlements`);
    const mark = id === "hyperliquid" ? Number((await exchange.watchTicker(symbol)).info.markPx) : (await exchange.watchMarkPrice(symbol)).markPrice;
    assert.ok(mark > 1e4, `the mark price is ${mark}`);
    done.push("mark price");
  }
  await checkFallbacks(exchange, symbol, `${venue}-1h-funding_rate.csv`);
  const [bid, ask] = await streamedQuote(exchange, symbol);
  assert.ok(bid > 1e4 && Math.abs(ask - bid - 0.01) < 1e-6, `the quote is ${bid} to ${ask}`);

  const streamed = await streamedBar(exchange, symbol);
  const [closed] = fetchBars(`${venue}-live.csv`, "--from", new Date(streamed[0]).toISOString());
  assert.deepEqual(streamed.slice(0, 5), closed.slice(0, 5));
  assert.ok(Math.abs(streamed[5] / closed[5] - 1) < 1e-3, `the streamed volume is ${streamed[5]}, not ${closed[5]}`);
  await exchange.close();
  return [...done, "quote", "streamed bar"].join(", ");
}

let failed = false;
for (const venue of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(venues)) {
  const simulator = spawn("./gptui", ["sim", "--venue", venue, "--listen", "127.0.0.1:0", "--speed", "30"], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [command] = await once(simulator.stdout, "data");
    const timeout = new Promise((_, reject) => setTimeout(reject, 2 * minute, new Error("no answer in two minutes")));
    console.log(`${venue}: ok: ${await Promise.race([check(venue, /127\.0\.0\.1:\d+/.exec(command)[0]), timeout])}`);
  } catch (error) {
    console.log(`${venue}: FAILED: ${error.stack}`);
    failed = true;
  } finally {
    simulator.kill();
  }
}
process.exit(failed ? 1 : 0);
