//! Terms of the present and the past, as nodes of the circuit.

mod arithmetic;
mod past;
mod value;

use rustc_hash::FxHashMap;
use twinwatch_circuit::{self as circuit, Builder, Node, RegisterId, SectionId};
use twinwatch_lang::{Definition, Diagnostic, Op, Signal, SignalId, Spec, TermId, Type};

pub use past::{Clock, Condition, MAX_DELAY, View};
pub use value::Value;

use crate::quantifier::Few;
use crate::rewrite::Rewrite;
use crate::runs::Cut;
use crate::{EVENT_BITS, Options, Target};

/// A circuit in the making.
pub struct Lowering {
    /// The spec, to which the planner adds terms and variables of its own.
    pub spec: Spec,
    pub b: Builder,
    pub options: Options,
    /// The number of the current event.
    pub now: Node,
    /// A made-up signal: whether this event ends its run.
    pub end_of_run: SignalId,
    /// Faults in expressions, which do not stop the lowering.
    pub errors: Vec<Diagnostic>,
    /// The classes into which the quantifiers of the current property have sorted the values of a run.
    pub classes: Vec<TermId>,
    pub cuts: FxHashMap<(usize, Option<TermId>), Cut>,
    signals: FxHashMap<SignalId, Value>,
    /// The `reg`s whose next values are still to be lowered.
    undriven: Vec<(Cell, TermId, Type)>,
    past: FxHashMap<(View, TermId), Value>,
    conditions: FxHashMap<(TermId, bool), Condition>,
}

/// What the leaves of a term stand for. A signal of a run is that of the current event unless it is given a value.
#[derive(Clone)]
pub struct Frame {
    /// The events that past operators look back over.
    pub view: View,
    values: FxHashMap<TermId, Value>,
}

impl Frame {
    pub fn new(view: View) -> Frame {
        Frame { view, values: FxHashMap::default() }
    }

    /// Gives a term its value, in the smallest type of the term's range.
    pub fn set(&mut self, term: TermId, value: Value) {
        self.values.insert(term, value);
    }
}

/// A register for a value, with a second one that says whether it is unknown where that can be.
#[derive(Clone, Copy)]
pub struct Cell {
    bits: RegisterId,
    unknown: Option<RegisterId>,
}

impl Lowering {
    pub fn new(spec: &Spec, options: Options) -> Lowering {
        let mut b = Builder::default();
        let input = |b: &mut Builder, name: String, ty: Type| {
            b.input(circuit::Input { name, width: ty.width, signed: ty.signed })
        };
        let bits: Vec<Node> =
            spec.inputs.iter().map(|declared| input(&mut b, declared.name.clone(), declared.ty)).collect();
        let known = spec.inputs.iter().map(|declared| match options.target {
            Target::Device => b.bit(true),
            _ => input(&mut b, format!("{}_known", declared.name), Type::BOOL),
        });
        let known: Vec<Node> = known.collect();
        let signals = spec.signals.iter().enumerate().filter_map(|(id, signal)| match signal.definition {
            Definition::Input(input) => {
                Some((SignalId(id), Value { bits: bits[input], known: known[input], signed: signal.ty.signed }))
            }
            _ => None,
        });
        let (counter, now) = b.register("event_number", EVENT_BITS, 0u32, &[]);
        // No capture is long enough to need saturation, and the host is quicker without it.
        let (always, next) = (
            b.bit(true),
            if options.target == Target::Device {
                b.increment_up_to(now, (1 << EVENT_BITS) - 1)
            } else {
                b.increment(now)
            },
        );
        b.drive(counter, always, next);
        let mut own = spec.clone();
        let never = own.terms.int(false);
        own.signals.push(Signal { name: "ends".to_owned(), ty: Type::BOOL, definition: Definition::Let(never) });
        Lowering {
            signals: signals.collect(),
            end_of_run: SignalId(spec.signals.len()),
            spec: own,
            b,
            options,
            now,
            errors: Vec::new(),
            classes: Vec::new(),
            cuts: FxHashMap::default(),
            undriven: Vec::new(),
            past: FxHashMap::default(),
            conditions: FxHashMap::default(),
        }
    }

    pub fn on_host(&self) -> bool {
        self.options.target != Target::Device
    }

    /// The size of a store that has `fixed` entries on a device.
    pub fn sized(&self, fixed: u64) -> u64 {
        if self.options.target == Target::Host { circuit::GROWING } else { fixed }
    }

