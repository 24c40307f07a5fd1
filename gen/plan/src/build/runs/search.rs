//! Looking for a bad tuple: the open run with itself, and with what its store keeps.

use super::archive::archives;
use super::event_pool::event_pool;
use super::job::{Found, Hit, Job};
use super::keyed::keyed;
use super::run_pool::run_pool;
use super::tree::tree;
use super::window::window;
use crate::build::automaton::{Scope, network_outcome};
use crate::build::lowering::Lowering;
use crate::owed::Ledger;
use crate::readout::Reason;
use crate::store_plan::RunStore;

/// If it `explains`, also returns where the host finds what the open run owes itself.
pub fn search(lowering: &mut Lowering, job: &Job, explains: bool) -> (Found, Option<Ledger>) {
    let mut found = Found::default();
    let mut frame = lowering.frame();
    let scope = Scope { name: "alone_", clock: job.cut.clock(), ends: job.cut.last, explains };
    let alone = network_outcome(lowering, &job.search.alone, scope, &mut frame);
    if job.search.alone.can_fail() {
        found.hits.push(Hit { is_bad: lowering.b.and(job.cut.step, alone.fails), stored: Vec::new() });
        found.gaps.push((Reason::UnknownValue, lowering.b.and(job.cut.step, alone.unsure)));
    }
    match &job.search.store {
        RunStore::None => {}
        RunStore::Tables { conflicts, capacity } => keyed(lowering, job, conflicts, *capacity, &mut found),
        RunStore::Window { conflicts, runs } => window(lowering, job, conflicts, *runs, &mut found),
        RunStore::Tree(plan) => tree(lowering, job, plan, &mut found),
        RunStore::Pool(pool) if job.search.shape.is_single_event() => event_pool(lowering, job, pool, &mut found),
        RunStore::Pool(pool) => run_pool(lowering, job, pool, &mut found),
        RunStore::Archive { bad, cut_short } => archives(lowering, job, bad, cut_short.as_ref(), &mut found),
    }
    (found, alone.debts)
}
