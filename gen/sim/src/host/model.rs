//! The externs that the simulator knows, and how a planner adds them to a circuit.

use twinwatch_circuit::{Builder, Circuit, ExternId, Node, PoolId, State};

use super::index::{Index, Interval};

/// Whole runs, each of which is compared with the open one by a deterministic automaton.
#[derive(Clone, Debug)]
pub struct Archive {
    /// Pure logic, whose inputs are the words of a stored event and of the open run's at the same position.
    pub guards: Circuit,
    /// The edges of the automaton, which starts in state 0.
    pub edges: Vec<PairEdge>,
    /// The number of low bits of a word that are values. The bits above are clear unless one of those is unknown.
    pub value_bits: u32,
    /// A quicker way to the runs that matter, if there is one.
    pub sieves: Option<Sieves>,
    /// When to change the way.
    pub patience: Patience,
}

/// A promise about an archive: the open run can only conflict with another at an event if a mesh holds the other's event
/// at that position, whatever the unknown values are.
#[derive(Clone, Debug)]
pub struct Sieves {
    /// Pure logic from the signals of one run at an event, at the one before and at the first, to its keys and bounds.
    pub logic: Circuit,
    /// The meshes for the first event.
    pub at_start: Vec<Mesh>,
    /// Those for any other.
    pub later: Vec<Mesh>,
}

/// Bounds on the keys of a stored event.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Whether it may hold anything.
    pub when: Node,
    /// Those whose ends are the same, and may be wide.
    pub equal: Vec<Bound>,
    /// The others.
    pub within: Vec<Bound>,
}

impl Mesh {
    /// All its bounds, the equal ones first.
    pub fn bounds(&self) -> impl Iterator<Item = &Bound> {
        self.equal.iter().chain(&self.within)
    }
}

/// An interval whose parts may be unknown.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// The key, and its ends.
    pub interval: Interval<Node>,
    /// The key is known.
    pub has_key: Node,
    /// Both ends are.
    pub has_ends: Node,
}

/// How many comparisons an archive bears.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Once a run has to be compared with this many, it takes the sieves, or else makes a constraint.
    pub followed: usize,
    /// Whether it tries the sieves first. If not, they are for when a constraint does not pay.
    pub sieves_first: bool,
    /// It leaves the sieves for a constraint above this many for each event.
    pub suspected: u64,
}

/// An edge of an archive's automaton.
#[derive(Clone, Debug)]
pub struct PairEdge {
    /// Its source.
    pub from: usize,
    /// Its target, unless it is a conflict.
    pub to: Option<usize>,
    /// The node of the guards that says that it is taken.
    pub taken: Node,
    /// The one that says that this is not known.
    pub unsure: Node,
    /// The one that says, from the open run's event alone, that it may be.
    pub possible: Node,
    /// The bits of a word in which both events must agree for that, with those that say that these are unknown.
    pub agreed: Vec<u32>,
}

/// What an event does to an archive.
pub struct ArchiveEvent {
    /// It belongs to a run.
    pub step: Node,
    /// It is the first of that run.
    pub first: Node,
    /// Its values, under a bit for each that is set if that is unknown.
    pub word: Node,
    /// One of those bits is set.
    pub has_unknown: Node,
    /// What the sieves read.
    pub signals: Node,
    /// Every run is forgotten after it.
    pub clear: Node,
}

/// What the stored runs say to an event.
pub struct ArchiveAnswer {
    /// One of them conflicts with the open run.
    pub conflicts: Node,
    /// An unknown value is needed to tell.
    pub unsure: Node,
    /// The number of that run, or else of the open one.
    pub run: Node,
}

/// The model of a listing. Its extern keeps a pool or a table, and then the fields.
pub struct Listing;

/// The model of a queue that grows. Its operands are `reset`, `push`, the words of both keys and those of the entry.
#[derive(Clone)]
pub struct Queue {
    pub key_width: u32,
    /// The number of bits of each field.
    pub fields: Vec<u32>,
}

/// The results of a queue, which are followed by the words of the head's fields.
pub mod result {
    pub const FOUND: usize = 0;
    pub const COUNT: usize = 1;
    pub const AGE: usize = 2;
    pub const OLDEST: usize = 3;
    pub const FIELDS: usize = 4;
}

