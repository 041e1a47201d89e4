"""Where hypothetical documents come from."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _native
from ._types import Path, Query


class LLM:
    """A model that writes hypothetical documents.

    `model` is "local", "local:REPO_OR_PATH", or the name of a model at `endpoint`. The other arguments mean
    what the flags of `daresay generate` do. Nothing is kept on disk unless `cache` is a folder, or True for
    the command line's own.
    """

    def __init__(
        self,
        model: str,
        endpoint: str | None = None,
        *,
        prompt: str | None = None,
        samples: int | None = None,
        max_tokens: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
        cache: Path | bool = False,
        api_key_env: str | None = None,
        extra_body: Mapping[str, Any] | None = None,
        concurrency: int | None = None,
        timeout: float | None = None,
        retries: int | None = None,
    ) -> None:
        folder = _native.standard_cache() if cache is True else cache or None
        self._options = json.dumps({
            "llm": model, "endpoint": endpoint, "prompt": prompt, "samples": samples, "max-tokens": max_tokens,
            "temperature": temperature, "seed": seed, "cache": folder and os.fspath(folder),
            "api-key-env": api_key_env, "extra-body": json.dumps(dict(extra_body)) if extra_body else None,
            "concurrency": concurrency, "timeout": timeout, "retries": retries,
        })  # fmt: skip
        self._generators: dict[str | None, _native.Generator] = {}

    def __call__(self, query: str) -> list[str]:
        """The documents for one query."""
        return self.generate([query])[0]

    def generate(self, queries: Sequence[str], feedback: str | None = None) -> list[list[str]]:
        """The documents for each query. With `feedback="query2doc"`, that is one greedy sample."""
        method = feedback if feedback == "query2doc" else None
        if method not in self._generators:
            self._generators[method] = _native.Generator(self._options, method)
        return self._generators[method].generate_all(queries)

    def __getstate__(self) -> dict[str, Any]:
        return {"_options": self._options, "_generators": {}}


Writer = Callable[[str], str | Sequence[str]]
Source = Writer | Mapping[str, Sequence[str]] | Path | Sequence[Sequence[str]]
"""An LLM or any function of the query; documents by query id; a file of them; or a list for each query."""


def documents_for(
    source: Source | None, queries: Sequence[Query], qids: Sequence[str | None], feedback: str | None
) -> Sequence[Sequence[str] | None]:
    if source is None:
        return [None] * len(queries)
    texts = [query for query in queries if isinstance(query, str)]
    if len(texts) != len(queries):
        raise ValueError("a weighted query is searched as it is; leave out the hypothetical documents")
    if isinstance(source, LLM):
        return source.generate(texts, feedback)
    if isinstance(source, str | os.PathLike):
        return _native.read_hypothetical(source, list(zip(qids, texts, strict=True)))
    found: Sequence[str | Sequence[str]]
    if isinstance(source, Mapping):
        # Its ids may be numbers. It is copied only then, since a retriever passes it with every query.
        if any((qid or text) not in source for qid, text in zip(qids, texts, strict=True)):
            source = {str(key): documents for key, documents in source.items()}
        keys = [qid if qid in source else text for qid, text in zip(qids, texts, strict=True)]
        if missing := [qid or key for qid, key in zip(qids, keys, strict=True) if key not in source]:
            raise KeyError(f"there are no hypothetical documents for {missing[:30]}")
        found = [source[key or ""] for key in keys]
    else:
        found = [source(text) for text in texts] if callable(source) else source
    if len(found) != len(queries):
        raise ValueError(f"there are {len(found)} lists of hypothetical documents for {len(queries)} queries")
    return [[documents] if isinstance(documents, str) else list(documents) for documents in found]
