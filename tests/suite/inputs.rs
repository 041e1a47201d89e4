use crate::sandbox::*;
use std::io::{Cursor, Write};

const TSV: &str = "007\t\"Otters hold hands\nb\tKelp, \"giant\" kelp\n";
const JSONL: &str = "{\"id\": \"007\", \"contents\": \"\\\"Otters hold hands\"}\n{\"id\": \"b\", \"contents\": \"Kelp, \\\"giant\\\" kelp\"}\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn parquet() -> Vec<u8> {
    use parquet::data_type::ByteArrayType;
    let schema = parquet::schema::parser::parse_message_type(
        "message m { required binary _id (UTF8); required binary text (UTF8); }",
    )
    .unwrap();
    let mut writer =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for values in [["007", "b"], ["Otters hold hands", "Kelp, giant kelp"]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values.map(Into::into), None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn ranking(name: &str, bytes: &[u8], flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(name, bytes);
    let input = name.split('/').next().unwrap();
    Outcome::of(&mut sandbox.command(&format!("index {input} --index ix {flags}")), bytes)
        .expect(0, &["indexed 2 documents"]);
    sandbox.ok("search --index ix `otter hand giant kelp` --format trec")
}

#[test]
fn every_form_of_one_collection_ranks_the_same() {
    let (tsv, jsonl) = (TSV.as_bytes(), JSONL.as_bytes());
    let utf16: Vec<u8> = format!("\u{feff}{TSV}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("-", gzip(jsonl)),
        ("bom.tsv", format!("\u{feff}\r\n{}\t\r\n", TSV.replace('\n', "\r\n")).into()),
        ("mac.tsv", TSV.replace('\n', "\r").into()),
        ("utf16.txt", utf16),
        ("headed.tsv", format!("ID\tText\n{TSV}").into()),
        ("quoted.tsv", "\"007\"\t\"Otters hold hands\"\n\"b\"\t\"Kelp, \"\"giant\"\" kelp\"\n".into()),
        ("c.csv", "Sea life;;\n\nText; Doc ID;Title\n\"hold\nhands\";007;Otters\n;;\n\"Kelp; \"\"giant\"\" kelp\"; b ;\n".into()),
        ("array.json", "[\n {\n  \"ID\": \"007\",\n  \"text\": \"Otters } hold\\ud83dhands\"\n },\n {\"id\": \"b\", \"text\": [\"Kelp\", \"giant kelp\"]}\n]".into()),
        ("v2.jsonl", "{\"pid\": \"007\", \"passage\": \"Otters hold hands\", \"spans\": \"(0,9)\", \"docid\": \"p\"}\n{\"pid\": \"b\", \"title\": \"Kelp\", \"headings\": \"giant\", \"passage\": \"kelp\", \"docid\": \"p\"}".into()),
        ("disk/FT911_1", "<DOC>\n<DOCNO> 007 </DOCNO><PROFILE>kelp</PROFILE>\n<HEADLINE>Otters</HEADLINE><TEXT><P>hold &amp; hands</P></TEXT>\n</DOC>\n<doc><docno>b</docno><text>Kelp giant\nkelp</text></doc>".into()),
        ("pandas.tsv", "id\ttext\n007\t\"Otters\n\nhold hands\"\nb\tKelp giant kelp\n".into()),
        ("swapped.tsv", "Otters hold hands\t007\nKelp giant kelp\tb\n".into()),
        ("dated.tsv", "007\t2020\tOtters hold hands\nb\t2021\tKelp giant kelp\n".into()),
        ("chunks.csv", "id,segment,body\n007,0,Otters hold hands\nb,1,Kelp giant kelp\n".into()),
        ("either.jsonl", "{\"id\": \"007\", \"text\": \"\", \"content\": \"Otters hold hands\"}\n{\"id\": \"b\", \"contents\": 7, \"passage\": \"Kelp giant kelp\"}".into()),
        ("cdata.xml", "<DOC><DOCNO><![CDATA[007]]></DOCNO><TEXT>Otters <![CDATA[<hold> hands]]></TEXT></DOC>\n<DOC><DOCNO>b</DOCNO><TEXT><![CDATA[Kelp\ngiant]]><P>kelp</TEXT></DOC>".into()),
        ("joined.tgz", TSV.lines().flat_map(|line| gzip(&tar(&[("c.tsv", line.as_bytes())]))).collect()),
        ("my.msmarco.txt", "id,text\n007,Otters hold hands\nb,Kelp giant kelp\n".into()),
        ("web.sgml", b"<DOC><DOCNO>007</DOCNO><DOCHDR>kelp</DOCHDR><title>Otters</title><p>hold\xa0hands</DOC>\n<DOC id=\"b\"><BODY>Kelp giant kelp</BODY></DOC>".into()),
        ("c.tsv.zst", zstd::encode_all(tsv, 1).unwrap()),
        ("c.tar.gz", gzip(&tar(&[("queries.dev.small.tsv", b"1\tkelp\n"), ("collection.tsv", tsv), ("qrels.train.tsv", b"1\t0\tb\t1\n")]))),
        ("v2.tar", tar(&[("msmarco_v2_passage/msmarco_passage_00.gz", &gzip(jsonl))])),
        ("beir.zip", zip(&[("x/queries.jsonl", jsonl), ("x/corpus.jsonl", jsonl), ("x/qrels/test.tsv", tsv), ("x/README.md", b"kelp")])),
        ("c.parquet", parquet()),
        ("parquet.zip", zip(&[("corpus.parquet", &parquet())])),
    ];
    let expected = ranking("c.tsv", tsv, "");
    assert!(expected.contains(" 007 ") && expected.contains(" b "));
    for (name, bytes) in forms {
        assert_eq!(ranking(name, &bytes, ""), expected, "{name}");
    }
    let own_schema = b"sku,name,about,price\n007,Otters,hold hands,3\nb,Kelp,giant kelp,4\n";
    assert_eq!(ranking("c.csv", own_schema, "--id-field sku --text-field name --text-field about"), expected);
}

#[test]
fn a_folder_of_notes_is_a_document_a_file() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        ("README.md", "otter"),
        ("sub/my notes.txt", "id\totter otter"),
        (".hidden.txt", "otter"),
        ("logo.png", "otter"),
        ("Makefile", "otter"),
        ("qrels.txt", "1 0 otter 1"),
        ("topics.dl19.txt", "1\totter"),
        ("a.md", "x"),
        ("hot-topics.md", "x"),
    ] {
        sandbox.write(&format!("notes/{name}"), text);
    }
    sandbox
        .run("index notes --index notes/ix")
        .expect(0, &["logo.png: passed over", ".hidden.txt: passed over", "qrels.txt: passed over"]);
    sandbox.ok("index notes --index notes/ix --overwrite");
    assert_eq!(sandbox.ids("--index notes/ix otter"), ["sub/my%20notes.txt", "README.md"]);
}

