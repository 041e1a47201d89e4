//! Writes a synthetic passage collection shaped like MS MARCO v1, with queries and
//! hypothetical documents. It measures speed and size only, never effectiveness.
//!
//!     synth OUT_DIR PASSAGES [--v2] [--stream] [--seed N] [--queries N] [--length N]
//!
//! Output: collection.tsv, queries.tsv, hypothetical.jsonl. `--stream` sends the collection to standard
//! output. `--v2` gives MS MARCO v2's long ids, and its 12 M distinct terms at 138 M passages.
//! `--length` is the median number of terms in a passage.

use std::fs::{File, create_dir_all};
use std::io::{BufWriter, Result, Write};
use std::sync::OnceLock;

/// The number of possible words, and how fast the rare ones grow rarer. It is set before anything is drawn.
static TAIL: OnceLock<(f64, f64)> = OnceLock::new();
const V1_TAIL: (f64, f64) = (4e6, 0.55);
const V2_TAIL: (f64, f64) = (2e9, 0.5);
const V2_BUNDLES: u64 = 70;
const DOMAINS: u64 = 200;
const DOMAIN_WORDS: usize = 2_000;
const TOPIC_WORDS: usize = 60;
const PASSAGES_PER_TOPIC: u64 = 120;
/// The chance that a word repeats an earlier one in its passage.
const REPEAT: f64 = 0.19;
const STOP_WORDS: [&str; 16] =
    ["the", "the", "the", "of", "of", "and", "a", "a", "to", "in", "is", "for", "or", "that", "it", "with"];

/// SplitMix64.
struct Rng(u64);

impl Rng {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }
    fn unit(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }
    fn below(&mut self, n: u64) -> u64 {
        self.next() % n
    }
    /// A rank below `n`, with probability proportional to 1 / (rank + shift).
    fn zipf(&mut self, n: usize, shift: f64) -> usize {
        let rank = shift * ((n as f64 + shift) / shift).powf(self.unit()) - shift;
        (rank as usize).min(n - 1)
    }
    /// A word rank from English's two-regime frequency curve.
    fn word(&mut self, tail_share: f64) -> u32 {
        const KNEE: usize = 1_500;
        if self.unit() >= tail_share {
            return self.zipf(KNEE, 20.0) as u32;
        }
        let &(words, exponent) = TAIL.wait();
        loop {
            let rank = KNEE as f64 * (1.0 - self.unit()).powf(-1.0 / exponent);
            if rank < words {
                return rank as u32;
            }
        }
    }
}

struct Topic<'a> {
    words: Vec<u32>,
    domain: &'a [u32],
}

impl<'a> Topic<'a> {
    fn new(id: u64, seed: u64, domains: &'a [Vec<u32>]) -> Self {
        let mut rng = Rng(Rng(seed ^ id.wrapping_mul(0xD6E8_FEB8_6659_FD93)).next());
        let domain = &domains[rng.zipf(domains.len(), 20.0)];
        let words = (0..TOPIC_WORDS)
            .map(|_| if rng.unit() < 0.5 { domain[rng.zipf(DOMAIN_WORDS, 30.0)] } else { rng.word(0.5) })
            .collect();
        Topic { words, domain }
    }

    /// `len` content words; `focus` is the share drawn from the topic's own words.
    fn passage(&self, rng: &mut Rng, len: usize, focus: f64, mut words: Vec<u32>) -> Vec<u32> {
        while words.len() < len {
            let word = match rng.unit() {
                _ if !words.is_empty() && rng.unit() < REPEAT => words[rng.below(words.len() as u64) as usize],
                u if u < focus => self.words[rng.zipf(TOPIC_WORDS, 4.0)],
                u if u < focus + 0.2 => self.domain[rng.zipf(DOMAIN_WORDS, 30.0)],
                _ => rng.word(0.25),
            };
            words.push(word);
        }
        words
    }
}

/// Spells a rank as a word that Porter's stemmer leaves alone.
fn spell(rank: u32, out: &mut Vec<u8>) {
    const ENDINGS: [&[u8]; 6] = [b"nk", b"mp", b"rk", b"sp", b"rb", b"x"];
    let mut n = rank as usize / ENDINGS.len() + 1;
    while n > 0 {
        n -= 1;
        out.push(b"bcdfghjklmnprstvwz"[n % 18]);
        out.push(b"aeiou"[n / 18 % 5]);
        n /= 90;
    }
    out.extend(ENDINGS[rank as usize % ENDINGS.len()]);
}

