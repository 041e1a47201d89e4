use super::{ESCAPE, SAMPLE, WINDOW, escape_width};
use crate::varint;
use std::io::{Result, Write};

/// Gathers one term's postings at a time, and writes them.
pub(crate) struct PostingsWriter {
    windows: usize,
    postings: Vec<u16>,
    /// Each window that has postings, and the index of its first.
    starts: Vec<(u32, u32)>,
    window: u32,
    escapes: Vec<u32>,
    max_tf: u32,
    head: Vec<u8>,
    directory: Vec<u8>,
}

impl PostingsWriter {
    pub fn new(documents: u32) -> Self {
        let windows = (documents as usize).div_ceil(WINDOW);
        let (postings, starts, escapes, head, directory) = Default::default();
        Self { windows, postings, starts, window: u32::MAX, escapes, max_tf: 0, head, directory }
    }

    /// Documents must rise, and `tf` is at least 1.
    #[inline]
    pub fn push(&mut self, document: u32, tf: u32) {
        let window = document / WINDOW as u32;
        if window != self.window {
            self.window = window;
            self.starts.push((window, self.postings.len() as u32));
        }
        self.postings.push((document << 2) as u16 | (tf - 1).min(ESCAPE.into()) as u16);
        self.max_tf = self.max_tf.max(tf);
        if tf > ESCAPE.into() {
            self.escapes.push(tf);
        }
    }

    pub fn pending(&self) -> usize {
        self.postings.len()
    }

    /// Writes what was pushed to `out`, which is at offset `start`.
    pub fn finish_term(&mut self, out: &mut impl Write, start: u64) -> Result<()> {
        self.encode_directory();
        let head = &mut self.head;
        head.clear();
        for value in [self.postings.len() as u32, self.max_tf, self.directory.len() as u32] {
            varint::put(head, value);
        }
        if !self.escapes.is_empty() {
            varint::put(head, self.escapes.len() as u32);
        }
        head.extend(&self.directory);
        if (start + head.len() as u64) % 2 == 1 {
            head.push(0);
        }
        out.write_all(head)?;
        out.write_all(bytemuck::cast_slice(&self.postings))?;
        if !self.escapes.is_empty() {
            self.write_escapes(out)?;
        }
        self.postings.clear();
        self.starts.clear();
        self.escapes.clear();
        (self.window, self.max_tf) = (u32::MAX, 0);
        Ok(())
    }

    fn encode_directory(&mut self) {
        self.starts.push((0, self.postings.len() as u32));
        let counts = || self.starts.array_windows().map(|&[(window, start), (_, end)]| (window, end - start));
        self.directory.clear();
        if self.postings.len() < self.windows {
            let mut previous = 0;
            for (window, count) in counts() {
                varint::put(&mut self.directory, window - previous);
                self.directory.extend((1..count).map(|_| 0));
                previous = window;
            }
        } else {
            let width = if counts().all(|(_, count)| count < 256) { 1 } else { 2 };
            self.directory.resize(width * self.windows, 0);
            for (window, count) in counts() {
                self.directory[window as usize * width..][..width].copy_from_slice(&count.to_le_bytes()[..width]);
            }
        }
    }

    fn write_escapes(&self, out: &mut impl Write) -> Result<()> {
        let mut before = 0;
        for block in self.postings[..self.postings.len() - 1].chunks_exact(SAMPLE) {
            before += block.iter().filter(|&posting| posting & 3 == ESCAPE).count() as u32;
            out.write_all(&before.to_le_bytes())?;
        }
        let width = escape_width(self.max_tf);
        self.escapes.iter().try_for_each(|tf| out.write_all(&tf.to_le_bytes()[..width]))
    }
}
