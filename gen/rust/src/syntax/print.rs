//! Functions as text, laid out as rustfmt would.
//!
//! Only a few forms go over several lines: chains of one operator, `if`, and lists. Whoever builds the tree keeps all
//! else short. A function with a line that still does not fit tells rustfmt to leave it alone.

use std::collections::BTreeSet;

use super::expression::{Expression, Local, Reference, comma_separated};
use super::statement::{Caller, Function, Statement};
use super::usage::{Mentions, Usage};

/// The `max_width` of a generated crate.
pub const MAX_WIDTH: usize = 120;
pub const INDENT: usize = 4;
pub const WITH_WITNESS: &str = "#[cfg(feature = \"witness\")]";
/// Clippy's limits.
const MOST_PARAMETERS: usize = 7;
const MOST_RESULTS: usize = 12;
pub const LONGEST_VERTICAL_LIST: usize = 16;
/// rustfmt fills lines with the arguments of a call if none is wider than this.
const WIDEST_FILLED_ARGUMENT: usize = 10;

#[derive(Default)]
struct Printer {
    lines: Vec<String>,
    depth: usize,
    /// Tells which variables need `mut`.
    usage: Usage,
    /// rustfmt might lay some line out otherwise.
    is_irregular: bool,
}

fn tuple(items: &[impl ToString]) -> String {
    if let [only] = items { only.to_string() } else { format!("({})", comma_separated(items)) }
}

/// `a op= b`, if `value` is `a op b` and its right side is one operand.
fn compound<'a>(target: &Expression, value: &'a Expression) -> Option<(&'static str, &'a Expression)> {
    let Expression::Infix(operator @ ("&" | "|" | "^" | "<<" | ">>" | "/" | "%"), operands) = value else {
        return None;
    };
    match operands.as_slice() {
        [left, right] if left == target => Some((operator, right)),
        [left, right] if right == target && matches!(*operator, "&" | "|" | "^") => Some((operator, left)),
        _ => None,
    }
}

impl Printer {
    fn has_room(&self, columns: usize) -> bool {
        INDENT * self.depth + columns <= MAX_WIDTH
    }

    fn fits(&self, line: &str) -> bool {
        self.has_room(line.len())
    }

