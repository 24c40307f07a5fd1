//! The plan of each queue, and the words for queues and keyed registers.

use std::collections::BTreeSet;

use twinwatch_lang::{Definition, KeyedRegister, Property, Queue, QueueRead, Spec};

use super::owed_queues::owed_queues;
use crate::explanation::{Explanation, StoreKind, counted};
use crate::limits::is_direct;
use crate::readout::Reason;

/// What a fixed monitor may leave out of a queue. The default leaves out nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueuePlan {
    /// A pop that finds nothing violates every property that reads the queue. So it may do harm, and no pop has to
    /// wait for the answer.
    pub empty_pop_decides: bool,
    /// The ages that violate every property that asks for them, as soon as some entry reaches them. So there is no
    /// need to count how many entries are that old.
    pub deciding_ages: BTreeSet<u64>,
}

/// The queues and keyed registers that a property reads, however indirectly.
#[derive(Default)]
pub struct DeclaredReads {
    /// Each queue, with what is read of it.
    pub queues: Vec<(usize, Vec<QueueRead>)>,
    /// The queues of which it bounds the `oldest`.
    pub owed_queues: BTreeSet<usize>,
    pub keyed_registers: BTreeSet<usize>,
}

impl DeclaredReads {
    pub fn of(spec: &Spec, property: &Property) -> DeclaredReads {
        let mut declared = DeclaredReads { owed_queues: owed_queues(spec, property), ..DeclaredReads::default() };
        let mut reads = vec![Vec::new(); spec.queues.len()];
        for signal in spec.signals_read(property) {
            match spec.signals[signal.0].definition {
                Definition::Queue(queue, read) => reads[queue].push(read),
                Definition::Keyed { register, .. } => _ = declared.keyed_registers.insert(register),
                _ => {}
            }
        }
        declared.queues = reads.into_iter().enumerate().filter(|(_, reads)| !reads.is_empty()).collect();
        declared
    }
}

impl QueuePlan {
    /// Whether these reads are wrong once an entry is older than the queue's `length`.
    pub fn needs_ages(&self, reads: &[QueueRead]) -> bool {
        reads.iter().any(|read| match read {
            QueueRead::Age => true,
            QueueRead::Reached(age) => !self.deciding_ages.contains(age),
            QueueRead::Found | QueueRead::Field(_) | QueueRead::Count => false,
        })
    }
}

pub fn describe_declared(spec: &Spec, plans: &[QueuePlan], property: &Property, explanation: &mut Explanation) {
    let declared = DeclaredReads::of(spec, property);
    for (index, reads) in &declared.queues {
        describe_queue(spec, &spec.queues[*index], plans[*index].needs_ages(reads), explanation);
    }
    for &index in &declared.keyed_registers {
        describe_keyed_register(spec, &spec.keyed_registers[index], explanation);
    }
}

fn describe_queue(spec: &Spec, queue: &Queue, needs_ages: bool, explanation: &mut Explanation) {
    let Queue { name, depth, capacity, length, .. } = queue;
    let entries = if *depth == 1 { "1 entry".to_owned() } else { format!("{depth} entries") };
    let whose = match queue.keys {
        None => String::new(),
        Some(keys) => {
            let key = format!("`{}` ({})", spec.show(keys.push, &[]), counted(keys.ty.width.into(), "bit"));
            if is_direct(keys.ty.width, *capacity) {
                format!(" for every {key}")
            } else {
                explanation.limit_of_buckets(&format!("`{name}` key"), *capacity);
                format!(" for each of {} of {key}", counted(*capacity, "value"))
            }
        }
    };
    explanation.store(StoreKind::Queue, format!("`{name}`, {entries}{whose}"));
    let of_one_key = if queue.keys.is_some() { " of one key" } else { "" };
    explanation.limit(Reason::Capacity, format!("`{name}` needs more than its `depth` of {entries}{of_one_key}"));
    if needs_ages {
        explanation
            .limit(Reason::Length, format!("an entry of `{name}` gets older than {}", counted(*length, "event")));
    }
}

fn describe_keyed_register(spec: &Spec, register: &KeyedRegister, explanation: &mut Explanation) {
    let KeyedRegister { name, capacity, .. } = register;
    let width = spec.terms.range(register.key).smallest_type().width;
    let key = format!("`{}` ({})", spec.show(register.key, &[]), counted(width.into(), "bit"));
    if is_direct(width, *capacity) {
        explanation.store(StoreKind::DirectTable, format!("for every {key}, `{name}`"));
    } else {
        let values = counted(*capacity, "value");
        explanation
            .store(StoreKind::HashedTable, format!("for {values} of {key}, `{name}` unless it is {}", register.start));
        explanation.limit_of_buckets(&format!("`{name}` key"), *capacity);
    }
}

/// The ages that a spec compares a queue's `oldest` with.
pub fn ages_asked(spec: &Spec, queue: usize) -> impl Iterator<Item = u64> {
    spec.signals.iter().filter_map(move |signal| match signal.definition {
        Definition::Queue(own, QueueRead::Reached(age)) if own == queue => Some(age),
        _ => None,
    })
}
