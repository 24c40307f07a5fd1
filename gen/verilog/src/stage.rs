//! From a scheduled dataflow to a netlist: a net for each value that needs one, and a register for each stage that it
//! is carried through. A value with no role that is read once is written where it is read.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{AxisId, Circuit, Flag, SectionId};
use twinwatch_emit::names::Names;

use crate::dataflow::{self, Dataflow, Element, Kind, Signal, Source, ValueId};
use crate::holder::{Held, Holder, Part};
use crate::names::module_prefix;
use crate::netlist::{Action, Bits, Expr, Instance, Loop, NetId, NetKind, Netlist, Section, Statement};
use crate::pipeline::Pipeline;
use crate::schedule::Schedule;
use crate::usage::{Usage, definition, is_inline, usages};

/// An expression that reads more signals than this gets a wire of its own.
const MOST_INLINE_LEAVES: usize = 4;

/// The ports of a module that has no body yet.
pub struct Shell {
    pub netlist: Netlist,
    pub names: Names,
    pub inputs: Vec<NetId>,
    /// The mask of the properties that start afresh.
    pub rearm: Option<NetId>,
    pub outputs: Vec<NetId>,
}

/// What a value is in a stage.
enum Form {
    Net(NetId),
    Inline(Expr),
}

struct Builder<'a> {
    circuit: &'a Circuit,
    flow: &'a Dataflow,
    schedule: &'a Schedule,
    shell: Shell,
    usages: Vec<Usage>,
    forms: FxHashMap<(ValueId, u32), Form>,
    /// For each stage so far, the bit that marks an event, and the mask of re-armed properties.
    valid: Vec<NetId>,
    rearm: Vec<NetId>,
    /// The statements that make those.
    control: Vec<Statement>,
    sections: Vec<Vec<Statement>>,
    /// The generate loops of each section, stage and list of axes.
    loops: FxHashMap<(SectionId, u32, Vec<AxisId>), Vec<Loop>>,
}

/// Fills a shell with the body of a pipeline, and says where that keeps its state.
pub fn netlist(circuit: &Circuit, Pipeline { flow, schedule }: &Pipeline, mut shell: Shell) -> (Netlist, Vec<Holder>) {
    let genvar = |(axis, &slots): (usize, &u64)| (shell.names.fresh(&format!("i{axis}")), slots);
    shell.netlist.axes = flow.extents.iter().enumerate().map(genvar).collect();
    let mut builder = Builder {
        circuit,
        flow,
        schedule,
        usages: usages(flow, schedule),
        forms: FxHashMap::default(),
        valid: vec![Netlist::ENABLE],
        rearm: shell.rearm.into_iter().collect(),
        control: Vec::new(),
        loops: FxHashMap::default(),
        sections: vec![Vec::new(); circuit.sections.len()],
        shell,
    };
    let live = flow.cone(&flow.outputs).elements;
    let for_flags = flow.cone(&flow.outputs[..flow.flags]).elements;
    let elements: Vec<usize> = (0..live.len()).filter(|&index| live[index]).collect();
    let declare = |&index: &usize| builder.declare(&flow.elements[index], schedule.elements[index]);
    let registers: Vec<Option<NetId>> = elements.iter().map(declare).collect();
    (0..flow.values.len()).for_each(|index| builder.value(ValueId(index)));
    let mut holders = Vec::new();
    for (index, register) in elements.into_iter().zip(registers) {
        let stage = schedule.elements[index];
        let (paths, held) = builder.drive(&flow.elements[index], stage, register);
        holders.extend(flow.elements[index].store.map(|store| Holder {
            part: Part::Main,
            store,
            stage,
            is_for_flags: for_flags[index],
            paths,
            held,
        }));
    }
    (builder.finish(), holders)
}

