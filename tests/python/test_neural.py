import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import daresay
import numpy as np
import pytest
from conftest import FIXTURES, command
from sentence_transformers import CrossEncoder, SentenceTransformer

MINI = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
SKY = "why is the sky blue"
TEXTS = [
    "sky",
    "The sky looks blue because air scatters short wavelengths. " * 90,
    "Größere Moleküle streuen Licht; 天空是蓝色的; небо синее 🙂 sky",
    "Bread rises under the sky when yeast ferments.",
]


def small(path, texts=TEXTS, **options):
    return daresay.Index.build([{"id": f"length{len(text)}", "text": text} for text in texts], path, **options)


def stored_vectors(path, width=384):
    """Read as index-format.md describes a file."""
    (file,) = path.glob("*.vectors")
    data = file.read_bytes()
    return np.frombuffer(data[16 : int.from_bytes(data[-16:-8], "little")], np.float32).reshape(-1, width)


def scores(index, hits):
    return {index.text(hit.docid): hit.score for hit in hits}


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    path = tmp_path_factory.mktemp("embedded")
    daresay.Index.build(FIXTURES / "corpus.jsonl", path).embed(MINI, approximate=True)
    return path


@pytest.mark.parametrize(("name", "query_prefix", "prefix"), [(MINI, "", ""), (E5, "query: ", "passage: ")])
def test_vectors_and_dense_hyde_agree_with_sentence_transformers(name, query_prefix, prefix, tmp_path):
    index, model = small(tmp_path), SentenceTransformer(name)
    index.embed(name)
    theirs = model.encode([prefix + text for text in TEXTS], normalize_embeddings=True)
    assert (stored_vectors(tmp_path) * theirs).sum(axis=1) == pytest.approx(1, abs=1e-4)
    mean = model.encode([query_prefix + SKY, prefix + TEXTS[2]], normalize_embeddings=True).mean(axis=0)
    hits = index.search(SKY, hypothetical=[TEXTS[2]], retriever="dense")
    assert scores(index, hits) == pytest.approx(dict(zip(TEXTS, theirs @ mean, strict=True)), abs=1e-4)


def test_reranker_scores_agree_and_the_rest_keep_their_order(tmp_path):
    index, model = small(tmp_path), CrossEncoder(RERANKER)
    for query in [SKY, TEXTS[1]]:
        theirs = model.predict([(query, text) for text in TEXTS], activation_fn=lambda logits: logits)
        assert scores(index, index.search(query, rerank=RERANKER)) == pytest.approx(
            dict(zip(TEXTS, theirs, strict=True)), abs=1e-3
        )
    before, after = index.search("sky bread"), index.search("sky bread", rerank=RERANKER, rerank_depth=2)
    assert [hit.docid for hit in after[2:]] == [hit.docid for hit in before[2:]]
    assert sorted(after, key=lambda hit: -hit.score) == after


def test_hybrid_fuses_the_two_runs_and_approximate_finds_nearly_the_same(embedded):
    index, topics = daresay.Index(embedded), daresay.read_topics(FIXTURES / "queries.tsv")

    def run(**options):
        return index.batch_search(topics, k=1000, hypothetical=FIXTURES / "hypothetical.jsonl", **options)

    dense = run(retriever="dense")
    assert run(retriever="hybrid") == daresay.fuse(run(), dense)
    approximate = run(retriever="dense", approximate=True)
    assert sum(hit in approximate[qid][:10] for qid, hits in dense.items() for hit in hits[:10]) >= 190
    assert (
        index.search(topics["q3"], 1000, hypothetical=FIXTURES / "hypothetical.jsonl", retriever="dense") == dense["q3"]
    )


def test_compare_adds_rows(embedded, tmp_path):
    (tmp_path / "qrels").write_text("".join((FIXTURES / "qrels.txt").read_text().splitlines(keepends=True)[:4]))
    files = [
        "--topics",
        FIXTURES / "queries.tsv",
        "--qrels",
        tmp_path / "qrels",
        "--hypothetical",
        FIXTURES / "hypothetical.jsonl",
    ]
    command(
        "compare",
        "--index",
        embedded,
        *files,
        "--rerank",
        RERANKER,
        "--rerank-depth",
        5,
        "--output",
        tmp_path,
        "--report",
        tmp_path / "r.html",
    )
    names = [row["name"] for row in json.loads((tmp_path / "comparison.json").read_text())["rows"]]
    assert names[10:] == ["dense", "hyde-dense", "hybrid", "hyde-hybrid", "hyde-hybrid-reranked"]


