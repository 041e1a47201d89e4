from __future__ import annotations

import itertools
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, cast

from . import _native, _request
from ._llm import Source, Writer, documents_for
from ._native import Hit
from ._records import record_json
from ._types import BuildOptions, Path, Query, SearchOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

_RECORDS_A_CALL = 1000


def _paths(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


class Index:
    """An index as it stood when opened, or several shards searched as one. Threads may share it."""

    def __init__(self, path: Path | Iterable[Path]) -> None:
        self._folders = [os.path.abspath(folder) for folder in _paths(path)]
        self._native = _native.Index(self._folders)
        self._pipelines: dict[tuple[object, ...], _native.Pipeline] = {}

    @classmethod
    def build(
        cls, source: Path | Iterable[Path] | Iterable[Mapping[str, Any]], path: Path, **options: Unpack[BuildOptions]
    ) -> Index:
        """Indexes files, folders or archives, or any iterable of dicts, in the folder `path`.

        A dict needs an id (`id`, `_id`, `docid`, `docno`) and text (`text`, `contents`; `title` is added).
        """
        chosen = json.dumps(options, default=_request.plain)
        items = iter([source] if isinstance(source, str | os.PathLike) else source)
        if (first := next(items, None)) is None:
            raise ValueError("there are no documents to index")
        items = itertools.chain([first], items)
        if isinstance(first, str | os.PathLike):
            _native.build(list(cast(Iterable[Path], items)), path, chosen)
            return cls(path)
        records = map(record_json, cast(Iterable[Mapping[str, Any]], items))
        with closing(_native.Writer(path, chosen)) as writer:
            while batch := list(itertools.islice(records, _RECORDS_A_CALL)):
                writer.add(batch)
            writer.finish()
        return cls(path)

    @classmethod
    def merge(cls, sources: Path | Iterable[Path], path: Path, *, overwrite: bool = False, memory: str = "2G") -> Index:
        """Joins indexes in the folder `path`, which may be one of them."""
        _native.merge(_paths(sources), path, json.dumps({"overwrite": overwrite, "memory": memory}))
        return cls(path)

    @classmethod
    def from_ciff(
        cls, file: Path, path: Path, *, analyzer: str, stop_words: Sequence[str] | None = None, overwrite: bool = False
    ) -> Index:
        """Imports a CIFF file whose terms were made as `analyzer` makes them. It has no stored text."""
        _native.import_ciff(
            file, path, json.dumps({"analyzer": analyzer, "stop_words": stop_words, "overwrite": overwrite})
        )
        return cls(path)

    def to_ciff(self, file: Path) -> None:
        """Exports the index for PISA, Terrier or Anserini."""
        self._native.export_ciff(file)

    def search(
        self,
        query: Query,
        k: int = 10,
        *,
        hypothetical: Sequence[str] | Writer | Mapping[str, Sequence[str]] | os.PathLike[str] | None = None,
        exclude: str | None = None,
        **options: Unpack[SearchOptions],
    ) -> list[Hit]:
        """The best `k` documents for words or for a dict of term weights.

        `hypothetical` is a list of passages, an `LLM`, any function from the query to passages, or the
        `pathlib.Path` of a file of them. `exclude` is an id to leave out.
        """
        if options and (pipeline := self._pipeline(options)):
            return self._native.search_all([self._query(query, k, hypothetical, exclude, options)], pipeline, 1)[0]
        return self._native.search(self._query(query, k, hypothetical, exclude, options))

    def batch_search(
        self,
        queries: Mapping[str, Query] | Sequence[Query],
        qids: Sequence[str] | None = None,
        k: int = 10,
        threads: int | None = None,
        *,
        hypothetical: Source | None = None,
        remove_query: bool = False,
        **options: Unpack[SearchOptions],
    ) -> dict[str, list[Hit]]:
        """Each query's hits by its id, searched on all cores.

        `hypothetical` is an `LLM`, any function from a query to passages, a dict of passages by id, a list
        of passages for each query, or the path of a file of them.
        """
        settings, pipeline = _request.settings(options, hypothetical is not None), self._pipeline(options)
        topics, prf = _request.topics(queries, qids, hypothetical, settings), options.get("prf", False)
        native = [
            _request.query(ask, k, settings, own, prf, qid if remove_query else None)
            for qid, (ask, own) in topics.items()
        ]
        return dict(zip(topics, self._native.search_all(native, pipeline, threads), strict=True))

    def expand(
        self,
        query: Query,
        *,
        hypothetical: Sequence[str] | Writer | Mapping[str, Sequence[str]] | os.PathLike[str] | None = None,
        **options: Unpack[SearchOptions],
    ) -> dict[str, float]:
        """The term weights that `search` would use, heaviest first. `search` takes them as a query."""
        return dict(self._native.expand(self._query(query, 1, hypothetical, None, options)))

    def embed(
        self,
        model: str = "",
        *,
        endpoint: str | None = None,
        api_key_env: str | None = None,
        vectors: Path | None = None,
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
        approximate: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Gives every document a vector, as `daresay embed` does, and opens the index again."""
        if vectors and len(self._folders) > 1:
            raise ValueError("load vectors into each shard by itself")
        choice = {"name": model, "endpoint": endpoint, "api_key_env": api_key_env}
        choice |= {"query_prefix": query_prefix, "passage_prefix": passage_prefix}
        for folder in self._folders:
            _native.embed(folder, json.dumps(choice), vectors, overwrite, approximate)
        self._native, self._pipelines = _native.Index(self._folders), {}

    def doc(self, docid: str) -> dict[str, Any] | None:
        """A document's stored fields, or None if there is no such document."""
        found = self._native.document(docid)
        return json.loads(found[0]) if found else None

    def text(self, docid: str) -> str:
        """A document's indexed text."""
        if found := self._native.document(docid):
            return found[1]
        raise KeyError(docid)

    def doc_vector(self, docid: str) -> dict[str, int]:
        """How often each term is in a document."""
        return self._native.term_counts(self.text(docid))

    def analyze(self, text: str) -> list[str]:
        """The terms of a text."""
        return self._native.analyze(text)

    def term_stats(self, term: str) -> tuple[int, int]:
        """In how many documents, and how often in all, an analysed term occurs."""
        return self._native.term_statistics(term)

    def stats(self) -> dict[str, Any]:
        """What `daresay info` prints."""
        return dict(json.loads(self._native.info()))

    def verify(self) -> None:
        """Raises unless every checksum holds, and the shards share no id."""
        self._native.verify()

    def __len__(self) -> int:
        return self._native.documents()

    def __repr__(self) -> str:
        return f"Index({self._folders if len(self._folders) > 1 else self._folders[0]!r})"

    def __reduce__(self) -> tuple[type[Index], tuple[list[str]]]:
        return Index, (self._folders,)

    def _query(self, query: Query, k: int, source: Any, exclude: str | None, options: SearchOptions) -> _native.Query:
        settings, documents = _request.settings(options, source is not None), None
        if isinstance(source, str):
            raise TypeError("hypothetical is a string: give a list of passages, or a file as a pathlib.Path")
        if source is not None:
            is_list = not (callable(source) or isinstance(source, Mapping | os.PathLike))
            (documents,) = documents_for([source] if is_list else source, [query], [None], settings.feedback)
        return _request.query(query, k, settings, documents, options.get("prf", False), exclude)

    def _pipeline(self, options: SearchOptions) -> _native.Pipeline | None:
        """Models are loaded once for each choice of them."""
        if not (key := tuple(sorted(item for item in options.items() if item[0] in _request.NEURAL))):
            return None
        if key not in self._pipelines:
            model = {"name": options.get("embed_model", ""), "endpoint": options.get("embed_endpoint")}
            self._pipelines[key] = _native.Pipeline(
                self._native,
                options.get("retriever", "bm25"),
                json.dumps(model | {"api_key_env": options.get("embed_api_key_env")}),
                options.get("approximate", False),
                options.get("rerank"),
                options.get("rerank_depth", 100),
            )
        return self._pipelines[key]
