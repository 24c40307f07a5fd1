//! Calls: built-in functions, declared ones, which are inlined, and fixpoint variables.

use super::expr::truth;
use super::*;

pub const BUILT_IN: [&str; 6] = ["abs", "min", "max", "popcount", "concat", "known"];

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[Expr], span: Span) -> Checked<Value> {
        if let Some(Local::Fixpoint { number, parameters, bound_at }) = self.local(name) {
            self.refuse_misplaced_recursion(name, bound_at)?;
            let arguments = self.arguments(name, &parameters, arguments, span)?;
            return self.apply(Op::Recur(number), &arguments, span).map(truth);
        }
        if BUILT_IN.contains(&name.text.as_str()) {
            return self.built_in(name, arguments, span);
        }
        let item = self.declaration_of(name, true)?;
        let Meaning::Function(index) = self.meaning(item)? else { return Err(Failed) };
        let Function { parameters, result, body, .. } = self.spec.functions[index].clone();
        let types: Vec<Type> = parameters.iter().map(|&(_, ty)| ty).collect();
        let arguments = self.arguments(name, &types, arguments, span)?;
        let terms = &mut self.spec.terms;
        let variables = parameters.iter().map(|&(variable, ty)| terms.leaf(Op::Variable(variable), ty.range(), span));
        let mut replaced: FxHashMap<TermId, TermId> = variables.zip(arguments).collect();
        let term = terms.substitute(body, &mut replaced);
        self.spend(replaced.len(), span)?;
        Ok(Value { term: self.within_limits(term, span)?, ty: Some(result) })
    }

    fn arity(&mut self, name: &Name, expected: usize, given: usize, span: Span) -> Checked<()> {
        if expected == given {
            return Ok(());
        }
        let plural = if expected == 1 { "" } else { "s" };
        self.fail(Diagnostic::error(span, format!("`{}` takes {expected} argument{plural}, not {given}", name.text)))
    }

    fn arguments(&mut self, name: &Name, types: &[Type], arguments: &[Expr], span: Span) -> Checked<Vec<TermId>> {
        self.arity(name, types.len(), arguments.len(), span)?;
        let holder = format!("this parameter of `{}`", name.text);
        arguments.iter().zip(types).map(|(argument, &ty)| Ok(self.fitting(argument, ty, &holder)?.term)).collect()
    }

    fn built_in(&mut self, name: &Name, arguments: &[Expr], span: Span) -> Checked<Value> {
        let variadic = matches!(name.text.as_str(), "min" | "max" | "concat");
        self.arity(name, if variadic { arguments.len().max(2) } else { 1 }, arguments.len(), span)?;
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Checked<Vec<Value>>>()?;
        match name.text.as_str() {
            "known" => self.apply(Op::Known, &[values[0].term], span).map(truth),
            "abs" => {
                let term = self.apply(Op::Abs, &[values[0].term], span)?;
                Ok(Value { term, ty: values[0].ty.map(|ty| Type::unsigned(ty.width)) })
            }
            "popcount" => {
                let value = values[0];
                let natural = self.spec.terms.range(value.term).low >= BigInt::ZERO;
                let bits = if natural { value } else { self.bits_of(value, &arguments[0], "`popcount`")?.0 };
                let term = self.apply(Op::Popcount, &[bits.term], span)?;
                Ok(Value { term, ty: value.ty.map(|ty| Range::new(0, ty.width).smallest_type()) })
            }
            "concat" => {
                let (mut joined, mut total) = self.bits_of(values[0], &arguments[0], "`concat`")?;
                for (&value, argument) in values.iter().zip(arguments).skip(1) {
                    let (low, width) = self.bits_of(value, argument, "`concat`")?;
                    total += width;
                    let term = self.apply(Op::Concat(width), &[joined.term, low.term], span)?;
                    joined = Value { term, ty: Some(Type::unsigned(total)) };
                }
                Ok(joined)
            }
            word => {
                let op = if word == "min" { Op::Min } else { Op::Max };
                values[1..]
                    .iter()
                    .try_fold(values[0], |extreme, &value| self.number(op.clone(), &[extreme, value], span))
            }
        }
    }

    /// The bits of a value read as an unsigned number, and how many there are.
    fn bits_of(&mut self, value: Value, expr: &Expr, operator: &str) -> Checked<(Value, u32)> {
        let width = self.sized(value, expr, operator)?.width;
        Ok((self.wrap(value.term, Type::unsigned(width), expr.span)?, width))
    }
}