def test_appended_documents_and_other_models_are_never_passed_over(tmp_path):
    small(tmp_path, TEXTS[2:]).embed(MINI, approximate=True)
    index = small(tmp_path, TEXTS[:1], append=True)
    with pytest.raises(RuntimeError, match="no vector yet for 1 of its documents"):
        index.search(SKY, retriever="dense")
    with pytest.raises(RuntimeError, match="not the same model"):
        index.embed(E5)
    index.embed()
    expected = index.search(SKY, retriever="dense")
    assert len(expected) == 3 and daresay.Index.merge(tmp_path, tmp_path).search(SKY, retriever="dense") == expected
    assert daresay.Index.merge(tmp_path, tmp_path / "copy").search(SKY, retriever="dense") == expected
    for options, words in [
        ({"embed_model": E5}, "not the same model"),
        ({"approximate": True}, "no approximate index"),
    ]:
        with pytest.raises(RuntimeError, match=words):
            index.search(SKY, retriever="dense", **options)


def test_a_killed_embedding_is_invisible_and_continues(embedded, tmp_path):
    records = [json.loads(line) for line in (FIXTURES / "corpus.jsonl").read_text().splitlines()]
    daresay.Index.build(
        ({**record, "_id": f"{copy}{record['_id']}"} for copy in range(4) for record in records), tmp_path
    )
    embed = [Path(sys.executable).with_name("daresay"), "embed", "--index", tmp_path, "--model", MINI]
    with subprocess.Popen(embed) as first:
        while not (tmp_path / "daresay.checkpoint").exists():
            assert first.poll() is None
            time.sleep(0.01)
        first.send_signal(signal.SIGKILL)
    assert daresay.Index(tmp_path).stats()["vectors"] == 0
    assert "128 of 800" in subprocess.run(embed, check=True, capture_output=True, text=True).stderr
    assert (stored_vectors(tmp_path) == np.tile(stored_vectors(embedded), (4, 1))).all()


def test_vectors_from_npy(embedded, tmp_path):
    index, vectors = (
        daresay.Index.build(FIXTURES / "corpus.jsonl", tmp_path / "ix", store_text=False),
        stored_vectors(embedded),
    )
    for bad, words in [(vectors[1:], "200 documents"), (vectors * np.nan, "finite"), (vectors.astype(int), "bad.npy")]:
        np.save(tmp_path / "bad.npy", bad)
        with pytest.raises((RuntimeError, ValueError), match=words):
            index.embed(MINI, vectors=tmp_path / "bad.npy")
    np.save(tmp_path / "v.npy", vectors.astype(np.float64))
    index.embed(MINI, vectors=tmp_path / "v.npy")
    assert index.search(SKY, retriever="dense") == daresay.Index(embedded).search(SKY, retriever="dense")


@pytest.mark.skipif("DARESAY_LLAMA_SERVER" not in os.environ, reason="needs llama-server and a model")
def test_vectors_from_a_real_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--embeddings", "--pooling", "mean", "-c", "2048"]
    server = subprocess.Popen(
        [os.environ["DARESAY_LLAMA_SERVER"], "-m", os.environ["DARESAY_GGUF"], *flags], stderr=subprocess.DEVNULL
    )
    try:
        while server.poll() is None:
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/health")
                break
            except OSError:
                time.sleep(0.1)
        # The long text is more than the server takes, and the empty one less.
        index, url = small(tmp_path, [*TEXTS, ""]), f"http://127.0.0.1:{port}/v1"
        index.embed("smol", endpoint=url)
        best = index.search(TEXTS[3], retriever="dense", embed_endpoint=url)[0]
        assert index.text(best.docid) == TEXTS[3] and best.score == pytest.approx(1, abs=1e-2)
        with pytest.raises(RuntimeError, match="embed-endpoint"):
            index.search(SKY, retriever="dense")
    finally:
        server.kill()
        server.wait()
