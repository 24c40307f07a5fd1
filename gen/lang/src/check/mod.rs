//! Items to a checked spec: names, types, ranges, and where each construct may stand.
//!
//! Items are checked on demand, so they may come in any order. Each reports at most one fault, and an item that
//! depends on a faulty one fails in silence.

mod automaton;
mod binder;
mod call;
mod declaration;
mod expr;
mod guess;
mod name;
mod property;
mod temporal;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Item, ItemKind, Name};
use crate::diagnostic::excerpt;
use crate::parse::{MAX_DEPTH, too_deep};
use crate::*;

/// The most expressions that are visited, once functions are inlined and lanes unrolled.
const MAX_WORK: usize = 1_000_000;

/// A fault that has been reported.
#[derive(Clone, Copy)]
struct Failed;

type Checked<T> = Result<T, Failed>;

/// A term, with the type that `~`, slices, `concat` and `popcount` see.
#[derive(Clone, Copy)]
struct Value {
    term: TermId,
    /// `None` for a bare number, which has no width of its own.
    ty: Option<Type>,
}

/// What a declared name stands for.
#[derive(Clone)]
enum Meaning {
    Const(Value),
    Signal(SignalId, Value),
    Function(usize),
    /// The names of the fields, and for each lane their signals.
    Lanes(std::rc::Rc<(Vec<String>, Vec<Vec<Meaning>>)>),
    Runs(usize),
}

#[derive(Clone)]
enum Progress {
    Waiting,
    Started,
    Done(Checked<Meaning>),
}

/// What a name bound inside an item stands for.
#[derive(Clone)]
enum Local {
    Value(Value),
    Run(usize),
    /// The item that declares the lanes, and which of them.
    Lane(usize, usize),
    Fixpoint {
        number: usize,
        parameters: Vec<Type>,
        bound_at: Position,
    },
}

/// What an item may mention.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    /// Constants and parameters.
    Pure,
    /// Signals at the current event.
    #[default]
    Stream,
    /// Signals of quantified runs.
    Runs,
}

/// Where in a formula a term stands, as far as fixpoint variables care.
#[derive(Clone, Copy, Default)]
struct Position {
    negations: u32,
    equivalences: u32,
    steps: u32,
}

#[derive(Default)]
struct Scope {
    place: Place,
    locals: Vec<(String, Local)>,
    position: Position,
    has_initially: bool,
}

struct Checker<'a> {
    source: &'a str,
    items: &'a [Item],
    /// The item behind each name. Functions have names of their own, marked `true`.
    declared: FxHashMap<(&'a str, bool), usize>,
    progress: Vec<Progress>,
    /// The items that are being checked, outermost first.
    started: Vec<usize>,
    scope: Scope,
    spec: Spec,
    errors: Vec<Diagnostic>,
    unknown_names: FxHashSet<String>,
    depth: u32,
    /// For each `let`, how deep its definition is when those that it mentions are written out.
    signal_depths: FxHashMap<SignalId, u32>,
    work: usize,
}

pub fn spec(source: &str, items: &[Item]) -> Result<Spec, Vec<Diagnostic>> {
    let mut checker = Checker {
        source,
        items,
        declared: FxHashMap::default(),
        progress: vec![Progress::Waiting; items.len()],
        started: Vec::new(),
        scope: Scope::default(),
        spec: Spec::default(),
        errors: Vec::new(),
        unknown_names: FxHashSet::default(),
        depth: 0,
        signal_depths: FxHashMap::default(),
        work: 0,
    };
    checker.declare_names();
    if checker.errors.is_empty() {
        checker.all_items();
    }
    let Checker { spec, mut errors, .. } = checker;
    errors.sort_by_key(Diagnostic::span);
    errors.dedup();
    if errors.is_empty() { Ok(spec) } else { Err(errors) }
}

fn name_of(item: &Item) -> Option<&Name> {
    use ItemKind::*;
    match &item.kind {
        Input { name, .. } | Const { name, .. } | Let { name, .. } | Reg { name, .. } => Some(name),
        Fn { name, .. } | Lanes { name, .. } | Runs { name, .. } | Property { name, .. } => Some(name),
        Assume(_) => None,
    }
}

