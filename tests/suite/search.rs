use crate::sandbox::*;
use daresay::{Index, Query};
use std::process::Stdio;

fn tiny() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.jsonl",
        r#"{"_id": "007", "title": null, "text": "The Queen's órgãos", "metadata": {"year": 1e3}}
{"_id": 30, "text": ""}
{"_id": "30_1", "title": "Queen", "text": "otter otter kelp"}
{"_id": "q123", "text": "queen órgãos"}"#,
    );
    sandbox.ok("index c.jsonl --index ix");
    sandbox
}

#[test]
fn the_readmes_query_finds_a_passage_that_bm25_misses() {
    let sandbox = Sandbox::with_fixtures();
    let search = "--collection corpus.jsonl `why is the sky blue`";
    assert!(!sandbox.ids(&format!("{search} -k 200")).contains(&"p182".into()));
    assert!(sandbox.ids(&format!("{search} --hypothetical hypothetical.jsonl -k 2")).contains(&"p182".into()));
}

#[test]
fn a_score_is_the_formulas_and_an_empty_document_is_not_in_n() {
    let hits = Index::open(tiny().path("ix")).unwrap().search(&Query::new("otter")).unwrap();
    let (idf, norm) = ((1.0f64 + 2.5 / 1.5).ln(), 0.9 * (0.6 + 0.4 * 4.0 / (8.0 / 3.0)));
    assert!((f64::from(hits[0].score) - idf * 2.0 / (2.0 + norm)).abs() < 1e-6, "{hits:?}");
}

#[test]
fn ordinary_queries_work() {
    let sandbox = tiny();
    assert_eq!(sandbox.ids("--index ix `Queen 's` -k 1000"), ["007", "q123", "30_1"]);
    assert_eq!(sandbox.ids("--index ix órgãos"), ["007", "q123"]);
    for query in ["?", "{", "`the of`", "zzz", "``"] {
        assert_eq!(sandbox.run(&format!("search --index ix {query}")).expect(0, &["no hits"]).out, "");
    }
    assert_eq!(sandbox.ids("--index ix kelp --prf"), ["30_1", "007", "q123"]);
    assert!(sandbox.ok("search --index ix otters").contains("30_1  Queen *otter* *otter* kelp"));
}

#[test]
fn very_long_queries_work() {
    let sandbox = Sandbox::new();
    let words = |count: usize| (0..count).map(|n| format!("w{n} ")).collect::<String>();
    sandbox.write("c.tsv", format!("all\t{}\nsome\t{}\none\tw4999\n", words(20_000), words(100)));
    sandbox.ok("index c.tsv --index ix");
    for count in [5000, 20_000] {
        sandbox.write("t.tsv", format!("1\t{}", words(count)));
        assert_eq!(sandbox.ids("--index ix --topics t.tsv"), ["all", "some", "one"]);
    }
}

#[test]
fn tied_scores_fall_strictly_in_a_run() {
    let run = tiny().ok("search --index ix órgãos --format trec");
    let scores: Vec<f32> = run.lines().map(|line| line.split(' ').nth(4).unwrap().parse().unwrap()).collect();
    assert_eq!(scores[1], scores[0].next_down());
}

#[test]
fn remove_query_still_returns_k() {
    let sandbox = tiny();
    sandbox.write("t.tsv", "007\tqueen\n");
    assert_eq!(sandbox.ids("--index ix --topics t.tsv -k 2 --remove-query"), ["q123", "30_1"]);
}

#[test]
fn doc_prints_the_original_fields() {
    let sandbox = tiny();
    let expected = "{\"id\":\"007\",\"text\":\"The Queen's órgãos\",\"title\":null,\"metadata\":{\"year\": 1e3}}\n{\"id\":\"30\",\"text\":\"\"}\n";
    assert_eq!(sandbox.ok("doc --index ix 007 30"), expected);
    sandbox.run("doc --index ix 7").expect(1, &["no document", "7"]);
    assert_eq!(json_lines(&sandbox.ok("info --index ix --json"))[0]["empty_documents"], 1);
}