    fn line(&mut self, line: &str) {
        self.is_irregular |= !self.fits(line);
        self.lines.push(" ".repeat(INDENT * self.depth) + line);
    }

    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.depth += 1;
        inside(self);
        self.depth -= 1;
    }

    fn block(&mut self, statements: &[Statement]) {
        self.indented(|printer| statements.iter().for_each(|statement| printer.statement(statement)));
    }

    fn vertical(&mut self, open: &str, items: &[String], close: &str) {
        self.line(open);
        for item in items {
            self.indented(|printer| format!("{item},").lines().for_each(|line| printer.line(line)));
        }
        self.line(close);
    }

    /// Parameters or arguments: each on a line of its own, unless there are so many that they would fill a page.
    fn list(&mut self, open: &str, items: &[String], close: &str) {
        if items.len() <= LONGEST_VERTICAL_LIST {
            return self.vertical(open, items, close);
        }
        self.is_irregular = true;
        let mut lines: Vec<String> = Vec::new();
        for item in items {
            match lines.last_mut() {
                Some(line) if self.has_room(INDENT + line.len() + item.len() + ", ,".len()) => {
                    line.extend([", ", item])
                }
                _ => lines.push(item.clone()),
            }
        }
        self.vertical(open, &lines, close);
    }

    /// Writes `head value;` if it fits on one line, or with the value on the next.
    fn short_assignment(&mut self, head: &str, value: &str) -> bool {
        if self.has_room(head.len() + value.len() + " ;".len()) {
            self.line(&[head, " ", value, ";"].concat());
        } else if self.has_room(INDENT + value.len() + ";".len()) {
            self.line(head);
            self.indented(|printer| printer.line(&[value, ";"].concat()));
        } else {
            return false;
        }
        true
    }

    fn assignment(&mut self, head: &str, value: &Expression) {
        let is_chain_of_ifs = matches!(value, Expression::If(parts) if matches!(parts[2], Expression::If(_)));
        if !is_chain_of_ifs && self.short_assignment(head, &value.to_string()) {
            return;
        }
        match value {
            Expression::Infix(operator, operands) => {
                let first = format!("{head} {}", operands[0].as_operand(operator, 0));
                // rustfmt keeps a column for the semicolon on this line too.
                self.is_irregular |= !self.has_room(first.len() + ";".len());
                self.line(&first);
                for (index, operand) in operands.iter().enumerate().skip(1) {
                    let end = if index + 1 == operands.len() { ";" } else { "" };
                    let line = format!("{operator} {}{end}", operand.as_operand(operator, index));
                    self.indented(|printer| printer.line(&line));
                }
            }
            Expression::If(_) => self.choice(head, value),
            _ => self.long_call(&format!("{head} "), value),
        }
    }

    fn choice(&mut self, head: &str, value: &Expression) {
        if let Expression::If(parts) = value {
            self.line(&format!("{head} if {} {{", parts[0]));
            self.indented(|printer| printer.line(&parts[1].to_string()));
            return self.choice("} else", &parts[2]);
        }
        self.line("} else {");
        self.indented(|printer| printer.line(&value.to_string()));
        self.line("};");
    }

    fn long_call(&mut self, head: &str, call: &Expression) {
        let Expression::Method { receiver, name, arguments, .. } = call else {
            self.is_irregular = true;
            return self.line(&format!("{head}{call};"));
        };
        let arguments: Vec<String> = arguments.iter().map(Expression::to_string).collect();
        self.is_irregular |= arguments.len() < 3 || arguments.iter().all(|it| it.len() <= WIDEST_FILLED_ARGUMENT);
        self.list(&format!("{head}{}.{name}(", receiver.as_receiver()), &arguments, ");");
    }

    fn pattern(&self, locals: &[Local]) -> String {
        let binding = |local: &Local| match self.usage.mentions(local).changes {
            0 => local.name.to_string(),
            _ => format!("mut {}", local.name),
        };
        tuple(&locals.iter().map(binding).collect::<Vec<_>>())
    }

    fn conditional(&mut self, head: &str, condition: &Expression, then: &[Statement], otherwise: &[Statement]) {
        self.line(&format!("{head}if {condition} {{"));
        self.block(then);
        match otherwise {
            [] => self.line("}"),
            [Statement::If { condition, then, otherwise }] => self.conditional("} else ", condition, then, otherwise),
            _ => self.enclosed("} else {", otherwise),
        }
    }

    fn enclosed(&mut self, open: &str, body: &[Statement]) {
        self.line(open);
        self.block(body);
        self.line("}");
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let { locals, value } => {
                let ty = if value.is_untyped() { format!(": {}", locals[0].ty) } else { String::new() };
                self.assignment(&format!("let {}{ty} =", self.pattern(locals)), value);
            }
            Statement::LetIf { local, condition, body, then, otherwise } if body.is_empty() => {
                let value = condition.clone().choose(then.clone(), otherwise.clone());
                self.statement(&Statement::bind(local, value));
            }
            Statement::LetIf { local, condition, body, then, otherwise } => {
                self.line(&format!("let {} = if {condition} {{", local.name));
                self.block(body);
                self.indented(|printer| printer.line(&then.to_string()));
                self.choice("", otherwise);
            }
            Statement::Assign { target, value } => match compound(target, value) {
                Some((operator, operand)) => self.assignment(&format!("{target} {operator}="), operand),
                None => self.assignment(&format!("{target} ="), value),
            },
            Statement::Do(call) if self.fits(&format!("{call};")) => self.line(&format!("{call};")),
            Statement::Do(call) => self.long_call("", call),
            Statement::If { condition, then, otherwise } => self.conditional("", condition, then, otherwise),
            Statement::For { locals, items, body } => match body.split_last() {
                Some((Statement::Break, once)) => {
                    self.enclosed(&format!("if let Some({}) = {items}.next() {{", self.pattern(locals)), once);
                }
                _ => self.enclosed(&format!("for {} in {items} {{", self.pattern(locals)), body),
            },
            Statement::Break => self.line("break;"),
            Statement::Witness(body) => {
                self.line(WITH_WITNESS);
                match body.as_slice() {
                    [call @ Statement::Do(_)] => self.statement(call),
                    _ => self.enclosed("{", body),
                }
            }
            Statement::Task(_, body) => body.iter().for_each(|statement| self.statement(statement)),
        }
    }

    fn signature(&mut self, function: &Function) {
        let reference = |&(reference, mutable): &(Reference, bool)| {
            let borrow = if mutable { "&mut " } else { "&" };
            match reference {
                Reference::Own => format!("{borrow}self"),
                _ => format!("{}: {borrow}{}", reference.name(), reference.ty()),
            }
        };
        let values = function.parameters.iter().map(|local| format!("{}: {}", local.name, local.ty));
        let parameters: Vec<String> = function.references.iter().map(reference).chain(values).collect();
        let types: Vec<&String> = function.results.iter().map(|(_, ty)| ty).collect();
        let open = format!("{}fn {}(", if function.caller.is_user() { "pub " } else { "" }, function.name);
        let close = if types.is_empty() { ") {".to_owned() } else { format!(") -> {} {{", tuple(&types)) };
        let whole = format!("{open}{}{close}", parameters.join(", "));
        if self.fits(&whole) {
            return self.line(&whole);
        }
        // rustfmt counts the indentation of the last line twice.
        self.is_irregular |= !self.has_room(INDENT * self.depth + close.len());
        self.list(&open, &parameters, &close);
    }

    fn finish(self) -> String {
        self.lines.join("\n")
    }
}

