import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading

import daresay
import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES, command

SKY = "why is the sky blue"
PASSAGE = "Air molecules scatter short wavelengths of sunlight."


def test_hyde_rocchio_on_scifact(scifact, scifact_folder, scifact_topics):
    run = daresay.Index(scifact_folder).batch_search(scifact_topics, k=100, hypothetical=scifact / "hypothetical.jsonl")
    assert round(daresay.evaluate(scifact / "qrels/test.tsv", run)["ndcg_cut_10"], 4) == 0.7274


def test_a_batch_is_the_commands_run(index, folder, tmp_path):
    topics, documents = daresay.read_topics(FIXTURES / "queries.tsv"), FIXTURES / "hypothetical.jsonl"
    run = index.batch_search(topics, k=1000, hypothetical=documents, feedback="rm3", lambda_=0.3, k1=np.float32(1.5))
    daresay.write_run(run, tmp_path / "run")
    flags = ["--hypothetical", documents, "--feedback", "rm3", "--lambda", 0.3, "--k1", 1.5]
    assert (tmp_path / "run").read_text() == command(
        "search", "--index", folder, "--topics", FIXTURES / "queries.tsv", *flags
    )
    qrels = FIXTURES / "qrels.txt"
    assert daresay.evaluate(qrels, run, "map") == daresay.evaluate(daresay.read_qrels(qrels), tmp_path / "run", ["map"])
    assert index.batch_search([topics["q2"]], ["q2"], 3, 1) == {"q2": index.search(topics["q2"], 3)}


def test_every_source_of_documents_gives_the_same_hits(index):
    expected = index.search(SKY, hypothetical=[PASSAGE])
    assert "p182" in [hit.docid for hit in expected[:2]]
    assert index.search(SKY, hypothetical=lambda query: PASSAGE) == expected
    assert index.search(index.expand(SKY, hypothetical=[PASSAGE])) == expected
    assert index.batch_search({"a": SKY}, hypothetical={"a": [PASSAGE]}) == {"a": expected}
    assert index.batch_search({1: SKY}, hypothetical={1: [PASSAGE]}) == {"1": expected}
    assert pickle.loads(pickle.dumps((index, expected)))[1] == expected


def test_the_embedded_model_writes_and_caches_when_asked(index, tmp_path):
    llm = daresay.LLM("local:HuggingFaceTB/SmolLM2-135M-Instruct", samples=2, max_tokens=16, cache=tmp_path)
    assert index.search(SKY, hypothetical=llm) == index.search(SKY, hypothetical=llm(SKY)) != index.search(SKY)
    assert len(list(tmp_path.glob("*/*.json"))) == 1


def test_bytes_are_text_and_missing_values_are_null(tmp_path):
    missing = {"title": pd.NA, "day": pd.NaT, "scores": [np.float32("nan"), {"best": float("inf")}]}
    index = daresay.Index.build([{"id": "a", "text": b"otters\neat", **missing}], tmp_path)
    assert index.doc("a") == {
        "id": "a",
        "text": "otters\neat",
        "title": None,
        "day": None,
        "scores": [None, {"best": None}],
    }
    for record, words in [({"id": pd.NA, "text": "x"}, "null"), ({"id": "a", "text": b"caf\xe9"}, "'text'.*UTF-8")]:
        with pytest.raises(ValueError, match=words):
            daresay.Index.build([record], tmp_path, overwrite=True)


def test_skipping_every_record_leaves_the_old_index(tmp_path):
    daresay.Index.build([{"id": "a", "text": "otters"}], tmp_path)
    with pytest.raises(ValueError, match="every record was skipped"):
        daresay.Index.build([{"id": "a", "txt": "otters"}], tmp_path, overwrite=True, skip_bad=True)
    assert len(daresay.Index(tmp_path)) == 1


def test_dicts_are_stored_and_counted(tmp_path):
    records = [
        {"id": 7, "title": float("nan"), "text": "Otters, otters and kelp", "tags": np.arange(2)},
        {"id": "b", "text": "kelp"},
    ]
    index = daresay.Index.build(iter(records), tmp_path)
    assert index.doc("7") == {"id": "7", "text": "Otters, otters and kelp", "title": None, "tags": [0, 1]}
    assert (index.doc("8"), index.doc_vector("7"), index.term_stats("otter")) == (None, {"kelp": 1, "otter": 2}, (1, 2))
    assert (len(index), index.stats()["terms"], index.analyze("The dogs")) == (2, 4, ["dog"])
    assert len(daresay.Index.build([{"id": "c", "text": "x"}], tmp_path, append=True)) == 3


