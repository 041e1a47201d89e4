"""One actor for each shard. Feedback and scoring both use statistics summed over all of them."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import ray

from .. import _native, _request
from .._llm import Source
from .._native import Hit
from .._types import Path, Query, SearchOptions
from ._build import listed_shards

if TYPE_CHECKING:
    from typing_extensions import Unpack

_QUERIES_A_ROUND = 512
_RESTARTS = 5


@dataclass
class _Job:
    ask: Query
    exclude: str | None
    hypothetical: Sequence[str] | None = None
    retrieved: list[tuple[str, float]] | None = None


class _Shard:
    """It holds nothing but the open index, so Ray can restart it and repeat any call."""

    def __init__(self, folder: str, documents: int, threads: int) -> None:
        self.index, self.threads = _native.Index([folder]), threads
        if self.index.documents() != documents:
            raise OSError(f"{folder} has {self.index.documents()} documents, and was built with {documents}")

    def terms(self, jobs: list[_Job]) -> list[str]:
        terms: set[str] = set()
        for job in jobs:
            terms.update(self.index.analyze(job.ask) if isinstance(job.ask, str) else job.ask)
            for text in [*(job.hypothetical or []), *(text for text, _ in job.retrieved or [])]:
                terms.update(self.index.analyze(text))
        return sorted(terms)

    def snapshot(self, terms: list[str]) -> str:
        return self.index.snapshot(terms)

    def search(self, jobs: list[_Job], k: int, options: SearchOptions, with_text: bool, *snapshots: str) -> list[Any]:
        statistics, settings = _native.Statistics(snapshots), _request.settings(options, True)
        queries = [
            _request.query(job.ask, k, settings, job.hypothetical, False, job.exclude).in_shard(
                statistics, job.retrieved
            )
            for job in jobs
        ]
        if with_text:
            self.index.require_text()

        def row(hit: Hit) -> tuple[float, str, str]:
            stored = self.index.document(hit.docid) if with_text else None
            return -hit.score, hit.docid, stored[1] if stored else ""

        return [list(map(row, hits)) for hits in self.index.search_all(queries, None, self.threads)]


class ShardedIndex:
    """The shards that `build` wrote under `path`. They rank exactly as one index would, or raise.

    Each actor searches on `threads` threads. `actor_options` go to Ray; by default an actor reserves no CPU.
    """

    def __init__(self, path: Path, *, threads: int = 1, **actor_options: Any) -> None:
        usual = {
            "num_cpus": 0,
            "max_restarts": _RESTARTS,
            "max_task_retries": _RESTARTS,
            "scheduling_strategy": "SPREAD",
        }
        actor = ray.remote(**usual | actor_options)(_Shard)
        self.actors = [actor.remote(folder, count, threads) for folder, count in listed_shards(path).items()]
        ray.get([shard.snapshot.remote([]) for shard in self.actors])

    def search(
        self, query: Query, k: int = 10, *, hypothetical: Any = None, **options: Unpack[SearchOptions]
    ) -> list[Hit]:
        """As `daresay.Index.search`."""
        source = [hypothetical] if isinstance(hypothetical, list | tuple) else hypothetical
        return self.batch_search([query], k=k, hypothetical=source, **options)["0"]

    def batch_search(
        self,
        queries: Mapping[str, Query] | Sequence[Query],
        qids: Sequence[str] | None = None,
        k: int = 10,
        *,
        hypothetical: Source | None = None,
        remove_query: bool = False,
        **options: Unpack[SearchOptions],
    ) -> dict[str, list[Hit]]:
        """As `daresay.Index.batch_search`, for BM25 and its feedback."""
        if neural := options.keys() & _request.NEURAL:
            raise ValueError(f"shards on Ray are searched with BM25 only; leave out {sorted(neural)}")
        settings = _request.settings(options, hypothetical is not None)
        topics = _request.topics(queries, qids, hypothetical, settings)
        waiting = (_Job(ask, qid if remove_query else None, own) for qid, (ask, own) in topics.items())
        found = []
        while jobs := list(itertools.islice(waiting, _QUERIES_A_ROUND)):
            if options.get("prf"):
                alone = [replace(job, hypothetical=None) for job in jobs]
                for job, rows in zip(
                    jobs, self._round(alone, settings.retrieved_documents, options, True), strict=True
                ):
                    job.retrieved = [(text, -negated) for negated, _, text in rows]
            found += self._round(jobs, k, options, False)
        return {
            qid: [Hit(docid, -negated) for negated, docid, _ in rows] for qid, rows in zip(topics, found, strict=True)
        }

    def _round(self, jobs: list[_Job], k: int, options: SearchOptions, with_text: bool) -> list[list[Any]]:
        """Each job's best rows. A row sorts by score and then by id, whose code points order as its bytes do."""
        sent = ray.put(jobs)
        terms = self.actors[0].terms.remote(sent)
        snapshots = [shard.snapshot.remote(terms) for shard in self.actors]
        by_shard = ray.get([shard.search.remote(sent, k, options, with_text, *snapshots) for shard in self.actors])
        return [list(itertools.islice(heapq.merge(*rows), k)) for rows in zip(*by_shard, strict=True)]