impl<'a> Checker<'a> {
    fn declare_names(&mut self) {
        let mut properties = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let Some(name) = name_of(item) else { continue };
            if matches!(item.kind, ItemKind::Property { .. }) {
                properties.push(name);
            } else if let Some(first) =
                self.declared.insert((&name.text, matches!(item.kind, ItemKind::Fn { .. })), index)
            {
                let _ = self.all_different(name_of(&self.items[first]).into_iter().chain([name]));
            }
        }
        if let Some(extra) = properties.get(MAX_PROPERTIES) {
            let message = format!("the spec has {} properties, and the limit is {MAX_PROPERTIES}", properties.len());
            self.errors.push(Diagnostic::error(extra.span, message).help("split it into several specs"));
        }
        let _ = self.all_different(properties);
    }

    fn all_items(&mut self) {
        let items = self.items;
        // Inputs go first, so that they are numbered as they are declared.
        let is_input = |&index: &usize| matches!(items[index].kind, ItemKind::Input { .. } | ItemKind::Lanes { .. });
        let (inputs, others): (Vec<usize>, Vec<usize>) = (0..items.len()).partition(is_input);
        for index in inputs.into_iter().chain(others) {
            self.scope = Scope::default();
            // A failure has been reported, and the other items are still worth checking.
            let _ = match &items[index].kind {
                ItemKind::Assume(condition) => self.condition(condition).map(|term| self.spec.assumptions.push(term)),
                ItemKind::Property { name, clauses, body } => self.property(name, clauses, body, items[index].span),
                ItemKind::Reg { next, .. } => self.next_value(index, next),
                _ => self.meaning(index).map(drop),
            };
            if self.work > MAX_WORK {
                return;
            }
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        self.errors.push(error);
        Err(Failed)
    }

    fn quote(&self, expr: &Expr) -> String {
        excerpt(expr.span.of(self.source))
    }

    fn all_different<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) -> Checked<()> {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
                return self.fail(error.also(first, "first here").help("rename one of them"));
            }
        }
        Ok(())
    }

    fn spend(&mut self, work: usize, span: Span) -> Checked<()> {
        self.work += work;
        if self.work <= MAX_WORK {
            return Ok(());
        }
        let message =
            format!("with functions and lanes written out, the spec passes the limit of {MAX_WORK} operators");
        self.fail(Diagnostic::error(span, message))
    }

    /// Builds a term, within the limits of width and depth.
    fn apply(&mut self, op: Op, args: &[TermId], span: Span) -> Checked<TermId> {
        let term = self.spec.terms.apply(op, args, span);
        self.within_limits(term, span)
    }

    fn within_limits(&mut self, term: TermId, span: Span) -> Checked<TermId> {
        let facts = self.spec.terms.facts(term);
        let width = facts.range.smallest_type().width;
        if width > MAX_WIDTH {
            let message = format!("this value needs {width} bits, and the limit is {MAX_WIDTH}");
            return self.fail(Diagnostic::error(span, message).help("narrow an operand with `as` or a slice"));
        }
        if facts.depth > MAX_DEPTH { self.fail(too_deep(span)) } else { Ok(term) }
    }

    fn ty(&mut self, name: &Name) -> Checked<Type> {
        if name.text == "bool" {
            return Ok(Type::BOOL);
        }
        if !looks_like_type(&name.text) {
            let error = Diagnostic::error(name.span, format!("unknown type `{}`", name.text));
            return self.fail(error.help("types are `bool`, `uN` and `iN`, such as `u8` or `i12`"));
        }
        match name.text[1..].parse() {
            Ok(width @ 1..=MAX_WIDTH) => Ok(Type { signed: name.text.starts_with('i'), width }),
            _ => self.fail(Diagnostic::error(name.span, format!("a type has from 1 to {MAX_WIDTH} bits"))),
        }
    }

    /// An expression whose value is known at compile time.
    fn constant(&mut self, expr: &Expr, what: &str) -> Checked<BigInt> {
        let term = self.value(expr)?.term;
        match self.spec.terms.as_int(term) {
            Some(value) => Ok(value.clone()),
            None => {
                self.fail(Diagnostic::error(expr.span, format!("{what} must be a constant")).label("this can vary"))
            }
        }
    }

    fn constant_in(&mut self, expr: &Expr, what: &str, allowed: std::ops::RangeInclusive<u64>) -> Checked<u64> {
        let value = self.constant(expr, what)?;
        match value.to_u64().filter(|value| allowed.contains(value)) {
            Some(value) => Ok(value),
            None => {
                let message = format!("{what} must be from {} to {}", allowed.start(), allowed.end());
                self.fail(Diagnostic::error(expr.span, message).label(format!("this is {value}")))
            }
        }
    }

    /// An expression that must fit `ty`, the type of `holder`.
    fn fitting(&mut self, expr: &Expr, ty: Type, holder: &str) -> Checked<Value> {
        let term = self.value(expr)?.term;
        let (range, room) = (self.spec.terms.range(term), ty.range());
        if room.contains(range) {
            return Ok(Value { term, ty: Some(ty) });
        }
        let text = self.quote(expr);
        let (reached, saturated) = if range.high > room.high {
            (&range.high, format!("min({text}, {})", room.high))
        } else {
            (&range.low, format!("max({text}, {})", room.low))
        };
        let error = Diagnostic::error(expr.span, format!("`{text}` may not fit {holder}, which is `{ty}`"))
            .label(format!("this can reach {reached}, and `{ty}` holds {room}"))
            .help(format!("wrap it with `({text}) as {ty}`, or saturate it with `{saturated}`"));
        self.fail(error)
    }

    /// A fresh variable, bound to `name` for the rest of the enclosing [`Self::scoped`].
    fn bind(&mut self, name: &Name, range: Range, ty: Option<Type>) -> VariableId {
        let variable = VariableId(self.spec.variables.len());
        self.spec.variables.push(Variable { name: name.text.clone(), range: range.clone(), span: name.span });
        let term = self.spec.terms.leaf(Op::Variable(variable), range, name.span);
        self.scope.locals.push((name.text.clone(), Local::Value(Value { term, ty })));
        variable
    }

    /// Runs `inside`, and then forgets the names that it bound and the position that it moved to.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (locals, position) = (self.scope.locals.len(), self.scope.position);
        let result = inside(self);
        self.scope.locals.truncate(locals);
        self.scope.position = position;
        result
    }
}

fn looks_like_type(name: &str) -> bool {
    name == "bool" || name.strip_prefix(['u', 'i']).is_some_and(|width| width.starts_with(|c: char| c.is_ascii_digit()))
}
