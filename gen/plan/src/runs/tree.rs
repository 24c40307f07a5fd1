//! The tree: where two runs matter to each other only while their inputs have agreed, runs share their beginnings,
//! and each event is compared with one node however many runs are stored.

use indexmap::IndexMap;
use twinwatch_circuit::{Node, bits_for};
use twinwatch_lang::{TermId, Terms};

use super::clash::{self, Clash, Test};
use super::shelf::{Shelf, Watch};
use super::{Job, Search};
use crate::automaton::Automaton;
use crate::logic::{self, Logic};
use crate::lower::{Lowering, Value};
use crate::rewrite::{OPEN, Rewrite};
use crate::table::{Access, DEFAULT_KEYS, is_direct};
use crate::{Reason, StoreKind, counted};

/// The running hash of a run's inputs has this many bits, and starts from this value.
const DIGEST_BITS: u32 = 32;
const DIGEST_SEED: u32 = 0x9e37_79b9;

/// What holds at the events where a pair's automaton is in one state. The state follows from the position alone.
pub struct Level {
    /// The terms in which two runs must agree to stay together.
    pub inputs: Vec<TermId>,
    /// What each must satisfy as well.
    filter: TermId,
    next: Option<usize>,
    clashes: Vec<Clash>,
}

/// The levels of a pair's deterministic automaton, if it has the shape of a tree.
pub fn levels(logic: &mut Logic, terms: &mut Terms, pair: &Automaton) -> Option<Vec<Level>> {
    let level = |state: &crate::automaton::State| {
        let bad = state.guard_to(None);
        let clashes = clash::cover(logic, terms, &bad)?;
        // An extreme could come from any number of runs, and the witness has room for a few for each node.
        if clashes.iter().any(|clash| matches!(clash.test, Test::Beyond { .. })) {
            return None;
        }
        let onward: Vec<_> = state.edges.iter().filter(|edge| edge.to.is_some()).collect();
        let edge = match onward[..] {
            [edge] => edge,
            [] => {
                let inputs = clashes.first().map_or(Vec::new(), |clash| clash.key.clone());
                return Some(Level { inputs, filter: terms.int(false), next: None, clashes });
            }
            _ => return None,
        };
        let mut equalities = Vec::new();
        for dimension in logic.support(&edge.guard).into_iter().map(|index| &logic.dimensions[index]) {
            let equal = clash::key_region(terms, dimension).map(|region| dimension.within(region));
            equalities
                .extend(equal.filter(|equal| logic::implies(&edge.guard, equal)).map(|equal| (dimension.left, equal)));
        }
        let own = logic.exists(&edge.guard, |dimension| dimension.runs != 1 << OPEN);
        let filter = logic.term(terms, &own);
        let others = terms.with_roles(filter, &[1]);
        let filtered = own.and(&logic.bdd(terms, others).ok()?).and_not(&bad);
        let is_exact = |equalities: &[(TermId, logic::Bdd)]| {
            equalities.iter().fold(filtered.clone(), |all, (_, equal)| all.and(equal)) == edge.guard
        };
        // Outputs are equal too, or the pair would have gone bad. They need not be part of the key.
        for position in (0..equalities.len()).rev() {
            let part = equalities.remove(position);
            if !is_exact(&equalities) {
                equalities.insert(position, part);
            }
        }
        let mut inputs: Vec<TermId> = equalities.iter().map(|&(part, _)| terms.local(part)).collect();
        inputs.sort();
        is_exact(&equalities).then_some(Level { inputs, filter, next: edge.to, clashes })
    };
    pair.states.iter().map(level).collect()
}

/// The keys and the clashes of one table. Each comes with the levels at which it counts.
#[derive(Default)]
struct Group<'a> {
    parts: IndexMap<TermId, Vec<Node>>,
    clashes: Vec<(&'a Clash, Vec<Node>)>,
}

/// The tree's own table, whose key is the inputs, and one more for each other key that a level compares under.
fn groups<'a>(levels: &'a [Level], at_level: &[Node]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for (level, &here) in levels.iter().zip(at_level) {
        let keys: indexmap::IndexSet<&Vec<TermId>> =
            [&level.inputs].into_iter().chain(level.clashes.iter().map(|clash| &clash.key)).collect();
        groups.resize_with(groups.len().max(keys.len()), Group::default);
        for (group, key) in groups.iter_mut().zip(keys) {
            key.iter().for_each(|&part| group.parts.entry(part).or_default().push(here));
            for clash in level.clashes.iter().filter(|clash| clash.key == *key) {
                match group.clashes.iter_mut().find(|(other, _)| *other == clash) {
                    Some((_, levels)) => levels.push(here),
                    None => group.clashes.push((clash, vec![here])),
                }
            }
        }
    }
    groups
}

