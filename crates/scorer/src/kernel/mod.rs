//! The few operations that differ by instruction set.

#[cfg(target_arch = "x86_64")]
mod x86;

/// How many postings [`Kernel::matches`] compares at once.
pub(crate) const LANES: usize = 32;

/// A bit for each of the first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> u32 {
    ((1u64 << count.min(LANES)) - 1) as u32
}

/// A set of offsets that may also claim a few others, small enough for four registers. An offset's middle six bits
/// choose a word of each table. Its low four choose a bit of the first word, and its high four of the second.
pub(crate) struct Filter([[u16; 64]; 2]);

impl Default for Filter {
    fn default() -> Self {
        Self([[0; 64]; 2])
    }
}

impl Filter {
    #[inline(always)]
    pub fn insert(&mut self, offset: usize) {
        let word = (offset >> 4) % 64;
        self.0[0][word] |= 1 << (offset % 16);
        self.0[1][word] |= 1 << ((offset >> 10) % 16);
    }
}

/// The vector instructions that a search uses. All give the same results.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Choice);

#[derive(Clone, Copy, Debug)]
enum Choice {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

impl InstructionSet {
    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Choice::Portable))
    }

    /// All that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let vector = [x86::Avx2::detect().map(Choice::Avx2), x86::Avx512::detect().map(Choice::Avx512)];
        #[cfg(not(target_arch = "x86_64"))]
        let vector = [None];
        [Choice::Portable].into_iter().chain(vector.into_iter().flatten()).map(Self)
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Choice::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(_) => "avx512",
        }
    }

    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            Choice::Portable => job.run(Portable),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(kernel) => job.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(kernel) => job.run(kernel),
        }
    }
}

/// Work that is compiled once for each instruction set.
pub(crate) trait Job {
    type Output;
    fn run<K: Kernel>(self, kernel: K) -> Self::Output;
}

/// Holding one is proof that the processor has its instructions.
pub(crate) trait Kernel: Copy + Send + Sync {
    /// Runs `work`, which must be inlined, with these instructions switched on.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;

    /// A bit for each counter that is at least `least`.
    fn at_least(self, counters: &[u16; 64], least: u16) -> u64;

    /// A bit for each posting whose document is at `offset`.
    fn matches(self, postings: &[u16; LANES], offset: u16) -> u32;

    /// Whether the next two pay. AVX2's shuffles are too narrow.
    const FILTERS: bool = false;

    /// A bit for each of the first `live` postings that may be in `filter`.
    fn may_match(self, _postings: &[u16; LANES], live: usize, _filter: &Filter) -> u32 {
        first_lanes(live)
    }

    /// The lanes of `kept`, and then anything.
    fn compress(self, lanes: &[u16; LANES], kept: u32) -> [u16; LANES] {
        let mut kept = (0..LANES).filter(|lane| kept >> lane & 1 == 1);
        std::array::from_fn(|_| lanes[kept.next().unwrap_or(0)])
    }

    /// Hints that `address` will be read soon. It need not be valid.
    fn prefetch<T>(self, address: *const T);
}

/// Plain loops, in shapes that the compiler vectorises with NEON or SSE2.
#[derive(Clone, Copy)]
struct Portable;

impl Portable {
    /// Most blocks have no lane that passes, and finding that out is one reduction.
    #[inline(always)]
    fn mask<const N: usize>(lanes: &[u16; N], passes: impl Fn(u16) -> bool) -> u64 {
        if !lanes.iter().fold(false, |any, &lane| any | passes(lane)) {
            return 0;
        }
        let flags = lanes.map(|lane| u8::from(passes(lane)));
        // The product gathers the low bit of each byte into the top byte.
        let pack = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | pack(flags))
    }
}

impl Kernel for Portable {
    #[inline(never)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn at_least(self, counters: &[u16; 64], least: u16) -> u64 {
        Self::mask(counters, |counter| counter >= least)
    }

    #[inline(always)]
    fn matches(self, postings: &[u16; LANES], offset: u16) -> u32 {
        Self::mask(postings, |posting| posting >> 2 == offset) as u32
    }

    #[inline(always)]
    fn prefetch<T>(self, _: *const T) {}
}
