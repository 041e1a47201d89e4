"""Builds each engine's index, and talks to the process that searches it."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "target/release"
CORES = len(os.sched_getaffinity(0))

Command = Sequence[str | Path | int]


def run(command: Command) -> str:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def write_weights(path: Path, expanded: list[str]) -> None:
    """From the lines of `daresay expand` to the form that every engine reads."""
    rows = (
        [query["qid"], *(f"{term}\t{weight}" for term, weight in query["vector"].items())]
        for query in map(json.loads, expanded)
    )
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


def read_weights(path: Path) -> list[dict[str, float]]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [dict(zip(cells[1::2], map(float, cells[2::2]), strict=True)) for cells in rows]


@dataclass
class Pass:
    elapsed: float
    latencies: list[float]
    top: list[list[str]]


class Engine:
    def __init__(self, name: str, command: Command, log: Path) -> None:
        self.name, self.log = name, log
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                [str(part) for part in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
            )

    def search(self, queries: Path, k: int, threads: int = 1, variant: str = "-") -> Pass:
        assert self.process.stdin and self.process.stdout
        print(queries, k, threads, variant, sep="\t", file=self.process.stdin, flush=True)
        if not (reply := self.process.stdout.readline()):
            sys.exit(f"{self.name} stopped; see {self.log}")
        return Pass(**json.loads(reply))

    def stop(self) -> float:
        """Returns its peak resident memory in MB, mapped files included."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.process.communicate()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def timed_build(index: Path, command: Command, is_index_file: Callable[[Path], bool]) -> dict[str, float]:
    with index.with_suffix(".build.log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the build failed; see {log.name}")
    size = sum(file.stat().st_size for file in index.iterdir() if is_index_file(file))
    return {"seconds": time.perf_counter() - start, "memory": usage.ru_maxrss * 1024 / 1e6, "size": size / 1e6}


@dataclass
class Indexes:
    """One collection's indexes. A peer's is kept for the next run; daresay's is always built again."""

    work: Path
    folder: Path
    collection: Path
    daresay: Path

    def java(self) -> Command:
        classes = f"{next(self.work.glob('*fatjar.jar'))}:{self.work}"
        return ["java", "--add-modules", "jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED", "-cp", classes]

    def build(self, name: str) -> Any:
        index, record = self.folder / name, self.folder / f"{name}.build.json"
        if name == "daresay" or not record.exists():
            print(f"building {index}", file=sys.stderr)
            shutil.rmtree(index, ignore_errors=True)
            # Otherwise only the first engine would read it from the disk.
            run(["cksum", self.collection])
            record.write_text(json.dumps(getattr(self, f"build_{name.lower()}")(index)))
        return json.loads(record.read_text())

    def build_daresay(self, index: Path) -> dict[str, float]:
        return timed_build(index, [self.daresay, "index", self.collection, "--index", index, "--no-text"], Path.is_file)

    def build_lucene(self, index: Path) -> dict[str, float]:
        source = self.folder / "json"
        run([PROGRAMS / "export", "anserini", self.collection, source, CORES])
        flags: Command = ["-collection", "JsonCollection", "-input", source, "-index", index, "-threads", CORES]
        figures = timed_build(
            index, [*self.java(), "io.anserini.index.IndexCollection", *flags, "-optimize"], Path.is_file
        )
        shutil.rmtree(source)
        return figures

    def build_tantivy(self, index: Path) -> dict[str, float]:
        return timed_build(index, [PROGRAMS / "tantivy-engine", "build", self.collection, index], Path.is_file)

    def build_pisa(self, index: Path) -> dict[str, float]:
        run([PROGRAMS / "export", "pisa", self.folder / "daresay", index])
        uncompressed = set(index.iterdir())
        return timed_build(
            index, [sys.executable, HERE / "pisa_engine.py", "build", index], lambda f: f not in uncompressed
        )

    def start(self, name: str) -> Engine:
        commands: dict[str, Command] = {
            "daresay": [PROGRAMS / "daresay-engine", "serve"],
            "Lucene": [*self.java(), "LuceneEngine"],
            "Tantivy": [PROGRAMS / "tantivy-engine", "serve"],
            "PISA": [sys.executable, HERE / "pisa_engine.py", "serve"],
        }
        return Engine(name, [*commands[name], self.folder / name], self.folder / f"{name}.log")
