//! What a property has to do with the queues and keyed registers that it reads.

use std::collections::BTreeSet;

use twinwatch_circuit::{Builder, Node, OutputId};
use twinwatch_lang::{Definition, QueueField, QueueRead, SignalId, Type};

use super::findings::Findings;
use super::loss::{Store, is_store_doubted};
use super::lowering::Lowering;
use super::state::captured;
use crate::expression::Values;
use crate::limits::{EVENT_BITS, is_direct};
use crate::options::Target;
use crate::readout::{DeclaredStore, EntryWitness, Reading, pushed_name};
use crate::store_plan::DeclaredReads;

/// A store that has dropped an entry could cause a false alarm, so it stops whoever reads it.
pub fn add_stops(lowering: &mut Lowering, reads: &DeclaredReads, findings: &mut Findings) {
    for (index, reads) in &reads.queues {
        let needs_ages = lowering.queue_plans[*index].needs_ages(reads);
        let stops = lowering.closed_queue(*index).stops(reads, needs_ages);
        // A queue that has missed its pops may overflow, but nobody trusts it until it is reset anyway.
        let is_doubted = if findings.survives_loss {
            is_store_doubted(lowering, Store::Queue(*index))
        } else {
            lowering.b.bit(false)
        };
        findings.stops.extend(stops.into_iter().map(|(reason, stop)| (reason, lowering.b.and_not(stop, is_doubted))));
    }
    for &index in &reads.keyed_registers {
        findings.stops.extend(lowering.written_register(index).stops.iter().copied());
    }
}

/// The signals that the witness of a run shows. On the host that includes when the entries that it reads were pushed.
pub fn with_pushes(lowering: &mut Lowering, shown: &[SignalId]) -> Vec<SignalId> {
    let head = |signal: &SignalId| match lowering.spec.signals[signal.0].definition {
        Definition::Queue(queue, QueueRead::Field(_) | QueueRead::Age) => Some(queue),
        _ => None,
    };
    let queues: BTreeSet<usize> = shown.iter().filter_map(head).collect();
    let mut signals = shown.to_vec();
    for queue in queues {
        if let Some(pushed) = lowering.closed_queue(queue).pushed {
            let name = pushed_name(&lowering.spec.queues[queue].name);
            signals.push(lowering.add_signal(name, Type::unsigned(EVENT_BITS), pushed));
        }
    }
    signals
}

/// On the host: the entries that a property reads at the event that decides it.
pub fn entry_witnesses(lowering: &mut Lowering, reads: &DeclaredReads, deciding: Node) -> Vec<EntryWitness> {
    let mut witnesses = Vec::new();
    if !lowering.target.is_host() {
        return witnesses;
    }
    for &(index, ref reads) in &reads.queues {
        let declared = lowering.spec.queues[index].clone();
        let queue = lowering.closed_queue(index).clone();
        let b = &mut lowering.b;
        let reading = |b: &mut Builder, name: String, ty: Type, value| -> Reading<OutputId> {
            let word = b.packed(value);
            Reading { name, ty, at: captured(b, "entry", "of an entry at the verdict", deciding, word) }
        };
        let event = Type::unsigned(EVENT_BITS);
        let reads_head =
            reads.iter().any(|read| matches!(read, QueueRead::Found | QueueRead::Field(_) | QueueRead::Age));
        if let Some(pushed) = queue.pushed.filter(|_| reads_head) {
            let field = |(number, field): (usize, &QueueField)| {
                let value = queue.read(b, QueueRead::Field(number));
                reading(b, format!("{}.{}", declared.name, field.name), field.ty, value)
            };
            let values = declared.fields.iter().enumerate().map(field).collect();
            witnesses.push(EntryWitness {
                pushed: reading(b, declared.name.clone(), event, pushed),
                is_oldest: false,
                values,
            });
        }
        let least_age =
            reads.iter().filter_map(|read| if let QueueRead::Reached(age) = read { Some(*age) } else { None }).min();
        if let Some(age) = least_age {
            let pushed = queue.overdue_push(b, age, lowering.now);
            witnesses.push(EntryWitness {
                pushed: reading(b, declared.name.clone(), event, pushed),
                is_oldest: true,
                values: Vec::new(),
            });
        }
    }
    witnesses
}

/// Where the host finds how full these stores have been, if they grow.
pub fn declared_stores(lowering: &mut Lowering, reads: &DeclaredReads) -> Vec<DeclaredStore> {
    let mut stores = Vec::new();
    if lowering.target != Target::Host {
        return stores;
    }
    let owed = &reads.owed_queues;
    for (index, reads) in &reads.queues {
        let declared = lowering.spec.queues[*index].clone();
        stores.extend(lowering.closed_queue(*index).growing().map(|queue| DeclaredStore::Queue {
            has_capacity: declared.keys.is_some_and(|keys| !is_direct(keys.ty.width, 1)),
            has_length: reads.contains(&QueueRead::Age),
            name: declared.name.clone(),
            declared: *index,
            is_owed: owed.contains(index),
            queue,
        }));
    }
    for &index in &reads.keyed_registers {
        let name = lowering.spec.keyed_registers[index].name.clone();
        let table = lowering.written_register(index).table;
        let table = &lowering.b[table.id];
        stores.extend(
            (!is_direct(table.key_width, 1)).then(|| DeclaredStore::KeyedRegister { name, table: table.name.clone() }),
        );
    }
    stores
}
