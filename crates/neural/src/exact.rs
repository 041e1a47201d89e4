//! The highest inner products, by reading every vector.

use crate::Result;
use crate::ops::Linear;
use rayon::prelude::*;

/// Vectors in one piece of work.
const BLOCK: usize = 240;
/// From this many queries on, a matrix product is faster than an inner product for each.
const MANY: usize = 12;

/// A score, and the number of its vector.
pub type Scored = (f32, u64);

/// The inner product, summed in one order on every processor.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<32>(), b.as_chunks::<32>());
    let mut lanes = [0f32; 32];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..32 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    a_rest.iter().zip(b_rest).fold(total(&lanes), |sum, (a, b)| sum + a * b)
}

/// Inlined, its narrow sums would make the compiler narrow the loop before it.
#[inline(never)]
fn total(lanes: &[f32; 32]) -> f32 {
    let mut lanes = *lanes;
    for width in [16, 8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] += lanes[lane + width];
        }
    }
    lanes[0]
}

/// The best so far, with everything that ties at the cut.
#[derive(Clone)]
struct Best {
    k: usize,
    floor: f32,
    held: Vec<Scored>,
    trim_at: usize,
}

impl Best {
    #[inline(always)]
    fn offer(&mut self, score: f32, number: u64) {
        if score >= self.floor {
            self.held.push((score, number));
            if self.held.len() >= self.trim_at {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.held.len() > self.k {
            self.floor = self.held.select_nth_unstable_by(self.k - 1, |a, b| b.0.total_cmp(&a.0)).1.0;
            self.held.retain(|&(score, _)| score >= self.floor);
        }
        self.trim_at = 2 * self.held.len().max(self.k);
    }
}

/// For each query, the `k` best of the vectors in `stretches` and any that tie with the last, in no order.
/// All vectors have one dimension, above 0.
pub fn nearest(stretches: &[&[f32]], queries: &[Vec<f32>], k: usize) -> Result<Vec<Vec<Scored>>> {
    let Some(dimension) = queries.first().map(Vec::len).filter(|_| k > 0) else {
        return Ok(vec![Vec::new(); queries.len()]);
    };
    let blocks: Vec<&[f32]> = stretches.iter().flat_map(|stretch| stretch.chunks(BLOCK * dimension)).collect();
    let firsts: Vec<u64> = blocks
        .iter()
        .scan(0, |next, block| Some(std::mem::replace(next, *next + (block.len() / dimension) as u64)))
        .collect();
    let matrix =
        (queries.len() >= MANY).then(|| Linear::new(&queries.concat(), vec![0.0; queries.len()])).transpose()?;
    let lengths: Vec<f32> = queries.iter().map(|query| dot(query, query).sqrt()).collect();
    let empty = vec![Best { k, floor: f32::NEG_INFINITY, held: Vec::new(), trim_at: 2 * k }; queries.len()];
    let threads = rayon::current_num_threads();
    let search_share = |thread: usize| -> Result<Vec<Best>> {
        let mut bests = empty.clone();
        for (block, &first) in blocks.iter().zip(&firsts).skip(thread).step_by(threads) {
            let products = matrix.as_ref().map(|matrix| matrix.apply(block)).transpose()?;
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || match &products {
                    Some(products) => offer_promising(block, first, queries, &lengths, products, &mut bests),
                    None => offer_all(block, first, queries, &mut bests),
                },
            );
        }
        Ok(bests)
    };
    let shares = (0..threads).into_par_iter().map(search_share).collect::<Result<Vec<_>>>()?;
    let join = |(query, mut best): (usize, Best)| {
        best.held = shares.iter().flat_map(|share| &share[query].held).copied().collect();
        best.trim();
        best.held
    };
    Ok(empty.into_iter().enumerate().map(join).collect())
}

#[inline(always)]
fn offer_all(block: &[f32], first: u64, queries: &[Vec<f32>], bests: &mut [Best]) {
    for (vector, number) in block.chunks_exact(queries[0].len()).zip(first..) {
        for (query, best) in queries.iter().zip(&mut *bests) {
            best.offer(dot(query, vector), number);
        }
    }
}

/// The matrix product rounds in its own way, so it only picks which inner products to take. Two roundings of one
/// inner product differ by less than dimension · ε · |query| · |vector|.
#[inline(always)]
fn offer_promising(
    block: &[f32],
    first: u64,
    queries: &[Vec<f32>],
    lengths: &[f32],
    products: &[f32],
    bests: &mut [Best],
) {
    let dimension = queries[0].len();
    let mut longest = 0f32;
    for vector in block.chunks_exact(dimension) {
        longest = longest.max(dot(vector, vector));
    }
    let slack = 2.0 * dimension as f32 * f32::EPSILON * longest.sqrt();
    let leasts: Vec<f32> = bests.iter().zip(lengths).map(|(best, length)| best.floor - slack * length).collect();
    for ((vector, products), number) in block.chunks_exact(dimension).zip(products.chunks(queries.len())).zip(first..) {
        for (group, (products, leasts)) in products.chunks(32).zip(leasts.chunks(32)).enumerate() {
            let promising = || products.iter().zip(leasts).map(|(product, least)| product >= least);
            if promising().fold(false, |any, promising| any | promising) {
                for (query, _) in (32 * group..).zip(promising()).filter(|&(_, promising)| promising) {
                    bests[query].offer(dot(&queries[query], vector), number);
                }
            }
        }
    }
}

#[test]
fn one_query_and_many_find_what_sorting_does_ties_included() {
    let vector = |seed: u64| {
        (0..70).map(move |at| {
            ((seed % 1500 * 70 + at).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(at as u32) >> 40) as f32 / 8e6
                - 1.0
        })
    };
    let all: Vec<f32> = (0..3000).flat_map(vector).collect();
    let queries: Vec<Vec<f32>> = (0..MANY as u64).map(|seed| vector(seed).rev().collect()).collect();
    let sorted = |mut found: Vec<Scored>| {
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        found
    };
    let stretches = [&all[..70 * 1100], &all[70 * 1100..]];
    for (query, together) in queries.iter().zip(nearest(&stretches, &queries, 9).unwrap()) {
        // Every vector is there twice, so the ninth ties with the tenth.
        let expected = &sorted(all.chunks(70).map(|vector| dot(query, vector)).zip(0..).collect())[..10];
        assert_eq!(sorted(together), expected);
        assert_eq!(sorted(nearest(&stretches, std::slice::from_ref(query), 9).unwrap().remove(0)), expected);
    }
}
