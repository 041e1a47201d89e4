//! Files past 4 GiB, read back from both sides of that offset.

use crate::sandbox::Sandbox;
use daresay::raw::index::{VectorWriter, import};
use daresay::{BuildOptions, Field, Index, Query, Role, Writer};

fn assert_past_4_gib(sandbox: &Sandbox, extension: &str) {
    let name = sandbox.list("ix").into_iter().find(|name| name.ends_with(extension)).unwrap();
    assert!(sandbox.path("ix").join(name).metadata().unwrap().len() > (4 << 30) + (16 << 20));
    sandbox.ok("verify --index ix");
}

#[test]
#[ignore = "writes 4.4 GB"]
fn postings_past_4_gib_rank_as_the_oracle_does() {
    const DOCUMENTS: u32 = 500_000;
    const TERMS: u32 = 4300;
    let sandbox = Sandbox::new();
    let documents: Vec<_> = (0..DOCUMENTS).map(|number| (format!("d{number}"), 2 * TERMS)).collect();
    let total = u64::from(2 * TERMS) * u64::from(DOCUMENTS);
    // Every document has every term, and term n is nine times in document 100 n.
    import::<daresay::Error>(&sandbox.path("ix"), &BuildOptions::default(), &documents, total, |sink| {
        let mut postings: Vec<_> = (0..DOCUMENTS).map(|document| (document, 1)).collect();
        (0..TERMS).try_for_each(|term| {
            postings[100 * term as usize].1 = 9;
            sink(&format!("t{term:04}"), &postings).map(|()| postings[100 * term as usize].1 = 1)
        })
    })
    .unwrap();
    assert_past_4_gib(&sandbox, ".postings");
    assert_eq!(sandbox.ids("--index ix `t4299 t4299 t0001` -k 3"), ["d429900", "d100", "d0"]);
    let index = Index::open(sandbox.path("ix")).unwrap();
    let weights = (4200..TERMS).map(|term| (format!("t{term}"), f64::from(term)));
    let query = daresay::raw::scorer::WeightedQuery::new(weights).unwrap();
    let request = daresay::raw::scorer::Request::new(index.reader(), &query, 50);
    assert_eq!(request.search().unwrap(), request.search_exhaustively().unwrap());
}

#[test]
#[ignore = "writes 4.4 GB"]
fn records_past_4_gib_are_read_back() {
    const DOCUMENTS: usize = 5300;
    let sandbox = Sandbox::new();
    let mut state = 1u64;
    let noise: String = std::iter::repeat_with(|| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(b' ' + ((state >> 33) % 95) as u8)
    })
    .take(1_000_000 + DOCUMENTS)
    .collect();
    let payload = |number: usize| &noise[number..][..1_000_000];
    let mut writer = Writer::new(sandbox.path("ix"), BuildOptions::default()).unwrap();
    for number in 0..DOCUMENTS {
        let (text, stored) = (format!("w{number}"), Field { name: "noise", value: payload(number), role: Role::Text });
        writer.add(&format!("d{number}"), [Field::indexed("text", text.as_str()), stored]).unwrap();
    }
    writer.finish().unwrap();
    assert_past_4_gib(&sandbox, ".records");
    let index = Index::open(sandbox.path("ix")).unwrap();
    for number in [0, 2500, DOCUMENTS - 1] {
        let found = index.record(&index.search(&Query::new(format!("w{number}"))).unwrap()[0]).unwrap();
        assert!(found.get("noise") == Some(payload(number)));
        assert!(index.document(&format!("d{number}")).unwrap() == Some(found));
    }
}

#[test]
#[ignore = "writes 4.4 GB"]
fn vectors_past_4_gib_are_searched() {
    const DOCUMENTS: usize = 270_000;
    let sandbox = Sandbox::new();
    sandbox.write("c.tsv", (0..DOCUMENTS).map(|number| format!("d{number}\tx\n")).collect::<String>());
    sandbox.ok("index c.tsv --index ix");
    let model = serde_json::json!(daresay::neural::ModelChoice::new("any").record()).to_string();
    let (mut writer, mut vector) = (VectorWriter::new(&sandbox.path("ix"), &model, false).unwrap(), vec![0.0; 4096]);
    for number in 0..DOCUMENTS {
        vector[4095] = number as f32;
        writer.push(&vector).unwrap();
    }
    writer.finish(None).unwrap();
    assert_past_4_gib(&sandbox, ".vectors");
    let hits = Index::open(sandbox.path("ix")).unwrap().nearest(&[vec![1.0; 4096]], 2, false).unwrap().remove(0);
    let found: Vec<_> = hits.iter().map(|hit| (hit.id.as_str(), hit.score)).collect();
    assert_eq!(found, [("d269999", 269_999.0), ("d269998", 269_998.0)]);
}