#[test]
fn bad_input_names_its_place_and_leaves_nothing() {
    let good = "{\"id\": \"a\", \"text\": \"x\"}\n\n";
    let archive = tar(&[("a.tsv", TSV.as_bytes())]);
    let mut twins = zip(&[("a.tsv", b"a\tx"), ("b.tsv", b"b\tx")]);
    while let Some(at) = twins.windows(5).position(|name| name == b"b.tsv") {
        twins[at] = b'a';
    }
    let cases: Vec<(&str, Vec<u8>, &[&str])> = vec![
        ("c.zip", twins, &["c.zip", "one name"]),
        ("c.jsonl", format!("{good}{{\"id\": \"b\", \"text\": ").into(), &["c.jsonl, line 3", "malformed JSON"]),
        (
            "c.jsonl",
            format!("{good}{{\"id\": \"b\", \"prose\": \"x\"}}").into(),
            &["c.jsonl, line 3", "\"prose\"", "--text-field"],
        ),
        ("c.jsonl", format!("{good}{{\"id\": \"b c\", \"text\": \"x\"}}").into(), &["c.jsonl, line 3", "white space"]),
        ("c.jsonl", format!("{good}{good}").into(), &["c.jsonl, line 1, and c.jsonl, line 3"]),
        ("c.tsv", b"a\tx\nno tab\n".into(), &["c.tsv, line 2", "tabs"]),
        ("c.tsv", b"a\tx\nb\tcaf\xe9\n".into(), &["c.tsv, line 2", "UTF-8"]),
        ("c.csv", b"id,text\na,\"open\nb,x\n".into(), &["c.csv", "line 2", "never closed"]),
        ("c.csv", b"id,text\na,one, two\n".into(), &["c.csv, line 2", "found 3"]),
        ("c.csv", b"sku,about\na,x\n".into(), &["sku,about", "--id-field"]),
        ("c.sgml", b"<DOC>\n<DOCNO>a</DOCNO>\n<DOC><DOCNO>b</DOCNO></DOC>".into(), &["c.sgml, line 1", "</DOC>"]),
        ("c.tsv.gz", gzip(passages(0..999).as_bytes())[..900].into(), &["c.tsv.gz"]),
        ("c.tar", archive[..1024].into(), &["c.tar", "cut short"]),
        ("c.parquet", parquet()[..90].into(), &["c.parquet", "Parquet"]),
        ("c.tsv", b"doc_id\tprose\n1\tx\n".into(), &["c.tsv, line 2", "\"prose\""]),
        ("c.tsv", b"1\tx\t2020\n2\ty\t2021\n".into(), &["column3", "--text-field"]),
        (
            "c.tsv",
            format!("big\t{}", (0..300_000).map(|n| format!("{n} ")).collect::<String>()).into(),
            &["big", "distinct terms"],
        ),
        ("c.tsv", b"\n".into(), &["no documents"]),
        ("c.tsv", format!("a\t{}", "x ".repeat(5 << 20)).into(), &["line 1", "8 MiB", "--memory"]),
    ];
    for (name, bytes, messages) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(name, bytes);
        sandbox.run(&format!("index {name} --index ix --memory 64M")).expect(1, messages);
        assert_eq!(sandbox.list(""), [name]);
    }
}