#[test]
fn what_needs_text_says_so() {
    let sandbox = tiny();
    sandbox.ok("index c.jsonl --index bare --no-text");
    assert_eq!(sandbox.ids("--index bare kelp"), ["30_1"]);
    sandbox.run("search --index bare zzz --prf").expect(1, &["--no-text"]);
    sandbox.run("doc --index bare 007").expect(1, &["--no-text"]);
}

#[test]
fn wrong_calls_exit_with_2() {
    let sandbox = tiny();
    for flags in [
        "--k1 -1",
        "--k1 nan",
        "--b 1.5",
        "-k 0",
        "-k 99999999",
        "--feedback rm3",
        "--prf --lambda 2",
        "--prf --fb-docs 0",
        "--llm gpt",
    ] {
        sandbox.run(&format!("search --index ix queen {flags}")).expect(2, &["error"]);
    }
    sandbox.run("search --index nowhere queen").expect(1, &["no daresay index in nowhere"]);
}

#[test]
fn a_bad_weight_names_its_line() {
    let sandbox = tiny();
    for weight in ["-1", "1e31", "1e999", "NaN", "\"1\""] {
        sandbox.write(
            "w.jsonl",
            format!("{{\"qid\": 1, \"vector\": {{}}}}\n{{\"qid\": 2, \"vector\": {{\"kelp\": {weight}}}}}"),
        );
        sandbox.run("search --index ix --topics w.jsonl").expect(1, &["w.jsonl, line 2"]);
    }
}

#[test]
fn results_do_not_depend_on_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("c.tsv", passages(0..140_000));
    sandbox.write("t.tsv", passages(7..27));
    let run = |threads: u32| {
        sandbox.ok(&format!("index c.tsv --index ix --overwrite --threads {threads}"));
        sandbox.ok(&format!("search --index ix --topics t.tsv --prf --threads {threads}"))
            + &sandbox.ok(&format!("search --index ix `w1 w20 w300` -k 100 --threads {threads}"))
    };
    let alone = run(1);
    assert!(alone.lines().count() == 20_101 && alone == run(5));
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::with_fixtures();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox
        .command("search --index ix --topics queries.tsv")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn explain_adds_up() {
    let hit = &json_lines(&tiny().ok("search --index ix `otter kelp` --explain --format json"))[0]["hits"][0];
    let terms = hit["terms"].as_array().unwrap();
    assert_eq!((&terms[0]["term"], &terms[0]["tf"]), (&"otter".into(), &2.into()));
    assert!(
        (terms.iter().map(|term| term["score"].as_f64().unwrap()).sum::<f64>() - hit["score"].as_f64().unwrap()).abs()
            < 1e-6
    );
}

#[test]
fn no_command_writes_over_its_own_input() {
    let sandbox = Sandbox::with_fixtures();
    sandbox.ok("search --index ix --topics queries.tsv --output run.txt");
    sandbox.write("prompt.txt", "{query}");
    for (call, file) in [
        ("search --index ix --topics queries.tsv --output ./queries.tsv", "queries.tsv"),
        ("search --collection . sky --output corpus.jsonl", "corpus.jsonl"),
        ("search --collection corpus.jsonl sky --output corpus.jsonl", "corpus.jsonl"),
        (
            "expand --index ix --topics queries.tsv --hypothetical hypothetical.jsonl --output hypothetical.jsonl",
            "hypothetical.jsonl",
        ),
        ("generate --topics queries.tsv --llm local:absent --prompt prompt.txt --output prompt.txt", "prompt.txt"),
        ("compare --index ix --topics queries.tsv --qrels qrels.txt --report qrels.txt", "qrels.txt"),
        ("fuse run.txt run.txt --output run.txt", "run.txt"),
    ] {
        let before = sandbox.read(file);
        sandbox.run(call).expect(2, &[file, "also an input"]);
        assert_eq!(sandbox.read(file), before);
    }
    sandbox.ok("search --index ix --topics queries.tsv --output run.txt");
}

#[test]
fn a_flag_that_the_method_does_not_use_is_noted() {
    let sandbox = Sandbox::with_fixtures();
    sandbox.run("search --index ix sky --prf --beta 2").expect(0, &["rm3 does not use --beta"]);
    assert_eq!(sandbox.run("search --index ix sky --prf --feedback rocchio --beta 2").expect(0, &[]).err, "");
}