/// What an event does to a queue before it is read.
pub struct QueueEnds {
    /// The queue is emptied, and takes nothing.
    pub reset: Node,
    /// It takes an entry.
    pub push: Node,
    /// The key of that entry and the key whose head is read, which are equally wide.
    pub keys: Option<[Node; 2]>,
    /// The fields of that entry.
    pub fields: Vec<Node>,
}

/// What is read of a queue between the push and the pop. Without a head, its age and fields are 0.
#[derive(Clone)]
pub struct QueueHead {
    /// The queue. Its one driver says whether to pop the head.
    pub queue: ExternId,
    /// There is a head.
    pub found: Node,
    /// The entries of all keys, in 32 bits.
    pub count: Node,
    /// The events since the head's push, in 64 bits.
    pub age: Node,
    /// Likewise for the oldest entry of any key.
    pub oldest: Node,
    /// The head's fields.
    pub fields: Vec<Node>,
}

/// Adds what only the host has to a circuit.
pub trait HostBuilder {
    /// Says which slots of a pool can matter.
    fn index(&mut self, pool: PoolId, index: Index);

    /// A new archive, and its answer at this event.
    fn archive(&mut self, name: &str, archive: Archive, event: ArchiveEvent) -> ArchiveAnswer;

    /// Lets `Simulator::rows` list the live slots of a pool with some of its registers, or the entries of a table with
    /// what some memories hold at their slots.
    fn listing(&mut self, name: &str, over: State, fields: &[State]) -> ExternId;

    /// A queue that grows, and is empty again in each capture. `Simulator::rows` lists its entries, oldest first, each
    /// with the event of its push and then its fields.
    fn growing_queue(&mut self, name: &str, ends: &QueueEnds) -> QueueHead;
}

/// The number of bits in each word of a value, the least significant first.
pub fn word_widths(width: u32) -> impl Iterator<Item = u32> {
    (0..width).step_by(u64::BITS as usize).map(move |low| (width - low).min(u64::BITS))
}

impl HostBuilder for Builder {
    fn index(&mut self, pool: PoolId, index: Index) {
        let (model, drivers) = index.flattened();
        let external = self.add_extern("index", model, vec![State::Pool(pool)]);
        self.drive_extern(external, drivers);
    }

    fn archive(&mut self, name: &str, archive: Archive, event: ArchiveEvent) -> ArchiveAnswer {
        let external = self.add_extern(name, archive, Vec::new());
        self.drive_extern(external, vec![event.clear]);
        let operands = [event.step, event.first, event.word, event.has_unknown, event.signals];
        let results = self.call(external, &operands, &[1, 1, 32]);
        ArchiveAnswer { conflicts: results[0], unsure: results[1], run: results[2] }
    }

    fn listing(&mut self, name: &str, over: State, fields: &[State]) -> ExternId {
        self.add_extern(name, Listing, [&[over], fields].concat())
    }

    fn growing_queue(&mut self, name: &str, ends: &QueueEnds) -> QueueHead {
        let fields: Vec<u32> = ends.fields.iter().map(|&field| self.width(field)).collect();
        let key_width = ends.keys.map_or(0, |[key, _]| self.width(key));
        let queue = self.add_extern(name, Queue { key_width, fields: fields.clone() }, Vec::new());
        let mut operands = vec![ends.reset, ends.push];
        for &value in ends.keys.iter().flatten().chain(&ends.fields) {
            let words = word_widths(self.width(value)).zip((0..).step_by(u64::BITS as usize));
            operands.extend(words.map(|(width, low)| self.slice(value, low, width)));
        }
        let widths: Vec<u32> =
            [1, 32, 64, 64].into_iter().chain(fields.iter().copied().flat_map(word_widths)).collect();
        let results = self.call(queue, &operands, &widths);
        let mut words = results[result::FIELDS..].iter().copied();
        let field = |width: u32| {
            let mut own: Vec<Node> = words.by_ref().take(word_widths(width).count()).collect();
            own.reverse();
            self.concat(&own)
        };
        QueueHead {
            queue,
            found: results[result::FOUND],
            count: results[result::COUNT],
            age: results[result::AGE],
            oldest: results[result::OLDEST],
            fields: fields.into_iter().map(field).collect(),
        }
    }
}
