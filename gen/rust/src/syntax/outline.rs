//! Moves statements into methods of their own, until no function is too long to read.

use std::ops::Range;

use twinwatch_emit::names::Names;

use super::border::{Border, Summaries};
use super::expression::{Expression, Local, Reference};
use super::print;
use super::statement::{Caller, Function, Statement};
use super::usage::Usage;

/// A function with more lines than this is cut up.
const LONGEST_FUNCTION: usize = 100;
/// The lines that may go into a new function.
const PIECE_LINES: Range<usize> = 6..80;
/// The search for a run of statements tries only so many beginnings, which keeps it linear.
const MOST_BEGINNINGS: usize = 100;
/// In a function of more lines than this, it tries fewer, and only runs that are nearly as long as a piece may be.
const VAST_FUNCTION: usize = 3000;
const FEW_BEGINNINGS: usize = 2;
const LONG_PIECE: usize = 64;
/// Each round prints the whole function, so one with more lines than this loses many pieces in a round.
const HUGE_FUNCTION: usize = 600;

/// A method with these statements, which takes whatever they mention.
pub fn method(name: &str, body: Vec<Statement>) -> Function {
    let usage = Usage::of(&body);
    let mut references = usage.references.clone();
    references.entry(Reference::Own).or_default();
    Function {
        references: references.into_iter().collect(),
        parameters: usage.free().into_iter().cloned().collect(),
        ..Function::new(name, Caller::Internal, body)
    }
}

/// A call of a method on `receiver`. `pass` gives the argument for each other reference.
pub fn call(method: &Function, receiver: Expression, pass: impl Fn(Reference, bool) -> Expression) -> Expression {
    let references = method.references[1..].iter().map(|&(reference, mutable)| pass(reference, mutable));
    let arguments = references.chain(method.parameters.iter().cloned().map(Expression::Local)).collect();
    let mutates = method.references[0].1;
    Expression::Method { receiver: receiver.into(), name: method.name.clone(), arguments, mutates }
}

/// The function, and after it the methods that it has been cut into. Those take their names from `names`.
pub fn shorten(mut function: Function, names: &mut Names) -> Vec<Function> {
    let mut methods = Vec::new();
    let mut goal = usize::MAX;
    loop {
        let lines = print::function(&function, 1).lines().count();
        // A call with many results can be as long as its piece, so a round that gains too little is the last.
        if lines <= LONGEST_FUNCTION || lines > goal {
            break;
        }
        goal = lines - if lines > HUGE_FUNCTION { lines / 50 } else { 1 };
        let (beginnings, shortest) =
            if lines > VAST_FUNCTION { (FEW_BEGINNINGS, LONG_PIECE) } else { (MOST_BEGINNINGS, PIECE_LINES.start) };
        let mut cutter = Cutter { whole: Usage::of_function(&function, true), beginnings, shortest, names };
        let (body, only_with_witness) = (&mut function.body, function.only_with_witness);
        let mut pieces =
            if lines > HUGE_FUNCTION { cutter.cut_throughout(body, only_with_witness) } else { Vec::new() };
        if pieces.is_empty() {
            let Some(piece) = cutter.cut(body, only_with_witness) else { break };
            pieces.push(piece);
        }
        methods.append(&mut pieces);
    }
    std::iter::once(function).chain(methods).collect()
}

/// A call may take a line for each argument, and must still be shorter than what it replaces.
fn is_worth_a_call(lines: usize, border: Border) -> bool {
    let arguments = border.parameters + border.references;
    let argument_lines = if arguments > print::LONGEST_VERTICAL_LIST { arguments / 2 } else { arguments };
    border.is_closed && (PIECE_LINES.start + argument_lines..PIECE_LINES.end).contains(&lines)
}

struct Cutter<'a> {
    whole: Usage,
    /// How many beginnings of runs it tries in a block, and the fewest lines of a run.
    beginnings: usize,
    shortest: usize,
    names: &'a mut Names,
}

