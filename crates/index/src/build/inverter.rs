//! Turns a batch of documents into a [`Run`].

use super::run::{Run, sort_key};
use super::vocabulary::Vocabulary;
use daresay_analysis::Analyzer;

/// A batch numbers its documents in 16 bits.
pub(super) const MOST_DOCUMENTS: usize = 1 << 16;

pub(super) struct Inverter {
    vocabulary: Vocabulary,
    /// The batch's text as term numbers.
    occurrences: Vec<u32>,
    document_ends: Vec<usize>,
    batch_bytes: usize,
}

impl Inverter {
    pub fn new(analyzer: Analyzer, batch_bytes: usize, most_terms: usize) -> Self {
        let vocabulary = Vocabulary::new(analyzer, batch_bytes / 16, most_terms);
        Self { vocabulary, occurrences: Vec::new(), document_ends: Vec::new(), batch_bytes }
    }

    pub fn add_text(&mut self, text: &str) {
        self.vocabulary.number(text, &mut self.occurrences);
    }

    /// Returns the document's length, unless its terms did not fit.
    pub fn end_document(&mut self) -> Option<u32> {
        let length = self.occurrences.len() - self.document_ends.last().unwrap_or(&0);
        self.document_ends.push(self.occurrences.len());
        (!self.vocabulary.is_full()).then_some(length as u32)
    }

    /// A counting sort of the occurrences by term, which leaves each term's in document order.
    pub fn end_batch(&mut self) -> Run {
        let terms = &self.vocabulary.terms;
        let mut places = vec![0u32; terms.len()];
        self.occurrences.iter().for_each(|&term| places[term as usize] += 1);
        let used = (0..terms.len()).filter(|&term| places[term] > 0);
        let mut order: Vec<(u64, usize)> = used.map(|term| (sort_key(terms.get(term)), term)).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| terms.get(a.1).cmp(terms.get(b.1))));
        let mut total = 0;
        for &(_, term) in &order {
            total += std::mem::replace(&mut places[term], total);
        }
        let (mut documents, mut start) = (vec![0u16; self.occurrences.len()], 0);
        for (document, &end) in self.document_ends.iter().enumerate() {
            for &term in &self.occurrences[start..end] {
                let place = &mut places[term as usize];
                documents[*place as usize] = document as u16;
                *place += 1;
            }
            start = end;
        }
        let (mut run, mut start) = (Run::default(), 0);
        for (_, term) in order {
            let end = places[term] as usize;
            run.push_term(terms.get(term), &documents[start..end]);
            start = end;
        }
        self.start_afresh();
        run.compact()
    }

    fn start_afresh(&mut self) {
        self.occurrences.clear();
        self.occurrences.shrink_to(self.batch_bytes / 4);
        self.document_ends.clear();
        self.vocabulary.bound();
    }
}
