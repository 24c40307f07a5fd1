//! From the critical path that nextpnr reports to a line of the spec.
//!
//! Yosys calls a cell or a net after a wire beside it, so each name on the path starts with one of the netlist's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use twinwatch_circuit::legal;
use twinwatch_lang::{Span, Spec};
use twinwatch_verilog::Verilog;
use twinwatch_verilog::netlist::{Action, NetId, Netlist, Statement};

/// The part of a spec that sets its monitor's clock.
#[derive(Clone, Debug, Serialize)]
pub struct CriticalPath {
    /// The file that declares it.
    pub file: String,
    /// The line there.
    pub line: usize,
    /// The name of the property, queue or register.
    pub item: String,
    /// The net or the store of the Verilog that the path starts at.
    pub from: String,
    /// The one that it ends at.
    pub to: String,
}

/// A statement, with the name of what it drives or is.
#[derive(Clone, Copy)]
struct Named<'a> {
    name: &'a str,
    netlist: &'a Netlist,
    statement: &'a Statement,
}

/// A name without the generate loops that it stands in.
fn without_loops(name: &str) -> &str {
    match name.split_once("].") {
        Some((_, inner)) if name.starts_with("g_slot") => without_loops(inner),
        _ => name,
    }
}

/// The statement with the longest name that a cell's name starts with, in the innermost generated module on its path.
fn locate<'a>(monitor: &'a Verilog, cell: &str) -> Option<Named<'a>> {
    let mut netlist = &monitor.netlists[0];
    let mut rest = cell;
    loop {
        let names = |statement: &'a Statement| {
            let own =
                if let Action::Instance(instance) = &statement.action { Some(instance.name.as_str()) } else { None };
            let targets = statement.action.targets().into_iter().map(move |net| netlist.nets[net.0].name.as_str());
            targets.chain(own).map(move |name| Named { name, netlist, statement })
        };
        let unlooped = without_loops(rest);
        let found = netlist
            .statements()
            .flat_map(names)
            .filter(|it| unlooped.starts_with(it.name))
            .max_by_key(|it| it.name.len())?;
        let Action::Instance(instance) = &found.statement.action else { return Some(found) };
        match monitor
            .netlists
            .iter()
            .find(|inner| inner.name == instance.module)
            .zip(unlooped[found.name.len()..].strip_prefix('.'))
        {
            Some(inner) => (netlist, rest) = inner,
            None => return Some(found),
        }
    }
}

/// The title of the first section that `is_wanted`, of the statement's own and those of all that it feeds.
fn section_fed<'a>(Named { netlist, statement, .. }: Named<'a>, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
    let mut readers: BTreeMap<NetId, Vec<(&str, &Statement)>> = BTreeMap::new();
    let mut open = VecDeque::new();
    for section in &netlist.sections {
        let title = section.comment.first().map_or("", String::as_str);
        for own in &section.statements {
            open.extend(std::ptr::eq(own, statement).then_some((title, own)));
            for bits in own.action.operands().into_iter().flat_map(|operand| operand.leaves()) {
                readers.entry(bits.of).or_default().push((title, own));
            }
        }
    }
    let mut seen = BTreeSet::new();
    while let Some((title, statement)) = open.pop_front() {
        if is_wanted(title) {
            return Some(title);
        }
        let fresh = statement.action.targets().into_iter().filter(|&net| seen.insert(net));
        open.extend(fresh.filter_map(|net| readers.get(&net)).flatten());
    }
    None
}

/// The queue or keyed register that a net is named after, or else the property that it belongs to or feeds.
fn item<'a>(spec: &'a Spec, named: Named) -> Option<(&'a str, Span)> {
    let queues = spec.queues.iter().map(|queue| (queue.name.as_str(), queue.span));
    let stores = queues.chain(spec.keyed_registers.iter().map(|register| (register.name.as_str(), register.span)));
    let bare = named.name.strip_prefix("u_").unwrap_or(named.name);
    let store = stores
        .filter(|(name, _)| format!("{bare}_").starts_with(&format!("{}_", legal(name))))
        .max_by_key(|it| it.0.len());
    let property = |title: &str| spec.properties.iter().find(|property| legal(&property.name) == legal(title));
    store.or_else(|| {
        property(section_fed(named, |title| property(title).is_some())?).map(|it| (it.name.as_str(), it.span))
    })
}

impl CriticalPath {
    /// `path` has nextpnr's names, from the start.
    pub(crate) fn new(spec: &Spec, monitor: &Verilog, path: &[String]) -> Option<CriticalPath> {
        let named: Vec<Named> = path.iter().filter_map(|cell| locate(monitor, cell)).collect();
        let items: Vec<(&str, Span)> = named.iter().filter_map(|&named| item(spec, named)).collect();
        let &(item, span) =
            items.iter().max_by_key(|(name, _)| items.iter().filter(|(other, _)| other == name).count())?;
        let location = spec.sources.location(span);
        Some(CriticalPath {
            file: location.file,
            line: location.line,
            item: item.to_owned(),
            from: named.first()?.name.to_owned(),
            to: named.last()?.name.to_owned(),
        })
    }
}

impl Display for CriticalPath {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let CriticalPath { file, line, item, from, to } = self;
        write!(f, "`{item}` at {file}:{line}, ")?;
        if from == to { write!(f, "within {from}") } else { write!(f, "from {from} to {to}") }
    }
}
