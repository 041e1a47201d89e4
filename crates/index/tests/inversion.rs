//! The postings of a build in little memory, which merges many runs in many ranges, against a plain count.

use daresay_analysis::Analyzer;
use daresay_index::{BuildOptions, Error, Field, IndexReader, IndexWriter};
use std::collections::BTreeMap;

/// Terms on both sides of the longest key, prefixes of each other, with zero bytes, and one in every document.
fn words(document: u64) -> impl Iterator<Item = String> {
    let word = move |n: u64| {
        let random = (document * 64 + n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let rank = random % (2 + n * n * n * 9);
        format!("{}{}{}", "é".repeat(rank as usize % 7), rank / 21, "\0".repeat(rank as usize % 3))
    };
    (0..document % 24).map(word).chain(std::iter::repeat_n("all".into(), 1 + document as usize % 5))
}

#[test]
fn every_posting_is_kept_whatever_the_threads() {
    let mut expected: BTreeMap<Vec<u8>, BTreeMap<u32, u32>> = BTreeMap::new();
    for document in 0..40_000 {
        words(document)
            .for_each(|word| *expected.entry(word.into()).or_default().entry(document as u32).or_default() += 1);
    }
    for threads in [1, 4] {
        let (folder, analyzer) = (tempfile::tempdir().unwrap(), Analyzer::named("whitespace").ok());
        let options =
            BuildOptions { analyzer, threads, memory: 64 << 20, store_text: Some(false), ..Default::default() };
        let mut writer = IndexWriter::new(folder.path(), options).unwrap();
        for document in 0..40_000 {
            let text = words(document).collect::<Vec<_>>().join(" ");
            writer.add(&document.to_string(), [Field::indexed("text", text.as_str())]).unwrap();
        }
        writer.finish().unwrap();
        let (index, mut found) = (IndexReader::open(&[folder.path()]).unwrap(), BTreeMap::new());
        let keep = |term: &[u8], lists: &[(usize, daresay_index::postings::Postings)]| {
            let postings: &mut BTreeMap<_, _> = found.entry(term.to_vec()).or_default();
            lists[0].1.for_each(|document, tf| assert!(postings.insert(document, tf).is_none()))
        };
        index.for_each_term::<Error>(keep).unwrap();
        assert!(index.segments().len() == 1 && found == expected);
        assert_eq!(index.segments()[0].posting_count(), expected.values().map(|list| list.len() as u64).sum::<u64>());
    }
}