impl Lowering {
    pub(super) fn tree(&mut self, job: &Job, levels: &[Level], search: &mut Search) {
        let (cut, capacity) = (job.cut, job.capacity.unwrap_or(DEFAULT_KEYS));
        let at_level = self.level_counter(job, levels);
        let (on_tree, was_on_tree) = self.b.register("on_tree", 1, 0u32, &[]);
        let following = self.b.or(cut.first, was_on_tree);
        let active = self.b.and(cut.step, following);
        let slots = self.hashed_slots(capacity);
        let (cursor, stored) = self.b.register("node", bits_for(slots - 1), 0u32, &[]);
        let parent = [cut.first, self.b.zero_if(cut.first, stored)];

        let mut shelf = Shelf::default();
        let groups = groups(levels, &at_level);
        let most_keys = groups[1..].iter().map(|group| self.most_leaves(group, slots, capacity)).fold(slots, u64::max);
        let (numbered, number) = self.run_number(job, most_keys, levels);
        for (index, group) in groups.iter().enumerate() {
            let name = if index == 0 { "nodes".to_owned() } else { format!("leaves{index}") };
            let anywhere = |this: &mut Self, here: &[Node]| {
                if here.len() == levels.len() { this.b.bit(true) } else { this.b.some(here.iter().copied()) }
            };
            let parts = group.parts.iter().map(|(&part, here)| {
                let (value, here) = (self.current(part), anywhere(self, here));
                let elsewhere = self.b.not(here);
                Value { bits: self.b.zero_if(elsewhere, value.bits), known: self.b.or(elsewhere, value.known), ..value }
            });
            let parts: Vec<Value> = parts.collect();
            let watches = group.clashes.iter().map(|(clash, here)| {
                let here = anywhere(self, here);
                let when = self.b.and(active, here);
                self.watch(clash, when)
            });
            let watches: Vec<Watch> = watches.collect();
            let (known, inputs): (Node, Vec<Node>) =
                (self.all_known(&parts), parts.iter().map(|part| part.bits).collect());
            let insert = if index == 0 {
                self.b.and(active, known)
            } else {
                self.b.some(watches.iter().map(|watch| watch.store))
            };
            let look =
                if index == 0 { insert } else { self.b.some(watches.iter().map(|watch| watch.check).chain([insert])) };
            let digest = (index == 0).then(|| self.digest(job, &inputs));
            let entry = self.table(
                &name,
                capacity,
                Access {
                    look,
                    insert,
                    key: [&parent[..], &inputs].concat(),
                    digest,
                    clear: cut.reset,
                    restarts: false,
                },
            );
            self.shelve(&name, entry, insert, &watches, &[number], &mut shelf);
            search.gaps.push((Reason::Capacity, entry.refused));
            search.gaps.extend(watches.iter().map(|watch| (Reason::UnknownValue, watch.unsure)));
            if let (0, Some((slot, _))) = (index, entry.slot) {
                let (goes_on, placed) = (self.goes_on(levels, &at_level), self.b.and_not(insert, entry.refused));
                let (surely, possibly) = (self.surely(goes_on), self.possibly(goes_on));
                let (stays, certain) = (self.b.and(placed, surely), self.b.and(known, surely));
                let doubt = [active, self.b.not(cut.last), self.b.and_not(possibly, certain)];
                search.gaps.push((Reason::UnknownValue, self.b.all(doubt)));
                self.b.drive(on_tree, cut.step, stays);
                self.b.drive(cursor, cut.step, slot);
            }
        }
        self.tree_witness(job, shelf, numbered, number, search);
        self.explain_tree(levels, capacity, search);
    }

    /// For each level, whether the open run is at it.
    fn level_counter(&mut self, job: &Job, levels: &[Level]) -> Vec<Node> {
        if levels.len() == 1 {
            return vec![self.b.bit(true)];
        }
        let width = bits_for(levels.len() as u64 - 1);
        let (register, stored) = self.b.register("level", width, 0u32, &[]);
        let level = self.b.zero_if(job.cut.first, stored);
        let at_level: Vec<Node> = (0..levels.len()).map(|index| self.b.equals(level, index)).collect();
        let next = levels.iter().zip(&at_level).fold(level, |otherwise, (level, &here)| match level.next {
            Some(next) => {
                let next = self.b.word(width, next);
                self.b.mux(here, next, otherwise)
            }
            None => otherwise,
        });
        self.b.drive(register, job.cut.step, next);
        at_level
    }

    /// Whether the open run passes the filter of its level.
    fn goes_on(&mut self, levels: &[Level], at_level: &[Node]) -> Value {
        let last = self.current(levels[levels.len() - 1].filter);
        levels.iter().zip(at_level).fold(last, |otherwise, (level, &here)| {
            let (here, filter) = (self.certain(here), self.current(level.filter));
            self.choice(here, filter, otherwise)
        })
    }

