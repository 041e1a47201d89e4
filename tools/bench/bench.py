"""Runs daresay, Lucene, Tantivy and PISA side by side. Start it with `tools/bench/run`."""

import argparse
import json
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import report
from engines import CORES, PROGRAMS, Command, Engine, Indexes, Pass, read_weights, run, write_weights

ENGINES = ["daresay", "Lucene", "Tantivy", "PISA"]
TURN_MS, MOST_REPEATS = 1500, 4
OWN_ROUNDS = 6
SCALING_SECONDS = 20
# Below this share of the top ten in common with daresay, a peer is not answering the same question.
LEAST_AGREEMENT = {"Lucene": 0.95, "Tantivy": 0.9, "PISA": 0.7, "PISA, quantised": 0.6}


@dataclass
class Workload:
    name: str
    collection: Path
    topics: Path
    hypothetical: Path


def synthetic(work: Path, passages: int) -> Workload:
    folder = work / f"synthetic-{passages}"
    if not (folder / "ready").exists():
        run([PROGRAMS / "synth", folder, passages])
        (folder / "ready").touch()
    return Workload(folder.name, folder / "collection.tsv", folder / "queries.tsv", folder / "hypothetical.jsonl")


def write_queries(indexes: Indexes, workload: Workload, kind: str, count: int) -> tuple[Path, float]:
    """The file that every engine reads, and the mean number of postings that its queries have."""
    feedback: Command = [] if kind == "plain" else ["--hypothetical", workload.hypothetical, "--feedback", kind]
    expand: Command = [indexes.daresay, "expand", "--index", indexes.folder / "daresay", "--topics", workload.topics]
    path = indexes.folder / f"{kind}.tsv"
    write_weights(path, run([*expand, *feedback]).splitlines()[:count])
    tables = ("\n" + run([*expand, *feedback, "--format", "table"])).split("\n# ")[1 : count + 1]
    return path, statistics.mean(sum(int(row.split()[-2]) for row in t.splitlines()[2:]) for t in tables)


def contestants(kind: str) -> list[tuple[str, str, str]]:
    """Each one's label, engine and variant. Of those that share a label, the fastest is reported."""
    algorithms = ["maxscore", "block_max_wand", "block_max_maxscore"] if kind == "plain" else ["maxscore"]
    exact = [(name, name, "-") for name in ENGINES[:3]] + [("PISA", "PISA", algorithm) for algorithm in algorithms]
    exact += [("Tantivy", "Tantivy", "wand")] if kind == "plain" else []
    quantised = [("PISA, quantised", "PISA", f"{algorithm}+quantised") for algorithm in algorithms]
    return exact + (quantised if kind in ("plain", "rocchio") else [])


def agreement(ours: Pass, theirs: Pass) -> float:
    common = sum(len(set(a) & set(b)) for a, b in zip(ours.top, theirs.top, strict=True))
    return common / max(1, sum(map(len, ours.top)))