/// Dresses content words as prose: stop words, inflections, capitals and punctuation.
fn prose(rng: &mut Rng, words: &[u32]) -> Vec<u8> {
    let mut out = Vec::with_capacity(words.len() * 9);
    let mut capital = true;
    for &word in words {
        if rng.below(100) < 42 {
            out.extend(STOP_WORDS[rng.below(16) as usize].bytes().chain([b' ']));
        }
        let start = out.len();
        spell(word, &mut out);
        if capital || rng.below(10) == 0 {
            out[start].make_ascii_uppercase();
        }
        out.extend(
            match rng.below(400) {
                0..=59 => "s",
                60..=83 => "ed",
                84..=103 => "ing",
                104..=106 => "'s",
                107 => "’s",
                _ => "",
            }
            .bytes(),
        );
        let gap = match rng.below(100) {
            0..=7 => ". ",
            8..=14 => ", ",
            15..=16 => "-",
            _ => " ",
        };
        capital = gap == ". ";
        out.extend(gap.bytes());
    }
    out.pop();
    out
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().collect();
    let flag = |name: &str| args.iter().position(|arg| arg == name);
    let number = |at: usize| args.get(at).and_then(|arg| arg.parse::<u64>().ok()).expect("a whole number");
    let option = |name: &str, default: u64| flag(name).map_or(default, |at| number(at + 1));
    let dir =
        args.get(1).expect("usage: synth OUT_DIR PASSAGES [--v2] [--stream] [--seed N] [--queries N] [--length N]");
    let (passages, seed, queries, v2) =
        (number(2), option("--seed", 1), option("--queries", 200), flag("--v2").is_some());
    let median_length = flag("--length").map_or(37.2, |at| number(at + 1) as f64);
    TAIL.get_or_init(|| if v2 { V2_TAIL } else { V1_TAIL });
    create_dir_all(dir)?;
    let create = |name: &str| File::create(format!("{dir}/{name}")).map(BufWriter::new);

    let mut rng = Rng(seed);
    let domains: Vec<Vec<u32>> = (0..DOMAINS).map(|_| (0..DOMAIN_WORDS).map(|_| rng.word(0.45)).collect()).collect();
    let topics = (passages / PASSAGES_PER_TOPIC).max(1);

    let (mut topics_out, mut hypothetical) = (create("queries.tsv")?, create("hypothetical.jsonl")?);
    for qid in 0..queries {
        let mut rng = Rng(Rng(!seed ^ (qid << 32)).next());
        let topic = Topic::new(rng.below(topics), seed, &domains);
        let mut terms = topic.words[..2 + rng.below(4) as usize].to_vec();
        terms.push(rng.word(0.0));
        let query = String::from_utf8(prose(&mut rng, &terms)).unwrap().to_lowercase();
        let documents: Vec<String> = (0..8)
            .map(|_| {
                let len = 45 + rng.below(40) as usize;
                let words = topic.passage(&mut rng, len, 0.5, terms.clone());
                format!("\"{}\"", String::from_utf8(prose(&mut rng, &words)).unwrap())
            })
            .collect();
        writeln!(topics_out, "q{qid}\t{query}")?;
        writeln!(
            hypothetical,
            "{{\"qid\": \"q{qid}\", \"query\": \"{query}\", \"documents\": [{}]}}",
            documents.join(", ")
        )?;
    }

    // As in MS MARCO, a few neighbouring passages share a subject.
    let mut collection: Box<dyn Write> = match flag("--stream") {
        Some(_) => Box::new(BufWriter::with_capacity(1 << 16, std::io::stdout())),
        None => Box::new(create("collection.tsv")?),
    };
    let (bundle_size, mut offset) = (passages.div_ceil(V2_BUNDLES), 0);
    let mut topic = Topic::new(0, seed, &domains);
    for id in 0..passages {
        if rng.below(8) == 0 {
            topic = Topic::new(rng.below(topics), seed, &domains);
        }
        let spread = rng.unit() + rng.unit() + rng.unit() - 1.5;
        let len = (median_length * (0.8 * spread).exp()) as usize;
        let words = topic.passage(&mut rng, len, 0.35, Vec::new());
        let text = prose(&mut rng, &words);
        if v2 {
            // A v2 id is its bundle, and the offset of its JSON record there.
            offset *= usize::from(id % bundle_size != 0);
            write!(collection, "msmarco_passage_{:02}_{offset}\t", id / bundle_size)?;
            offset += text.len() + 110;
        } else {
            write!(collection, "{id}\t")?;
        }
        collection.write_all(&text)?;
        collection.write_all(b"\n")?;
    }
    topics_out.flush()?;
    hypothetical.flush()?;
    collection.flush()
}
