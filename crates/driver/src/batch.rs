//! Many queries on many threads, with results in the order asked.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::sync_channel;

/// The number of threads that the machine can run at once.
pub fn all_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Runs `work` on each item, and gives the results to `consume` in order. The first error stops both.
pub fn for_each<'a, T: Sync, R: Send, E: Send>(
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> Result<R, E> + Sync,
    consume: impl FnMut(&'a T, R) -> Result<(), E>,
) -> Result<(), E> {
    run(items, threads, threads.saturating_mul(32), work, consume)
}

/// The other threads stop while `backlog` results wait for this one.
fn run<'a, T: Sync, R: Send, E: Send>(
    items: &'a [T],
    threads: usize,
    backlog: usize,
    work: impl Fn(&'a T) -> Result<R, E> + Sync,
    mut consume: impl FnMut(&'a T, R) -> Result<(), E>,
) -> Result<(), E> {
    let threads = threads.min(items.len()).min(1024);
    if threads <= 1 {
        return items.iter().try_for_each(|item| consume(item, work(item)?));
    }
    let next = AtomicUsize::new(0);
    let work_on_next = || {
        let at = next.fetch_add(1, Relaxed);
        Some((at, work(items.get(at)?).inspect_err(|_| next.store(items.len(), Relaxed))))
    };
    std::thread::scope(|scope| {
        let (sender, results) = sync_channel(backlog.min(items.len()));
        for sender in vec![sender; threads - 1] {
            scope.spawn(move || std::iter::from_fn(work_on_next).try_for_each(|done| sender.send(done).map_err(drop)));
        }
        // This thread works too, since waking it for every result costs a good share of a short search.
        let finished = || results.try_recv().ok().or_else(work_on_next).or_else(|| results.recv().ok());
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (at, result) in std::iter::from_fn(finished) {
            early.insert(at, result);
            while let Some(result) = early.remove(&due) {
                consume(&items[due], result?)?;
                due += 1;
            }
        }
        Ok(())
    })
}

/// Collects what [`for_each`] gives.
pub fn map<'a, T: Sync, R: Send, E: Send>(
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let mut results = Vec::with_capacity(items.len());
    let keep = |_, result| {
        results.push(result);
        Ok(())
    };
    run(items, threads, items.len(), work, keep).map(|()| results)
}

#[test]
fn results_keep_their_order_and_the_earliest_error_wins() {
    let numbers: Vec<u32> = (0..5000).collect();
    for threads in [1, 2, 9] {
        assert_eq!(map(&numbers, threads, |&n| Ok::<_, u32>(n)).as_ref(), Ok(&numbers));
        assert_eq!(map(&numbers, threads, |&n| if n < 700 { Ok(n) } else { Err(n) }), Err(700));
        assert_eq!(for_each(&numbers, threads, |&n| Ok(n), |_, n| if n < 700 { Ok(()) } else { Err(n) }), Err(700));
    }
}