def test_errors_are_ordinary_exceptions(index, folder, tmp_path):
    def failing():
        yield {"id": "a", "text": "x"}
        raise ZeroDivisionError

    cases = [
        (FileNotFoundError, "no daresay index", lambda: daresay.Index(tmp_path)),
        (FileNotFoundError, "nowhere", lambda: daresay.Index.build("nowhere", tmp_path / "ix")),
        (FileExistsError, "already", lambda: daresay.Index.build(FIXTURES / "corpus.jsonl", folder)),
        (ZeroDivisionError, None, lambda: daresay.Index.build(failing(), tmp_path / "ix")),
        (ValueError, "line 2", lambda: daresay.Index.build([{"id": 1, "text": ""}, {"id": 2}], tmp_path / "ix")),
        (ValueError, "weight", lambda: index.search({"sky": -1})),
        (ValueError, "k1", lambda: index.search(SKY, k1=-1)),
        (ValueError, "needs documents", lambda: index.search(SKY, feedback="rm3")),
        (ValueError, "empty", lambda: index.search(SKY, hypothetical=[])),
        (TypeError, "betta", lambda: index.search(SKY, betta=1)),
        (KeyError, "q9", lambda: index.batch_search({"q9": SKY}, hypothetical={"q1": [PASSAGE]})),
        (RuntimeError, "no vectors", lambda: index.search(SKY, retriever="dense")),
    ]
    for kind, words, call in cases:
        with pytest.raises(kind, match=words):
            call()
    assert not list(tmp_path.iterdir())


@pytest.fixture
def ctrl_c():
    """A job started in the background ignores SIGINT, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_stalled_request(index, ctrl_c):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connections = []

        def interrupt():
            connections.append(server.accept())
            os.kill(os.getpid(), signal.SIGINT)

        # This thread can run only if the GIL is released.
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            index.search(SKY, hypothetical=daresay.LLM("m", f"http://127.0.0.1:{server.getsockname()[1]}", retries=0))
        connections[0][0].close()


def test_ctrl_c_stops_a_build_of_endless_input(tmp_path, ctrl_c):
    script = f"import daresay; daresay.Index.build('-', {str(tmp_path / 'ix')!r})"
    build = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    with pytest.raises(BrokenPipeError):
        for number in range(10**7):
            build.stdin.write(f"{number}\t{'word ' * 50}\n".encode())
            if number == 10_000:
                build.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in build.communicate()[1] and not (tmp_path / "ix").exists()


def test_fusion_sums_reciprocal_ranks(tmp_path):
    (tmp_path / "a").write_text("q Q0 x 1 2 a\nq Q0 y 2 1 a\n")
    (tmp_path / "b").write_text("q Q0 y 1 9 b\n")
    expected = [daresay.Hit("y", 1 / 62 + 1 / 61), daresay.Hit("x", 1 / 61)]
    assert daresay.fuse(tmp_path / "a", {"q": {"y": 9.0}}) == {"q": expected}
    assert [line.split()[2] for line in command("fuse", tmp_path / "a", tmp_path / "b").splitlines()] == ["y", "x"]


def test_compare_agrees_with_scipy(scifact, scifact_folder, tmp_path):
    from scipy.stats import ttest_rel

    files = ["--topics", scifact / "queries.jsonl", "--qrels", scifact / "qrels/test.tsv"]
    command(
        "compare",
        "--index",
        scifact_folder,
        *files,
        "--hypothetical",
        scifact / "hypothetical.jsonl",
        "--output",
        tmp_path,
    )
    baseline, *rows = json.loads((tmp_path / "comparison.json").read_text())["rows"]
    assert len(rows) == 9
    for name, base in baseline["measures"].items():
        cells = sorted((row["measures"][name] for row in rows), key=lambda cell: cell["p"])
        tests = [ttest_rel(cell["values"], base["values"]) for cell in cells]
        holm = np.minimum(1, np.maximum.accumulate([test.pvalue * (9 - rank) for rank, test in enumerate(tests)]))
        for cell, test, corrected in zip(cells, tests, holm, strict=True):
            expected = [test.pvalue, corrected, *test.confidence_interval()]
            assert [cell["p"], cell["p_holm"], *cell["interval"]] == pytest.approx(expected, rel=1e-6, abs=1e-9)