#[test]
fn skip_bad_lists_and_counts() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c.jsonl", "{\"id\": 1, \"text\": \"otter\"}\n{oops\n{\"id\": 3}\n{\"id\": 4, \"text\": \"otter\"}\n");
    sandbox.run("index c.jsonl --index ix --skip-bad").expect(0, &["line 2", "line 3", "skipped 2 bad"]);
    assert_eq!(sandbox.ids("--index ix otter"), ["1", "4"]);
    sandbox.write("c.csv", "id,text\n1,\"stray\n2,two\n3,\"three, quoted\"\n4,four\n");
    sandbox.run("index c.csv --index csv --skip-bad").expect(1, &["line 2", "never closed"]);
    sandbox.write("c.csv", "id,text\n1,\"two\nlines\",extra\n4,four\n");
    sandbox.run("index c.csv --index csv --skip-bad").expect(0, &["line 2", "ends on line 3", "skipped 1 bad"]);
}

#[test]
fn a_second_text_field_is_noted_once_and_every_field_keeps_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("c.csv", "key,id,_id,segment,text\na,x,y,intro,otter\nb,x,y,ending,kelp\n");
    let notes = sandbox.run("index c.csv --index ix --id-field key").expect(0, &[]).err;
    assert_eq!(notes.matches("\"text\" is indexed and \"segment\" is not").count(), 1);
    assert_eq!(sandbox.ids("--index ix otter"), ["a"]);
    let record = &json_lines(&sandbox.ok("doc --index ix a"))[0];
    assert_eq!([&record["__id"], &record["_id"], &record["id"]], ["a", "y", "x"]);
}

#[test]
fn every_form_of_topics_reads_the_same() {
    let sandbox = Sandbox::with_fixtures();
    let run = |topics: &str| {
        sandbox.write("topics", topics);
        sandbox.ok("search --index ix --topics topics")
    };
    let expected = run("51\tblue sky, thunder\n2\tbats\n");
    let forms = [
        "{\"_id\": 51, \"text\": \"blue sky, thunder\", \"metadata\": {}}\n{\"_id\": \"2\", \"text\": \"bats\"}",
        "Topics\r\nQuery ID,Query\r\n51,\"blue sky, thunder\"\r\n\r\n2,bats\r\n",
        "<top><num>51</num><title><![CDATA[blue <sky>, thunder]]></title></top><top><num>2</num><title>bats</title></top>",
        "51;blue sky, thunder\n2;bats",
        "<topics><topic number=\"51\"><query>blue sky, thunder</query></topic>\n<topic number=\"2\"><query>bats</query></topic></topics>",
        "<top>\n<num> Number: 051\n<title> Topic: blue sky,\n thunder\n\n<desc> Description:\ncats\n</top>\n<top><num>2</num><title>bats</title></top>",
    ];
    forms.into_iter().for_each(|form| assert_eq!(run(form), expected, "{form}"));
    sandbox.write("topics", "1\ta\n1\tb\n");
    sandbox.run("search --index ix --topics topics").expect(1, &["topics, line 2", "line 1"]);
}
