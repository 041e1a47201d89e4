"""Turns a search's arguments into native queries."""

import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from . import _native
from ._llm import Source, documents_for
from ._types import Query, SearchOptions

NEURAL = frozenset(
    ["retriever", "approximate", "embed_model", "embed_endpoint", "embed_api_key_env", "rerank", "rerank_depth"]
)
_KNOWN = frozenset(SearchOptions.__annotations__)
_FEEDBACK = _KNOWN - NEURAL - {"prf", "config", "k1", "b"}
_DEFAULTS = _native.Settings("{}", None)


def plain(value: Any) -> Any:
    """For `json.dumps`: NumPy's numbers and arrays as Python's, and anything else, such as a date, as text."""
    return value.tolist() if hasattr(value, "tolist") else sorted(value) if isinstance(value, set) else str(value)


def settings(options: SearchOptions, has_documents: bool) -> _native.Settings:
    if not options:
        return _DEFAULTS
    if unknown := options.keys() - _KNOWN:
        raise TypeError(f"unknown options {sorted(unknown)}; the options are {sorted(_KNOWN)}")
    if not has_documents and not options.get("prf") and options.keys() & _FEEDBACK:
        raise ValueError("feedback needs documents: give hypothetical=, or prf=True")
    changes = {name.rstrip("_"): value for name, value in options.items() if name in _FEEDBACK | {"k1", "b"}}
    return _native.Settings(json.dumps(changes, default=plain, allow_nan=False), options.get("config"))


def query(
    ask: Query, k: int, chosen: _native.Settings, documents: Sequence[str] | None, prf: bool, exclude: str | None
) -> _native.Query:
    if operator.index(k) < 1:
        raise ValueError(f"k is {k}; make it at least 1")
    return _native.Query(ask if isinstance(ask, (str, dict)) else dict(ask), k, chosen, documents, prf, exclude)


def topics(
    queries: Mapping[str, Query] | Sequence[Query],
    qids: Sequence[str] | None,
    source: Source | None,
    chosen: _native.Settings,
) -> dict[str, tuple[Query, Sequence[str] | None]]:
    """Each query and its hypothetical documents by id, from a mapping or from Pyserini's two lists."""
    if isinstance(queries, str):
        raise TypeError("give a list or dict of queries; for one query, call search")
    if isinstance(queries, Mapping):
        pairs = list(queries.items())
    else:
        pairs = list(zip(map(str, range(len(queries))) if qids is None else qids, queries, strict=True))
    by_id = {str(qid): ask for qid, ask in pairs}
    if len(by_id) != len(pairs):
        raise ValueError("two queries have one id")
    # Ids that we made up must not be looked for in a file.
    ids = list(by_id) if qids is not None or isinstance(queries, Mapping) else [None] * len(by_id)
    documents = documents_for(source, list(by_id.values()), ids, chosen.feedback)
    return {qid: (ask, own) for (qid, ask), own in zip(by_id.items(), documents, strict=True)}