    /// A hash of the run's inputs so far. It picks a node's buckets, so reading them need not wait for the parent.
    fn digest(&mut self, job: &Job, inputs: &[Node]) -> Node {
        let (register, stored) = self.b.register("digest", DIGEST_BITS, 0u32, &[]);
        let seed = self.b.word(DIGEST_BITS, DIGEST_SEED);
        let mut digest = self.b.mux(job.cut.first, seed, stored);
        let inputs = if inputs.is_empty() { self.b.bit(false) } else { self.b.concat(inputs) };
        for low in (0..self.b.width(inputs)).step_by(DIGEST_BITS as usize) {
            // Marsaglia's xorshift, which visits every value but 0 even while the inputs stay 0.
            for (left, count) in [(true, 13), (false, 17), (true, 5)] {
                let shifted =
                    if left { self.b.shift_left_by(digest, count) } else { self.b.shift_right_by(digest, count) };
                digest = self.b.xor(digest, shifted);
            }
            let word = self.b.shift_right_by(inputs, low);
            let word = self.b.resize(word, DIGEST_BITS);
            digest = self.b.xor(digest, word);
        }
        self.b.drive(register, job.cut.step, digest);
        self.b.name(digest, "digest_next")
    }

    /// The most keys in a table beside the tree's own. A direct one has room for all, under each node and the root.
    fn most_leaves(&mut self, group: &Group, slots: u64, capacity: u64) -> u64 {
        let parts: Vec<Node> = group.parts.keys().map(|&part| self.current(part).bits).collect();
        let bits: u32 = parts.iter().map(|&part| self.b.width(part)).sum();
        if is_direct(1 + bits_for(slots - 1) + bits, capacity) { (slots + 1) << bits } else { slots }
    }

    /// Numbers the runs that leave something in the tree. Returns the register that says that the latest run has,
    /// with the number of such runs that there can be, and the open run's number.
    fn run_number(
        &mut self,
        job: &Job,
        most_keys: u64,
        levels: &[Level],
    ) -> ((twinwatch_circuit::RegisterId, Node, u64), Node) {
        let records = |level: &Level| {
            level
                .clashes
                .iter()
                .map(|clash| 1 + u64::from(matches!(clash.test, Test::Differs { agree: false, .. })))
                .sum()
        };
        let most: u64 = levels.iter().map(records).max().unwrap_or(0).max(1) * most_keys;
        let (wrote, has_written) = self.b.register("run_wrote", 1, 0u32, &[]);
        let (register, stored) = self.b.register("run_number", bits_for(self.sized(most + 1) - 1), 0u32, &[]);
        let (advances, following) = (self.b.and(job.cut.first, has_written), self.b.increment(stored));
        let number = self.b.mux(advances, following, stored);
        let (enable, next) = (self.b.or(job.cut.step, job.cut.reset), self.b.zero_if(job.cut.reset, number));
        self.b.drive(register, enable, next);
        ((wrote, has_written, most), number)
    }

    /// A node knows the number of the run that wrote it, and a log knows where each numbered run begins and ends.
    fn tree_witness(
        &mut self,
        job: &Job,
        shelf: Shelf,
        (wrote, has_written, most): (twinwatch_circuit::RegisterId, Node, u64),
        number: Node,
        search: &mut Search,
    ) {
        let before = self.b.and_not(has_written, job.cut.first);
        let (enable, written) =
            (self.b.or(job.cut.step, job.cut.reset), self.b.some(shelf.writes.into_iter().chain([before])));
        let next = self.b.and_not(written, job.cut.reset);
        self.b.drive(wrote, enable, next);
        let address = shelf.hits.iter().fold(number, |otherwise, (hit, owner)| self.b.mux(*hit, owner[0], otherwise));
        let hit = self.b.some(shelf.hits.iter().map(|&(hit, _)| hit));
        // The run after the last that can leave anything needs no entry, and one more would double the RAMs' depth.
        let is_surplus = self.b.equals(number, self.sized(most + 1) - 1);
        let write = self.b.and_not(job.cut.step, is_surplus);
        search.hits.push((hit, vec![self.run_log(job, address, self.sized(most), write, hit)]));
    }

    fn explain_tree(&self, levels: &[Level], capacity: u64, search: &mut Search) {
        let inputs =
            levels.iter().flat_map(|level| &level.inputs).map(|&input| format!("`{}`", self.spec.show(input, &[])));
        let inputs: Vec<String> = inputs.collect::<indexmap::IndexSet<_>>().into_iter().collect();
        let kept = |level: &Level, clash: &Clash| {
            let key: Vec<String> = clash
                .key
                .iter()
                .filter(|part| !level.inputs.contains(part))
                .map(|&part| self.spec.show(part, &[]))
                .collect();
            Some(
                clash.kept(self)?
                    + &if key.is_empty() { String::new() } else { format!(" for each `{}`", key.join(", ")) },
            )
        };
        let kept = levels.iter().flat_map(|level| level.clashes.iter().filter_map(move |clash| kept(level, clash)));
        let kept: Vec<String> = kept.collect::<indexmap::IndexSet<_>>().into_iter().collect();
        let branching =
            if inputs.is_empty() { "in one chain".to_owned() } else { format!("that branch on {}", inputs.join(", ")) };
        let holding = if kept.is_empty() { String::new() } else { format!(", each with {}", kept.join(" and ")) };
        search.explanation.store(StoreKind::Tree, format!("{} {branching}{holding}", counted(capacity, "node")));
        search.explanation.limit(
            Reason::Capacity,
            format!("a new node finds its buckets full, which is rare up to {}", counted(capacity, "node")),
        );
    }
}