    /// Builds state that every property may read.
    pub fn shared<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.b.enter(SectionId::SHARED);
        let built = build(self);
        self.b.enter(outer);
        built
    }

    /// A frame for the current event, in which the past is all events.
    pub fn frame(&mut self) -> Frame {
        Frame::new(View { step: self.b.bit(true), reset: self.b.bit(false) })
    }

    /// A term at the current event.
    pub fn current(&mut self, term: TermId) -> Value {
        let mut frame = self.frame();
        self.lower(&mut frame, term)
    }

    pub fn lower(&mut self, frame: &mut Frame, term: TermId) -> Value {
        if let Some(&value) = frame.values.get(&term) {
            return value;
        }
        let ty = self.spec.terms.range(term).smallest_type();
        let twinwatch_lang::Term { op, args } = self.spec.terms[term].clone();
        let value = match op {
            Op::Int(value) => self.constant(&value, ty),
            Op::Signal(signal) | Op::Of(_, signal) => self.signal(signal),
            Op::Prev | Op::Once(_) | Op::Since => self.look_back(frame.view, term),
            Op::Freeze(variable) => {
                let body = self.spec.terms.with_value(args[1], variable, args[0]);
                self.lower(frame, body)
            }
            Op::Quantified(..) => match self.without_quantifiers(term, Few::Guessed) {
                Ok(plain) => self.lower(frame, plain),
                Err(error) => {
                    self.errors.push(error);
                    self.constant(&0.into(), ty)
                }
            },
            _ => {
                let operands: Vec<Value> = args.iter().map(|&arg| self.lower(frame, arg)).collect();
                self.operate(term, &operands, ty)
            }
        };
        let value = self.convert(value, ty);
        frame.values.insert(term, value);
        value
    }

    /// Says what `ends` means for the property that is being lowered.
    pub fn set_end_of_run(&mut self, ends: Node) {
        let value = self.certain(ends);
        self.signals.insert(self.end_of_run, value);
    }

    pub fn signal(&mut self, id: SignalId) -> Value {
        if let Some(&value) = self.signals.get(&id) {
            return value;
        }
        let Signal { name, ty, definition } = self.spec.signals[id.0].clone();
        let value = self.shared(|this| match definition {
            Definition::Let(term) => {
                let value = this.current(term);
                this.b.name(value.bits, &name);
                value
            }
            Definition::Reg { start, next } => {
                let (cell, value) = this.cell(&name, ty, &start);
                this.undriven.push((cell, next, ty));
                value
            }
            Definition::Input(_) => unreachable!("inputs have their values from the start"),
        });
        self.signals.insert(id, value);
        value
    }

    /// Gives each `reg` that has been read its next value. That may read further ones.
    pub fn drive_registers(&mut self) {
        self.b.enter(SectionId::SHARED);
        while let Some((cell, next, ty)) = self.undriven.pop() {
            let (always, next) = (self.b.bit(true), self.current(next));
            let next = self.convert(next, ty);
            self.drive_cell(cell, always, next);
        }
    }

    /// A register that is back at its start value in each capture, and the node that reads it.
    pub fn restarting(&mut self, name: &str, width: u32, start: impl Into<num_bigint::BigUint>) -> (RegisterId, Node) {
        let (register, node) = self.b.register(name, width, start, &[]);
        if self.on_host() {
            let start = self.b[register].start.clone();
            let start = self.b.word(width, start);
            self.b.on_restart(register, start);
        }
        (register, node)
    }

    fn cell(&mut self, name: &str, ty: Type, start: &num_bigint::BigInt) -> (Cell, Value) {
        let (bits, node) = self.restarting(name, ty.width, value::bits_of(start, ty.width));
        let unknown = self.on_host().then(|| self.restarting(&format!("{name}_unknown"), 1, 0u32));
        let known = match unknown {
            Some((_, unknown)) => self.b.not(unknown),
            None => self.b.bit(true),
        };
        (Cell { bits, unknown: unknown.map(|(register, _)| register) }, Value { bits: node, known, signed: ty.signed })
    }

    fn drive_cell(&mut self, cell: Cell, enable: Node, next: Value) {
        self.b.drive(cell.bits, enable, next.bits);
        if let Some(register) = cell.unknown {
            let unknown = self.b.not(next.known);
            self.b.drive(register, enable, unknown);
        }
    }

    /// A bit that is set from the event after `set` was, for good.
    pub fn sticky(&mut self, name: &str, set: Node) -> (RegisterId, Node) {
        let (register, node) = self.b.register(name, 1, 0u32, &[]);
        let one = self.b.bit(true);
        self.b.drive(register, set, one);
        (register, node)
    }

    /// Whether a term depends on earlier events.
    pub fn has_history(&self, term: TermId) -> bool {
        let (mut open, mut seen) = (vec![term], rustc_hash::FxHashSet::default());
        while let Some(term) = open.pop() {
            let twinwatch_lang::Term { op, args } = &self.spec.terms[term];
            match op {
                Op::Signal(signal) | Op::Of(_, signal) => match self.spec.signals[signal.0].definition {
                    Definition::Let(definition) => open.extend(seen.insert(definition).then_some(definition)),
                    Definition::Reg { .. } => return true,
                    Definition::Input(_) => {}
                },
                _ if op.is_past() => return true,
                _ => open.extend(args.iter().filter(|&&arg| seen.insert(arg))),
            }
        }
        false
    }
}
