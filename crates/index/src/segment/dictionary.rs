//! Looks up a query's terms together.

use crate::sealed::touch;
use fst::raw::{Fst, Output};

/// The value of each of `terms` that the dictionary has. All take one step at a time, so that their cache misses overlap.
pub(super) fn look_up(dictionary: &Fst<&[u8]>, terms: &[&str]) -> Vec<Option<u64>> {
    let (root, mut values) = (dictionary.root().addr(), vec![None; terms.len()]);
    let mut walks: Vec<_> =
        terms.iter().zip(&mut values).map(|(term, value)| (term.bytes(), root, Output::zero(), value)).collect();
    while !walks.is_empty() {
        touch(dictionary.as_bytes(), walks.iter().map(|&(_, address, ..)| address));
        // Terms mostly come in order, so neighbours share their first steps.
        let (mut taken, mut step) = (None, None);
        walks.retain_mut(|(rest, address, sum, value)| {
            let Some(byte) = rest.next() else {
                let node = dictionary.node(*address);
                **value = node.is_final().then(|| sum.cat(node.final_output()).value());
                return false;
            };
            if taken.replace((*address, byte)) != Some((*address, byte)) {
                let node = dictionary.node(*address);
                step = node.find_input(byte).map(|at| node.transition(at));
            }
            step.map(|step| (*address, *sum) = (step.addr, sum.cat(step.out))).is_some()
        });
    }
    values
}
