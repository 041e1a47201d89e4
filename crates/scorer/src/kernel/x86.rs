//! AVX2 and AVX-512. Each kernel can be made only by `detect`, so its instructions are known to exist.
#![allow(unsafe_code)]

use super::{Filter, Kernel, LANES, first_lanes};
use bytemuck::must_cast;
use std::arch::x86_64::*;

#[inline(always)]
fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let bits =
            is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt");
        (bits && is_x86_feature_detected!("avx2")).then_some(Self(()))
    }

    /// A bit for each of 32 lanes that are all ones or all zeros.
    #[inline(always)]
    fn mask(self, low: __m256i, high: __m256i) -> u32 {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi16(low, high))) as u32 }
    }
}

impl Kernel for Avx2 {
    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` proves these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn at_least(self, counters: &[u16; 64], least: u16) -> u64 {
        let [a, b, c, d]: [__m256i; 4] = must_cast(*counters);
        // SAFETY: `self` proves AVX2.
        unsafe {
            let least = _mm256_set1_epi16(least as i16);
            let low = self.mask(
                _mm256_cmpeq_epi16(_mm256_max_epu16(a, least), a),
                _mm256_cmpeq_epi16(_mm256_max_epu16(b, least), b),
            );
            let high = self.mask(
                _mm256_cmpeq_epi16(_mm256_max_epu16(c, least), c),
                _mm256_cmpeq_epi16(_mm256_max_epu16(d, least), d),
            );
            u64::from(low) | u64::from(high) << 32
        }
    }

    #[inline(always)]
    fn matches(self, postings: &[u16; LANES], offset: u16) -> u32 {
        let [low, high]: [__m256i; 2] = must_cast(*postings);
        // SAFETY: `self` proves AVX2.
        unsafe {
            let offset = _mm256_set1_epi16(offset as i16);
            self.mask(
                _mm256_cmpeq_epi16(_mm256_srli_epi16::<2>(low), offset),
                _mm256_cmpeq_epi16(_mm256_srli_epi16::<2>(high), offset),
            )
        }
    }

    #[inline(always)]
    fn prefetch<T>(self, address: *const T) {
        prefetch(address);
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Avx512(());

impl Avx512 {
    /// VBMI2 also rules out the first processors with AVX-512, which slow their clocks for it.
    pub fn detect() -> Option<Self> {
        Avx2::detect()
            .filter(|_| is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2"))
            .map(|_| Self(()))
    }
}

impl Kernel for Avx512 {
    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,bmi2,popcnt")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` proves these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn at_least(self, counters: &[u16; 64], least: u16) -> u64 {
        let [low, high]: [__m512i; 2] = must_cast(*counters);
        // SAFETY: `self` proves AVX-512 BW.
        unsafe {
            let least = _mm512_set1_epi16(least as i16);
            u64::from(_mm512_cmpge_epu16_mask(low, least)) | u64::from(_mm512_cmpge_epu16_mask(high, least)) << 32
        }
    }

    #[inline(always)]
    fn matches(self, postings: &[u16; LANES], offset: u16) -> u32 {
        // SAFETY: `self` proves AVX-512 BW.
        unsafe {
            _mm512_cmpeq_epi16_mask(_mm512_srli_epi16::<2>(must_cast(*postings)), _mm512_set1_epi16(offset as i16))
        }
    }

    const FILTERS: bool = true;

    #[inline(always)]
    fn may_match(self, postings: &[u16; LANES], live: usize, filter: &Filter) -> u32 {
        let (postings, [a, b, c, d]): (__m512i, [__m512i; 4]) = (must_cast(*postings), must_cast(filter.0));
        // SAFETY: `self` proves AVX-512 BW.
        unsafe {
            let word = _mm512_srli_epi16::<6>(postings);
            let low_bits = _mm512_and_si512(_mm512_srli_epi16::<2>(postings), _mm512_set1_epi16(15));
            let low = _mm512_srlv_epi16(_mm512_permutex2var_epi16(a, word, b), low_bits);
            let high = _mm512_srlv_epi16(_mm512_permutex2var_epi16(c, word, d), _mm512_srli_epi16::<12>(postings));
            _mm512_mask_test_epi16_mask(first_lanes(live), _mm512_and_si512(low, high), _mm512_set1_epi16(1))
        }
    }

    #[inline(always)]
    fn compress(self, lanes: &[u16; LANES], kept: u32) -> [u16; LANES] {
        // SAFETY: `self` proves AVX-512 VBMI2.
        must_cast(unsafe { _mm512_mask_compress_epi16(must_cast(*lanes), kept, must_cast(*lanes)) })
    }

    #[inline(always)]
    fn prefetch<T>(self, address: *const T) {
        prefetch(address);
    }
}