impl Builder<'_> {
    fn net(&mut self, wish: &str, suffix: &str, kind: NetKind, width: u64, axes: &[AxisId]) -> NetId {
        let name = self.shell.names.fresh_with(wish, suffix);
        self.shell.netlist.push(name, kind, width, axes)
    }

    /// A net for a value in a stage.
    fn net_for(&mut self, id: ValueId, stage: u32, kind: NetKind) -> NetId {
        let value = &self.flow.values[id.0];
        let net = self.net(&value.name, &format!("_s{stage}"), kind, value.width, &value.axes);
        self.forms.insert((id, stage), Form::Net(net));
        net
    }

    fn push(&mut self, section: SectionId, stage: u32, axes: &[AxisId], action: Action) {
        let loops = self.loops(section, stage, axes);
        self.sections[section.0].push(Statement { stage: Some(stage), loops, action });
    }

    fn loops(&mut self, section: SectionId, stage: u32, axes: &[AxisId]) -> Vec<Loop> {
        let names = &mut self.shell.names;
        let labelled = || axes.iter().map(|&axis| Loop { axis, label: names.fresh("g_slot") }).collect();
        self.loops.entry((section, stage, axes.to_vec())).or_insert_with(labelled).clone()
    }

    /// A control signal in a stage. `chain` has it in the stages so far.
    fn carried(&mut self, chain: fn(&mut Self) -> &mut Vec<NetId>, name: &str, stage: u32) -> Bits<NetId> {
        for next in chain(self).len()..=stage as usize {
            let before = chain(self)[next - 1];
            let width = self.shell.netlist.nets[before.0].width;
            let net = self.net(name, &format!("_s{next}"), NetKind::Register, width, &[]);
            let cases = self.cleared(Expr::word(width, 0u32), self.shell.netlist.read(before));
            self.control.push(Statement { stage: None, loops: Vec::new(), action: Action::Clocked(net, cases) });
            chain(self).push(net);
        }
        let net = chain(self)[stage as usize];
        self.shell.netlist.word(net)
    }

    /// The cases of a register that takes `value` at every clock but a reset.
    fn cleared(&self, start: Expr, value: Expr) -> Vec<(Expr, Expr)> {
        let reset = self.shell.netlist.read(Netlist::RESET);
        if start.is_bit(false) {
            vec![(Expr::bit(true), value.and(reset.not()))]
        } else {
            vec![(reset, start), (Expr::bit(true), value)]
        }
    }

    fn reset(&mut self, section: SectionId, stage: u32) -> Expr {
        let circuit = self.circuit;
        let owns = |&property: &usize| {
            circuit.flag(Flag::Incomplete, property).is_some_and(|flag| circuit[flag].section == section)
        };
        let reset = self.shell.netlist.read(Netlist::RESET);
        match (0..circuit.property_count()).find(owns).filter(|_| !self.rearm.is_empty()) {
            Some(property) => {
                reset.or(Expr::Bits(self.carried(|this| &mut this.rearm, "rearm", stage).part(property as u64, 1)))
            }
            None => reset,
        }
    }

    fn resolve(&mut self, expr: &dataflow::Expr, stage: u32) -> Expr {
        expr.substitute(&mut |bits| match bits.of {
            Signal::Clock => self.shell.netlist.read(Netlist::CLOCK),
            Signal::Valid => Expr::Bits(self.carried(|this| &mut this.valid, "valid", stage)),
            Signal::Reset(section) => self.reset(section, stage),
            Signal::Value(id) => match &self.forms[&(id, stage)] {
                Form::Net(net) => Expr::Bits(bits.of(*net)),
                Form::Inline(expr) => expr.clone(),
            },
        })
    }

    /// Gives an element's outputs their nets, and returns that of a register.
    fn declare(&mut self, element: &Element, stage: u32) -> Option<NetId> {
        let register = matches!(element.kind, Kind::Register).then(|| {
            let width = self.flow.values[element.outputs[0].0].width;
            self.net(&element.name, "_q", NetKind::State, width, &element.axes)
        });
        for &output in &element.outputs {
            let own = self.schedule.values[output.0];
            match register {
                Some(register) if own < stage => {
                    let next =
                        self.net(&element.name, "_d", NetKind::Wire, self.flow.values[output.0].width, &element.axes);
                    self.forms.extend([((output, own), Form::Net(next)), ((output, stage), Form::Net(register))]);
                }
                Some(register) => _ = self.forms.insert((output, own), Form::Net(register)),
                None if self.usages[output.0].section.is_some() => _ = self.net_for(output, own, NetKind::Wire),
                None => {}
            }
        }
        register
    }

    /// Writes a value's logic, and carries it to its last reader.
    fn value(&mut self, id: ValueId) {
        let value = &self.flow.values[id.0];
        let usage = self.usages[id.0].clone();
        let Some(mut section) = usage.section else { return };
        let stage = self.schedule.values[id.0];
        let mut start = None;
        match &value.source {
            Source::Input(input) => _ = self.forms.insert((id, 0), Form::Net(self.shell.inputs[*input])),
            Source::Output(output) => {
                section = self.flow.elements[output.element.0].section;
                start = output.after_reset.clone().map(|start| Expr::word(value.width, start));
            }
            Source::Logic { .. } => {
                let definition = definition(self.flow, self.schedule, id).expect("logic has a definition");
                let expr = self.resolve(definition, stage);
                let is_short =
                    expr.leaves().len() <= MOST_INLINE_LEAVES || (usage.reads == 1 && usage.last_stage > stage);
                if is_short && is_inline(value, definition, &usage, stage) {
                    self.forms.insert((id, stage), Form::Inline(expr));
                } else {
                    let net = self.net_for(id, stage, NetKind::Wire);
                    self.push(section, stage, &value.axes, Action::Assign(net, expr));
                }
            }
        }
        for later in stage + 1..=usage.last_stage {
            if !self.forms.contains_key(&(id, later)) {
                let before = self.resolve(&self.flow.read(id), later - 1);
                let cases = match start.clone() {
                    Some(start) => self.cleared(start, before),
                    None => vec![(Expr::bit(true), before)],
                };
                let net = self.net_for(id, later, NetKind::Register);
                self.push(section, later - 1, &value.axes, Action::Clocked(net, cases));
            }
        }
    }

    fn drive(&mut self, element: &Element, stage: u32, register: Option<NetId>) -> (Vec<String>, Option<Held>) {
        let pins: Vec<Expr> =
            element.pins.iter().map(|pin| self.resolve(&pin.expr, stage.strict_add_signed(pin.offset))).collect();
        let net_of = |output: ValueId| match self.forms.get(&(output, self.schedule.values[output.0])) {
            Some(Form::Net(net)) => Some(*net),
            _ => None,
        };
        let action = match (&element.kind, register) {
            (Kind::Instance(module, parameters), _) => {
                let ports = self.flow.outputs_of(element).map(|output| output.port.to_owned());
                Action::Instance(Instance {
                    module: format!("{}{}", module_prefix(&self.shell.netlist.name), module.name()),
                    outputs: ports.zip(element.outputs.iter().copied().map(net_of)).collect(),
                    name: self.shell.names.fresh(&format!("u_{}", element.name)),
                    parameters: parameters.clone(),
                    inputs: element.pins.iter().map(|pin| pin.port.to_owned()).zip(pins).collect(),
                })
            }
            (Kind::Register, register) => {
                let register = register.expect("a register is declared");
                let cases: Vec<(Expr, Expr)> = pins.chunks(2).map(|case| (case[0].clone(), case[1].clone())).collect();
                match net_of(element.outputs[0]).filter(|&net| net != register) {
                    None => Action::Clocked(register, cases),
                    Some(next) => {
                        let kept = self.shell.netlist.read(register);
                        let value =
                            cases.into_iter().rev().fold(kept, |otherwise, (when, value)| when.mux(value, otherwise));
                        self.push(element.section, stage, &element.axes, Action::Assign(next, value));
                        Action::Clocked(register, vec![(Expr::bit(true), self.shell.netlist.read(next))])
                    }
                }
            }
        };
        let held = self.held(element, stage, &action);
        self.push(element.section, stage, &element.axes, action);
        held
    }

    fn held(&mut self, element: &Element, stage: u32, action: &Action) -> (Vec<String>, Option<Held>) {
        let (Kind::Instance(module, parameters), Action::Instance(instance)) = (&element.kind, action) else {
            return (vec![self.shell.netlist.nets[action.targets()[0].0].name.clone()], None);
        };
        let mut paths = vec![instance.name.clone()];
        for Loop { axis, label } in self.loops(element.section, stage, &element.axes).iter().rev() {
            let in_slot = |slot: u64| paths.iter().map(move |inner| format!("{label}[{slot}].{inner}"));
            paths = (0..self.flow.extent(&[*axis])).flat_map(in_slot).collect();
        }
        let prefix = module_prefix(&self.shell.netlist.name);
        (paths, Some(Held { prefix, module: *module, parameters: parameters.clone(), nodes: element.nodes.clone() }))
    }

    fn finish(mut self) -> Netlist {
        let mut outputs = Vec::new();
        for (pin, net) in self.flow.outputs.iter().zip(self.shell.outputs.clone()) {
            let action = Action::Assign(net, self.resolve(&pin.expr, self.schedule.latency));
            outputs.push(Statement { stage: None, loops: Vec::new(), action });
        }
        let titled = |title: &str, statements: Vec<Statement>| Section { comment: vec![title.to_owned()], statements };
        let sections = self.circuit.sections.iter().zip(self.sections).map(|(section, mut statements)| {
            statements.sort_by_key(|statement| statement.stage);
            let title = if section.name.is_empty() { "Shared by all properties" } else { &section.name };
            Section {
                comment: [title.to_owned()].into_iter().chain(section.comment.iter().cloned()).collect(),
                statements,
            }
        });
        let all = [titled("Which stages hold an event", self.control)]
            .into_iter()
            .chain(sections)
            .chain([titled("Outputs", outputs)]);
        Netlist { sections: all.filter(|section| !section.statements.is_empty()).collect(), ..self.shell.netlist }
    }
}