def summary(timed: Pass) -> dict[str, float]:
    ordered = sorted(timed.latencies)
    return {
        "mean": statistics.mean(ordered),
        "p50": statistics.median(ordered),
        "p99": ordered[len(ordered) * 99 // 100],
    }


def take_turn(engine: Engine, queries: Path, k: int, variant: str) -> Pass:
    """A short pass is at the mercy of a moment's noise, so any engine repeats its own until the turn is up."""
    passes = [engine.search(queries, k, variant=variant)]
    while sum(timed.elapsed for timed in passes) < TURN_MS and len(passes) < MOST_REPEATS:
        passes.append(engine.search(queries, k, variant=variant))
    return min(passes, key=lambda timed: sum(timed.latencies))


def race(engines: dict[str, Engine], kind: str, queries: Path, k: int, passes: int) -> dict[str, dict[str, float]]:
    """Engines take turns, and each keeps its best pass."""
    expected = {variant: engines["daresay"].search(queries, k, variant=variant) for variant in ("-", "tantivy")}
    best: dict[str, dict[str, float]] = {}
    for _ in range(passes):
        for label, name, variant in contestants(kind):
            timed = take_turn(engines[name], queries, k, variant)
            shared = agreement(expected["tantivy" if name == "Tantivy" else "-"], timed)
            if shared < LEAST_AGREEMENT.get(label, 1.0):
                sys.exit(f"{label} shares only {shared:.0%} of the top ten on {kind} queries")
            figures = summary(timed) | {"agreement": shared}
            best[label] = min(best.get(label, figures), figures, key=lambda f: f["mean"])
    print(kind, k, {label: round(f["mean"], 3) for label, f in best.items()}, file=sys.stderr)
    return best


def throughput(engine: Engine, queries: Path, threads: int, passes: int) -> float:
    variant = "maxscore" if engine.name == "PISA" else "-"
    elapsed = min(engine.search(queries, 10, threads, variant).elapsed for _ in range(passes))
    return len(queries.read_text(encoding="utf-8").splitlines()) / elapsed * 1e3


def own_figures(indexes: Indexes, workload: Workload, engine: Engine, queries: Path) -> dict[str, Any]:
    """What only daresay is measured on."""
    index, lines = indexes.folder / "daresay", queries.read_text(encoding="utf-8").splitlines()
    instruction_sets = json.loads(run([PROGRAMS / "daresay-engine", "oracle", index, queries]))

    def means(cases: dict[Any, tuple[Path, int, str]]) -> dict[Any, float]:
        """The cases take turns, so that a slow minute does not fall on one."""
        rounds = [
            {key: summary(engine.search(path, k, variant=variant))["mean"] for key, (path, k, variant) in cases.items()}
            for _ in range(OWN_ROUNDS)
        ]
        return {key: min(found[key] for found in rounds) for key in cases}

    def heaviest(terms: int) -> Path:
        path = indexes.folder / f"heaviest-{terms}.tsv"
        path.write_text(
            "".join("\t".join(line.split("\t")[: 1 + 2 * terms]) + "\n" for line in lines), encoding="utf-8"
        )
        return path

    def start_up() -> float:
        start = time.perf_counter()
        run([indexes.daresay, "search", "--index", index, "--topics", first, "-k", 10])
        return (time.perf_counter() - start) * 1e3

    first = indexes.folder / "first.jsonl"
    first.write_text(json.dumps({"qid": "1", "vector": read_weights(queries)[0]}))
    repeated = indexes.folder / "repeated.tsv"
    repeated.write_text("".join(f"{line}\n" for line in lines * 10), encoding="utf-8")
    rates, deadline = [], time.perf_counter() + SCALING_SECONDS
    while time.perf_counter() < deadline:
        rates.append([throughput(engine, repeated, threads, 1) for threads in (1, CORES)])
    variants = [*instruction_sets, "spread"]
    by_variant = means({(name, k): (queries, k, name) for name in variants for k in (10, 1000)})
    with_text = indexes.folder / "with-text"
    if not with_text.exists():
        run([indexes.daresay, "index", workload.collection, "--index", with_text])
    feedback: Command = [PROGRAMS / "daresay-engine", "feedback", with_text, workload.topics, workload.hypothetical]
    return {
        "variants": {name: [by_variant[name, k] for k in (10, 1000)] for name in variants},
        "by k": means({k: (queries, k, "-") for k in (1, 10, 100, 1000, 10000)}),
        "by terms": means({terms: (heaviest(terms), 10, "-") for terms in (4, 16, 32, 64, 128)}),
        "start": statistics.median(start_up() for _ in range(9)),
        "scaling": max(many for _, many in rates) / max(one for one, _ in rates),
        "feedback": json.loads(run(feedback)),
    }


def measure(workload: Workload, arguments: argparse.Namespace) -> dict[str, Any]:
    indexes = Indexes(arguments.work, arguments.work / workload.name, workload.collection, arguments.daresay)
    indexes.folder.mkdir(exist_ok=True)
    builds = {name: indexes.build(name) for name in ENGINES}
    if arguments.build_only:
        return {}
    engines = {name: indexes.start(name) for name in ENGINES}
    long = max(1, arguments.queries // 5)
    # Plain queries come last, when the JVM is warm.
    counts = {"rocchio": arguments.queries, "concat": long, "mugi": long, "plain": 3 * arguments.queries}
    files = {kind: write_queries(indexes, workload, kind, count) for kind, count in counts.items()}
    races = {
        f"{kind} {k}": race(engines, kind, files[kind][0], k, arguments.passes) for kind in files for k in (10, 1000)
    }
    rocchio, postings = files["rocchio"]
    own = own_figures(indexes, workload, engines["daresay"], rocchio)
    for name, engine in engines.items():
        builds[name] |= {"throughput": throughput(engine, rocchio, CORES, arguments.passes)}
        builds[name] |= {"search memory": engine.stop()}
    return {"races": races, "engines": builds, "own": own, "postings": postings}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench/run", description=__doc__)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--daresay", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--synthetic", type=int, default=8_841_823, metavar="PASSAGES", help="0 leaves it out")
    own = ("NAME", "COLLECTION", "TOPICS", "HYPOTHETICAL")
    parser.add_argument("--own", nargs=4, action="append", default=[], metavar=own, help="a collection of yours")
    parser.add_argument("--queries", type=int, default=50, help="of Rocchio; a fifth as many of concat and mugi")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--build-only", action="store_true", help="stop when the indexes are built")
    parser.add_argument("--output", type=Path, help="the folder for benchmark.md and benchmark.svg")
    arguments = parser.parse_args()
    arguments.work = arguments.work.resolve()
    workloads = [synthetic(arguments.work, arguments.synthetic)] if arguments.synthetic else []
    workloads += [Workload(name, *(Path(path).resolve() for path in paths)) for name, *paths in arguments.own]
    results = {workload.name: measure(workload, arguments) for workload in workloads}
    if not arguments.build_only:
        (arguments.work / "results.json").write_text(json.dumps(results))
        print(report.write(results, arguments.output or arguments.work))


if __name__ == "__main__":
    main()