/// The lints that a function raises by declaring what it does not read.
fn unused_lints(function: &Function, usage: &Usage) -> BTreeSet<&'static str> {
    let mut references = function.references.iter().filter(|(reference, _)| *reference != Reference::Own);
    let has_unused_reference = references.any(|(reference, _)| !usage.references.contains_key(reference));
    let locals = function.parameters.iter().chain(&usage.declared).filter(|local| !local.name.starts_with('_'));
    let unread: Vec<Mentions> = locals.map(|local| usage.mentions(local)).filter(|it| it.all == it.changes).collect();
    let lints = [
        (has_unused_reference || !unread.is_empty(), "unused_variables"),
        (unread.iter().any(|it| it.changes > 0), "unused_assignments"),
    ];
    lints.into_iter().filter_map(|(is_raised, lint)| is_raised.then_some(lint)).collect()
}

/// Allows those lints, and only where they are raised: always, or without the witness.
fn allow_unused(function: &Function, usage: &Usage) -> Vec<String> {
    let always = unused_lints(function, usage);
    let mut attributes: Vec<String> = always.iter().map(|lint| format!("#[allow({lint})]")).collect();
    if !function.only_with_witness {
        let without_witness = unused_lints(function, &Usage::of_function(function, false));
        let allow = |lint| format!("#[cfg_attr(not(feature = \"witness\"), allow({lint}))]");
        attributes.extend(without_witness.difference(&always).map(allow));
    }
    attributes
}

fn attributes(function: &Function, usage: &Usage, is_irregular: bool) -> impl Iterator<Item = String> {
    let parameters = function.references.len() + function.parameters.len();
    let returns_last_binding = match (function.body.last(), function.results.as_slice()) {
        (Some(last), [(Expression::Local(result), _)]) => last.declared().contains(result),
        _ => false,
    };
    let wanted = [
        (parameters > MOST_PARAMETERS, "#[allow(clippy::too_many_arguments)]"),
        (function.results.len() > MOST_RESULTS, "#[allow(clippy::type_complexity)]"),
        (returns_last_binding, "#[allow(clippy::let_and_return)]"),
        (is_irregular, "#[rustfmt::skip]"),
        (function.caller == Caller::EachEvent, "#[inline]"),
        (function.caller == Caller::Internal, "#[inline(always)]"),
        (function.caller == Caller::Cold, "#[cold]"),
        (function.caller == Caller::Cold, "#[inline(never)]"),
    ];
    let others = wanted.into_iter().filter(|&(is_wanted, _)| is_wanted).map(|(_, attribute)| attribute.to_owned());
    let condition = function.only_with_witness.then(|| WITH_WITNESS.to_owned());
    condition.into_iter().chain(allow_unused(function, usage)).chain(others)
}

