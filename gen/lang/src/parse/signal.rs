//! The declarations that name values and types. Each rule starts after its item's word.

use std::sync::Arc;

use super::clause::clauses;
use super::cursor::{Cursor, Parsed};
use super::expr::{annotation, clause, expr, type_expr};
use crate::ast::{
    Definition, Enum, Expr, Function, Input, Lanes, Name, Origin, Queue, QueueEnd, Reg, Register, TypeExpr, TypedName,
};
use crate::diagnostic::Diagnostic;

/// `input x, y: u8` gives an input for each name.
pub fn inputs(cursor: &mut Cursor) -> Parsed<Vec<Input>> {
    let names = cursor.names()?;
    let ty = annotation(cursor)?;
    let default = clause(cursor, "=")?.map(Arc::new);
    let from = cursor.span();
    let mut origin = if cursor.eat("from") { Some(origin(cursor)?) } else { None };
    if origin.is_some() && names.len() > 1 {
        let error = Diagnostic::error(cursor.since(from), "`from` gives the source of one input");
        return Err(error.help("declare each of these inputs on its own"));
    }
    let input = |name| Input { name, ty: ty.clone(), default: default.clone(), origin: origin.take() };
    Ok(names.into_iter().map(input).collect())
}

fn origin(cursor: &mut Cursor) -> Parsed<Origin> {
    if !cursor.eat("time") {
        return Ok(Origin::Path(cursor.string("`time(us)`, or a signal's name")?.text));
    }
    cursor.expect("(")?;
    let exponent = match cursor.text() {
        "ns" => -9,
        "us" => -6,
        "ms" => -3,
        "s" => 0,
        _ => return Err(cursor.expected("`ns`, `us`, `ms` or `s`")),
    };
    cursor.advance();
    cursor.expect(")")?;
    Ok(Origin::Time(exponent))
}

pub fn optional_annotation(cursor: &mut Cursor) -> Parsed<Option<TypeExpr>> {
    if cursor.text() == ":" { annotation(cursor).map(Some) } else { Ok(None) }
}

/// A `const` or a `let`.
pub fn definition(cursor: &mut Cursor) -> Parsed<Definition> {
    let name = cursor.name("a name")?;
    let ty = optional_annotation(cursor)?;
    cursor.expect("=")?;
    let value = expr(cursor)?;
    let prefix = if cursor.eat("from") { Some(cursor.string("a prefix")?) } else { None };
    Ok(Definition { name, ty, value, prefix })
}

pub fn enumeration(cursor: &mut Cursor) -> Parsed<Enum> {
    let name = cursor.name("a name")?;
    let ty = optional_annotation(cursor)?;
    cursor.expect("{")?;
    let variants = cursor.list("}", |cursor| Ok((cursor.name("a variant")?, clause(cursor, "=")?)))?;
    Ok(Enum { name, ty, variants })
}

pub fn reg(cursor: &mut Cursor) -> Parsed<Reg> {
    let register = Register { name: cursor.name("a name")?, ty: annotation(cursor)?, start: clause(cursor, "=")? };
    let ([key, when, settles], [capacity]) = clauses(cursor, ["by", "when", "settles"], ["capacity"])?;
    cursor.expect("next").map_err(|error| error.help("a `reg` is written `reg count: u8 = 0 next E;`"))?;
    Ok(Reg { register, key, when, settles, capacity, next: expr(cursor)? })
}

pub fn queue(cursor: &mut Cursor) -> Parsed<Queue> {
    const FORM: &str = "a queue holds `push when E [by KEY] [{ FIELD = E, ... }];` and then `pop when E [by KEY];`";
    let name = cursor.name("a name")?;
    let ([reset], [depth, capacity, length]) = clauses(cursor, ["reset"], ["depth", "capacity", "length"])?;
    cursor.expect("{")?;
    let end = |cursor: &mut Cursor, word: &str| {
        cursor.expect(word).and_then(|()| cursor.expect("when")).map_err(|error| error.help(FORM))?;
        Ok(QueueEnd { when: expr(cursor)?, key: clause(cursor, "by")? })
    };
    let push = end(cursor, "push")?;
    let fields = if cursor.eat("{") { cursor.list("}", queue_field)? } else { Vec::new() };
    cursor.expect(";")?;
    let pop = end(cursor, "pop")?;
    cursor.expect(";")?;
    cursor.expect("}").map_err(|error| error.help(FORM))?;
    Ok(Queue { name, reset, depth, capacity, length, push, fields, pop })
}

fn queue_field(cursor: &mut Cursor) -> Parsed<(Name, Expr)> {
    let name = cursor.name("a field")?;
    if matches!(cursor.text(), ":" | ".") {
        return Err(cursor
            .expected("`=`, `,` or `}`")
            .help("a field is written `data = E`, or `data` for `data = data`"));
    }
    let value = clause(cursor, "=")?.unwrap_or_else(|| Expr::name(name.clone()));
    Ok((name, value))
}

/// `x, y: u8, z: bool` up to `close`.
fn typed_names(cursor: &mut Cursor, close: &str) -> Parsed<Vec<TypedName>> {
    let groups = cursor.list(close, |cursor| Ok((cursor.names()?, annotation(cursor)?)))?;
    let typed =
        |(names, ty): (Vec<Name>, TypeExpr)| names.into_iter().map(move |name| TypedName { name, ty: ty.clone() });
    Ok(groups.into_iter().flat_map(typed).collect())
}

pub fn function(cursor: &mut Cursor) -> Parsed<Function> {
    let name = cursor.name("a name")?;
    cursor.expect("(")?;
    let parameters = typed_names(cursor, ")")?;
    cursor.expect("->")?;
    let result = type_expr(cursor)?;
    cursor.expect("=")?;
    Ok(Function { name, parameters, result, body: expr(cursor)? })
}

pub fn lanes(cursor: &mut Cursor) -> Parsed<Lanes> {
    let name = cursor.name("a name")?;
    cursor.expect("[")?;
    let count = expr(cursor)?;
    cursor.expect("]")?;
    cursor.expect("{")?;
    Ok(Lanes { name, count, fields: typed_names(cursor, "}")? })
}