impl Cutter<'_> {
    /// The largest statement that is a piece by itself.
    fn best_statement(summaries: &Summaries, lines: &[usize]) -> Option<Range<usize>> {
        let is_piece = |&index: &usize| {
            PIECE_LINES.contains(&lines[index])
                && summaries.borders(index).next().is_some_and(|border| is_worth_a_call(lines[index], border))
        };
        (0..lines.len()).filter(is_piece).max_by_key(|&index| lines[index]).map(|index| index..index + 1)
    }

    /// The run of statements that has the most lines for each value that goes in or out.
    fn best_run(&self, summaries: &Summaries, lines: &[usize]) -> Option<Range<usize>> {
        let mut best: Option<(usize, Range<usize>)> = None;
        for start in (0..lines.len()).step_by(lines.len().div_ceil(self.beginnings).max(1)) {
            let mut length = 0;
            for (end, border) in (start..).zip(summaries.borders(start)) {
                length += lines[end];
                if length >= PIECE_LINES.end {
                    break;
                }
                let score = 1000 * length / (4 + border.parameters + 2 * border.results);
                let is_best = best.as_ref().is_none_or(|(best, _)| score > *best);
                if length >= self.shortest && is_best && is_worth_a_call(length, border) {
                    best = Some((score, start..end + 1));
                }
            }
        }
        best.map(|(_, run)| run)
    }

    /// Replaces a piece of the block, or of one inside it, by a call of the method that it returns.
    fn cut(&mut self, block: &mut Vec<Statement>, only_with_witness: bool) -> Option<Function> {
        let lines: Vec<usize> = block.iter().map(print::line_count).collect();
        for (statement, _) in block.iter_mut().zip(&lines).filter(|&(_, &lines)| lines >= PIECE_LINES.end) {
            let only_with_witness = only_with_witness || matches!(statement, Statement::Witness(_));
            let mut inner = statement.blocks_mut();
            inner.sort_by_cached_key(|block| std::cmp::Reverse(block.iter().map(print::line_count).sum::<usize>()));
            if let Some(method) = inner.into_iter().find_map(|block| self.cut(block, only_with_witness)) {
                return Some(method);
            }
        }
        let summaries = Summaries::new(block, &self.whole);
        let range = Self::best_statement(&summaries, &lines).or_else(|| self.best_run(&summaries, &lines))?;
        let piece: Vec<Statement> = block.drain(range.clone()).collect();
        let (method, call) = self.extract(piece);
        block.insert(range.start, call);
        Some(Function { only_with_witness: only_with_witness || method.only_with_witness, ..method })
    }

    /// Cuts one piece from each stretch of the block. No piece holds the call of another, so `whole` still serves for all.
    fn cut_throughout(&mut self, block: &mut Vec<Statement>, only_with_witness: bool) -> Vec<Function> {
        let mut methods = Vec::new();
        let (mut stretch, mut stretch_lines) = (Vec::new(), 0);
        for mut statement in std::mem::take(block) {
            let lines = print::line_count(&statement);
            if lines >= PIECE_LINES.end {
                let only_with_witness = only_with_witness || matches!(statement, Statement::Witness(_));
                for inner in statement.blocks_mut() {
                    methods.extend(self.cut_throughout(inner, only_with_witness));
                }
                block.append(&mut stretch);
                block.push(statement);
                stretch_lines = 0;
                continue;
            }
            stretch.push(statement);
            stretch_lines += lines;
            if stretch_lines >= 2 * PIECE_LINES.end {
                methods.extend(self.cut(&mut stretch, only_with_witness));
                block.append(&mut stretch);
                stretch_lines = 0;
            }
        }
        block.append(&mut stretch);
        methods
    }

    /// A piece as a method, and the statement that calls it.
    fn extract(&mut self, mut piece: Vec<Statement>) -> (Function, Statement) {
        if let [Statement::Witness(body)] = piece.as_mut_slice() {
            let (method, call) = self.extract(vec![Statement::Task("record".to_owned(), std::mem::take(body))]);
            return (Function { only_with_witness: true, ..method }, Statement::Witness(vec![call]));
        }
        let usage = Usage::of(&piece);
        let is_used_later = |local: &&Local| usage.mentions(local).all < self.whole.mentions(local).all;
        let mut locals: Vec<Local> = usage.declared.iter().filter(is_used_later).cloned().collect();
        locals.sort();
        let name = self.names.fresh(&job(&piece, &locals));
        let results = locals.iter().map(|local| (Expression::Local(local.clone()), local.ty.to_string())).collect();
        let method = Function { results, ..method(&name, piece) };
        let pass = |reference, mutable| Expression::Lend { reference, mutable };
        let value = call(&method, Expression::Reference(Reference::Own), pass);
        (method, if locals.is_empty() { Statement::Do(value) } else { Statement::Let { locals, value } })
    }
}

/// What a piece is for: its task, the last value that it gives, or the first thing that it changes.
fn job(piece: &[Statement], results: &[Local]) -> String {
    match (piece, results.last()) {
        ([Statement::Task(name, _)], _) => name.clone(),
        (_, Some(result)) => format!("find_{}", result.name),
        _ => format!("update_{}", first_changed(piece).unwrap_or("state").trim_start_matches("r#")),
    }
}

fn first_changed(statements: &[Statement]) -> Option<&str> {
    statements.iter().find_map(|statement| {
        let place = match statement {
            Statement::Assign { target, .. } => target,
            Statement::Do(Expression::Method { receiver, .. }) => receiver,
            _ => return statement.blocks().into_iter().find_map(|block| first_changed(block)),
        };
        if let Expression::Member(_, name) = place { Some(name.as_str()) } else { None }
    })
}

#[cfg(test)]
mod tests {
    use super::{Caller, Expression, Function, LONGEST_FUNCTION, Local, Names, Reference, Statement, print, shorten};

    #[test]
    fn a_long_chain_of_values_is_cut_into_short_functions() {
        let local = |id: usize| Local { id, name: format!("value{id}").into(), ty: "u8".into() };
        let link = |id: usize| Statement::bind(&local(id), Expression::Local(local(id - 1)).negated());
        let function = Function {
            references: vec![(Reference::Own, false)],
            parameters: vec![local(0)],
            results: vec![(Expression::Local(local(2000)), "u8".to_owned())],
            ..Function::new("chain", Caller::Seldom, (1..=2000).map(link).collect())
        };
        let functions = shorten(function, &mut Names::default());
        assert!(functions.len() > 5);
        for function in &functions {
            assert!(print::function(function, 1).lines().count() <= LONGEST_FUNCTION);
            assert_eq!([function.parameters.len(), function.results.len()], [1, 1]);
        }
    }
}
