//! The doubt of the state that properties share: a mask for each register, and a count for each store.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_circuit::{Builder, ExternId, Node, Op, RegisterId, SectionId, State, bits_for, ones};
use twinwatch_lang::TermId;

use crate::build::past::Seen;
use crate::build::state::{Cell, restarting};
use crate::options::Target;

/// State that is in doubt as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Store {
    Queue(usize),
    History(usize),
    /// That of a past operator with a bound.
    Bounded(Seen, TermId),
}

/// How doubt enters a store, and how it leaves.
#[derive(Clone)]
pub struct Forgetting {
    pub name: String,
    /// What empties it.
    pub reset: Node,
    /// Words that it takes in, each with the condition under which it does.
    pub takes: Vec<(Node, Node)>,
    /// If it remembers only so many steps: the step, and their number.
    pub horizon: Option<(Node, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    State(State),
    Extern(ExternId),
}

/// What has a register of doubt.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Register(RegisterId),
    Store(Store),
    /// All that is part of no store and is no plain register. It stays in doubt.
    Rest,
}

#[derive(Default)]
pub struct Doubts {
    pub(super) nodes: FxHashMap<Node, Node>,
    /// The bit that is set from a loss until nothing is in doubt, and no property waits.
    pub(super) recovering: Option<(RegisterId, Node)>,
    /// The next value of each register that keeps that set.
    pub(super) lasting: Vec<Node>,
    pub(super) registers: IndexMap<Subject, (RegisterId, Node)>,
    /// How many of those have been driven.
    pub(super) driven: usize,
    owners: FxHashMap<Holder, Store>,
    pub(super) stores: FxHashMap<Store, Forgetting>,
    pub(super) settling: FxHashMap<RegisterId, TermId>,
    /// The host's registers that say whether a value is unknown. Missed events had values, so they set none.
    unknown_flags: FxHashSet<RegisterId>,
}

fn holders(b: &Builder) -> impl Iterator<Item = Holder> + use<> {
    b.all_state().map(Holder::State).chain((0..b.externs.len()).map(|index| Holder::Extern(ExternId(index))))
}

impl Doubts {
    /// Builds a part of a store. All the state that this adds is the store's.
    pub fn within<T>(&mut self, b: &mut Builder, store: Store, build: impl FnOnce(&mut Builder) -> T) -> T {
        let counts = [b.registers.len(), b.tables.len(), b.memories.len(), b.pools.len(), b.externs.len()];
        let built = build(b);
        let is_new = |holder: &Holder| match *holder {
            Holder::State(State::Register(id)) => id.0 >= counts[0],
            Holder::State(State::Table(id)) => id.0 >= counts[1],
            Holder::State(State::Memory(id)) => id.0 >= counts[2],
            Holder::State(State::Pool(id)) => id.0 >= counts[3],
            Holder::Extern(id) => id.0 >= counts[4],
        };
        self.owners.extend(holders(b).filter(is_new).map(|holder| (holder, store)));
        built
    }

    /// Must come before anything asks for the store's doubt.
    pub fn declare(&mut self, store: Store, forgetting: Forgetting) {
        self.stores.insert(store, forgetting);
    }

    /// Adds to what a store takes in.
    pub fn feed(&mut self, store: Store, takes: impl IntoIterator<Item = (Node, Node)>) {
        self.stores.get_mut(&store).expect("the store has been declared").takes.extend(takes);
    }

    /// Tells of a cell, which takes a value that is beyond doubt wherever `settles` surely holds.
    pub fn add_cell(&mut self, cell: Cell, settles: Option<TermId>) {
        self.settling.extend(settles.map(|condition| (cell.bits, condition)));
        self.unknown_flags.extend(cell.unknown);
    }

    pub(super) fn recovering(&mut self, b: &mut Builder, target: Target) -> Node {
        self.recovering.get_or_insert_with(|| set_on_loss(b, target, "recovering", 1, None)).1
    }

    /// A bit that can be set only while something is in doubt. It goes through a register, so that firmware can work it
    /// out apart from its usual step.
    pub(super) fn announced(&mut self, b: &mut Builder, target: Target, name: &str, bit: Node) -> Node {
        if b.is_zero(bit) {
            return bit;
        }
        let recovering = self.recovering(b, target);
        let (register, before) = shared(b, target, name, 1);
        b.drive(register, recovering, bit);
        self.lasting.push(bit);
        b.mux(recovering, bit, before)
    }

    /// Whether a store is in doubt from before this event.
    pub fn of_store(&mut self, b: &mut Builder, target: Target, store: Store) -> Node {
        let Forgetting { name, horizon, .. } = &self.stores[&store];
        let steps = horizon.map_or(1, |(_, steps)| steps.max(1));
        let new = || set_on_loss(b, target, &format!("{name}_doubt"), bits_for(steps), Some(steps));
        let (_, left) = *self.registers.entry(Subject::Store(store)).or_insert_with(new);
        let is_over = b.equals(left, 0u32);
        b.not(is_over)
    }

    /// The doubt of the state that a node reads, if it reads any: a mask of a plain register, and else one bit.
    pub(super) fn of_read(&mut self, b: &mut Builder, target: Target, node: Node) -> Option<Node> {
        let holder = match b[node].op {
            Op::Extern(id) => Holder::Extern(id),
            _ => Holder::State(b.state_of(node)?),
        };
        let (subject, name, width) = match (self.owners.get(&holder), holder) {
            (Some(&store), _) => return Some(self.of_store(b, target, store)),
            _ if self.recovering.is_some_and(|(_, recovering)| recovering == node) => return Some(b.bit(false)),
            (_, Holder::State(State::Register(id))) if b[id].axes.is_empty() => {
                (Subject::Register(id), format!("{}_doubt", b[id].name), b[id].width)
            }
            _ => (Subject::Rest, "has_lost".to_owned(), 1),
        };
        let is_flag = matches!(subject, Subject::Register(id) if self.unknown_flags.contains(&id));
        let new = || if is_flag { shared(b, target, &name, width) } else { set_on_loss(b, target, &name, width, None) };
        Some(self.registers.entry(subject).or_insert_with(new).1)
    }
}

pub fn shared(b: &mut Builder, target: Target, name: &str, width: u32) -> (RegisterId, Node) {
    let outer = b.enter(SectionId::SHARED);
    let register = restarting(b, target, name, width, 0u32);
    b.enter(outer);
    register
}

/// A shared register that a loss sets to `value`, or else to all ones.
pub fn set_on_loss(b: &mut Builder, target: Target, name: &str, width: u32, value: Option<u64>) -> (RegisterId, Node) {
    let (register, node) = shared(b, target, name, width);
    let value = b.word(width, value.map_or_else(|| ones(width), Into::into));
    b.on_loss(register, value);
    (register, node)
}