/// A function, this many levels deep.
pub fn function(function: &Function, depth: usize) -> String {
    let mut printer = Printer { depth, usage: Usage::of_function(function, true), ..Printer::default() };
    printer.signature(function);
    printer.block(&function.body);
    let results: Vec<&Expression> = function.results.iter().map(|(result, _)| result).collect();
    if !results.is_empty() {
        printer.indented(|printer| printer.line(&tuple(&results)));
    }
    printer.line("}");
    if let [.., open, _] = printer.lines.as_slice()
        && open.ends_with('{')
    {
        printer.lines.pop();
        printer.lines.last_mut().into_iter().for_each(|open| open.push('}'));
    }
    let mut head = Printer { depth, ..Printer::default() };
    function.about.iter().for_each(|line| head.line(format!("/// {line}").trim_end()));
    attributes(function, &printer.usage, printer.is_irregular).for_each(|attribute| head.line(&attribute));
    head.lines.extend(printer.lines);
    head.finish()
}

/// The number of lines of a statement in the body of a method.
pub fn line_count(statement: &Statement) -> usize {
    let mut printer = Printer { depth: 2, ..Printer::default() };
    printer.statement(statement);
    printer.lines.len()
}

/// `head Type { fields };`, or with no head the struct expression alone. A field may have lines of attributes.
pub fn struct_expression(depth: usize, head: Option<&str>, ty: &str, fields: &[String]) -> String {
    let mut printer = Printer { depth, ..Printer::default() };
    let flat = if fields.is_empty() { format!("{ty} {{}}") } else { format!("{ty} {{ {} }}", fields.join(", ")) };
    let is_flat = !flat.contains('\n');
    match head {
        Some(head) if is_flat && printer.short_assignment(head, &flat) => {}
        Some(head) => printer.vertical(&format!("{head} {ty} {{"), fields, "};"),
        None if is_flat && printer.fits(&flat) => printer.line(&flat),
        None => printer.vertical(&format!("{ty} {{"), fields, "}"),
    }
    if printer.is_irregular && head.is_some() {
        printer.lines.insert(0, format!("{}#[rustfmt::skip]", " ".repeat(INDENT * depth)));
    }
    printer.finish()
}

#[cfg(test)]
mod tests {
    use super::{Caller, Expression, Function, Local, Statement, function};

    fn local(name: &str, ty: &str) -> Local {
        Local { id: name.len(), name: name.to_owned().into(), ty: ty.to_owned().into() }
    }

    fn is_skipped(method: &Function) -> bool {
        function(method, 1).contains("#[rustfmt::skip]")
    }

    #[test]
    fn rustfmt_is_kept_off_a_result_type_that_nearly_fills_its_line() {
        let method = |columns: usize| Function {
            parameters: vec![local("value", "u8")],
            results: vec![(Expression::Local(local("value", "u8")), "T".repeat(columns - "    ) ->  {".len()))],
            ..Function::new("find", Caller::Seldom, Vec::new())
        };
        assert_eq!([116, 117].map(|columns| is_skipped(&method(columns))), [false, true]);
    }

    #[test]
    fn rustfmt_is_kept_off_a_chain_whose_first_line_is_full() {
        let method = |columns: usize| {
            let operands = ["a".repeat(columns - "        let x = ".len()), "b".repeat(40)];
            let chain = Expression::Infix("&&", operands.map(|name| Expression::Local(local(&name, "bool"))).into());
            Function::new("find", Caller::Seldom, vec![Statement::bind(&local("x", "bool"), chain)])
        };
        assert_eq!([119, 120].map(|columns| is_skipped(&method(columns))), [false, true]);
    }
}
