//! Declarations.

use super::{Parsed, Parser};
use crate::ast::*;
use crate::lex::Token;
use crate::{Diagnostic, closest};

const ITEM_WORDS: [&str; 10] =
    ["input", "const", "let", "reg", "fn", "lanes", "assume", "runs", "property", "automaton"];

impl Parser<'_> {
    /// Parses one declaration. `input x, y: u8;` gives an item for each name.
    pub(super) fn item(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let word = self.text();
        if !ITEM_WORDS.contains(&word) {
            return Err(self.expected("a declaration").help(match closest(word, ITEM_WORDS) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("a declaration starts with one of: {}", ITEM_WORDS.join(", ")),
            }));
        }
        let start = self.advance();
        let kinds = match word {
            "input" => self.inputs()?,
            "const" | "let" => vec![self.definition(word == "const")?],
            "reg" => vec![self.reg()?],
            "fn" => vec![self.function()?],
            "lanes" => vec![self.lanes()?],
            "assume" => vec![ItemKind::Assume(self.expr()?)],
            "runs" => vec![self.runs()?],
            _ => vec![self.property(word == "automaton")?],
        };
        if matches!(word, "lanes" | "automaton") {
            self.eat(";");
        } else {
            self.expect(";")?;
        }
        let span = start.to(self.last_span());
        items.extend(kinds.into_iter().map(|kind| Item { kind, span }));
        Ok(())
    }

    fn inputs(&mut self) -> Parsed<Vec<ItemKind>> {
        let names = self.names()?;
        let ty = self.annotation()?;
        let from = self.span();
        let mut origin = if self.eat("from") { Some(self.origin()?) } else { None };
        if origin.is_some() && names.len() > 1 {
            let error = Diagnostic::error(from.to(self.last_span()), "`from` gives the source of one input");
            return Err(error.help("declare each of these inputs on its own"));
        }
        Ok(names.into_iter().map(|name| ItemKind::Input { name, ty: ty.clone(), origin: origin.take() }).collect())
    }

    fn origin(&mut self) -> Parsed<Origin> {
        if self.token() == Token::Text {
            return Ok(Origin::Path(self.advance().of(self.source).trim_matches('"').to_owned()));
        }
        if !self.eat("time") {
            return Err(self.expected("a signal's name in quotes, or `time(us)`"));
        }
        self.expect("(")?;
        let exponent = match self.text() {
            "ns" => -9,
            "us" => -6,
            "ms" => -3,
            "s" => 0,
            _ => return Err(self.expected("`ns`, `us`, `ms` or `s`")),
        };
        self.advance();
        self.expect(")")?;
        Ok(Origin::Time(exponent))
    }

    fn definition(&mut self, constant: bool) -> Parsed<ItemKind> {
        let name = self.name("a name")?;
        let ty = if self.text() == ":" { Some(self.annotation()?) } else { None };
        self.expect("=")?;
        let value = self.expr()?;
        Ok(if constant { ItemKind::Const { name, ty, value } } else { ItemKind::Let { name, ty, value } })
    }

    fn register(&mut self) -> Parsed<Register> {
        Ok(Register { name: self.name("a name")?, ty: self.annotation()?, start: self.clause("=")? })
    }

    fn reg(&mut self) -> Parsed<ItemKind> {
        let Register { name, ty, start } = self.register()?;
        self.expect("next").map_err(|error| error.help("a `reg` is written `reg count: u8 = 0 next E;`"))?;
        Ok(ItemKind::Reg { name, ty, start, next: self.expr()? })
    }

    /// `x, y: u8, z: bool` up to `close`.
    fn typed_names(&mut self, close: &str) -> Parsed<Vec<(Name, Name)>> {
        let groups = self.list(close, |parser| Ok((parser.names()?, parser.annotation()?)))?;
        Ok(groups.into_iter().flat_map(|(names, ty)| names.into_iter().map(move |name| (name, ty.clone()))).collect())
    }

    fn function(&mut self) -> Parsed<ItemKind> {
        let name = self.name("a name")?;
        self.expect("(")?;
        let parameters = self.typed_names(")")?;
        self.expect("->")?;
        let result = self.name("a type")?;
        self.expect("=")?;
        Ok(ItemKind::Fn { name, parameters, result, body: self.expr()? })
    }

    fn lanes(&mut self) -> Parsed<ItemKind> {
        let name = self.name("a name")?;
        self.expect("[")?;
        let count = self.expr()?;
        self.expect("]")?;
        self.expect("{")?;
        Ok(ItemKind::Lanes { name, count, fields: self.typed_names("}")? })
    }

    /// The expression after `word`, if `word` comes next.
    pub(super) fn clause(&mut self, word: &str) -> Parsed<Option<Expr>> {
        if self.eat(word) { self.expr().map(Some) } else { Ok(None) }
    }

    fn runs(&mut self) -> Parsed<ItemKind> {
        let name = self.name("a name")?;
        self.expect("=")?;
        let mut cut = if self.eat("each") {
            Cut::Each
        } else if let Some(length) = self.clause("every")? {
            Cut::Every(length)
        } else if let Some(start) = self.clause("from")? {
            self.expect("to")?;
            Cut::Between { start, done: self.expr()?, ignoring_restarts: false }
        } else {
            return Err(self.expected("`each`, `every N` or `from START to DONE`"));
        };
        let (mut when, mut unless) = (None, None);
        while self.fill("when", &mut when)? || self.fill("unless", &mut unless)? {}
        if let Cut::Between { ignoring_restarts, .. } = &mut cut
            && self.eat("ignoring")
        {
            self.expect("restarts")?;
            *ignoring_restarts = true;
        }
        Ok(ItemKind::Runs { name, cut, when, unless })
    }

    /// Parses the clause `word E` into `slot` if it comes next, and says whether it did.
    fn fill(&mut self, word: &str, slot: &mut Option<Expr>) -> Parsed<bool> {
        let span = self.span();
        let Some(value) = self.clause(word)? else { return Ok(false) };
        match slot.replace(value) {
            Some(first) => {
                Err(Diagnostic::error(span, format!("`{word}` is given twice")).also(first.span, "first here"))
            }
            None => Ok(true),
        }
    }

    fn clauses(&mut self) -> Parsed<Box<Clauses>> {
        let mut clauses = Box::<Clauses>::default();
        let Clauses { when, reset, assuming, capacity, length, window } = &mut *clauses;
        loop {
            if self.eat("with") {
                loop {
                    if !(self.fill("capacity", capacity)?
                        || self.fill("length", length)?
                        || self.fill("window", window)?)
                    {
                        return Err(self.expected("`capacity`, `length` or `window`"));
                    }
                    if !self.eat(",") {
                        break;
                    }
                }
            } else if !(self.fill("when", when)? || self.fill("reset", reset)? || self.fill("assuming", assuming)?) {
                return Ok(clauses);
            }
        }
    }

    fn property(&mut self, automaton: bool) -> Parsed<ItemKind> {
        let name = self.name("a name")?;
        let clauses = self.clauses()?;
        self.expect(if automaton { "{" } else { ":" }).map_err(|error| match self.text() {
            word @ ("capacity" | "length" | "window") => {
                error.help(format!("sizes go in one list: `with {word} N, ...`"))
            }
            _ => error,
        })?;
        let body = if automaton { self.automaton()? } else { PropertyBody::Formula(self.expr()?) };
        Ok(ItemKind::Property { name, clauses, body })
    }

    fn automaton(&mut self) -> Parsed<PropertyBody> {
        let (mut registers, mut states) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            if self.eat("reg") {
                let names = self.names()?;
                let ty = self.annotation()?;
                let mut start = if names.len() == 1 { self.clause("=")? } else { None };
                registers.extend(names.into_iter().map(|name| Register { name, ty: ty.clone(), start: start.take() }));
                self.expect(";")?;
            } else if self.eat("state") {
                states.push(self.state()?);
            } else {
                return Err(self.expected("`reg`, `state` or `}`"));
            }
        }
        Ok(PropertyBody::Automaton { registers, states })
    }

    fn state(&mut self) -> Parsed<State> {
        let mut state = State { name: self.name("a name")?, initial: self.eat("initial"), transitions: Vec::new() };
        self.expect("{")?;
        while !self.eat("}") {
            state.transitions.push(self.transition()?);
        }
        Ok(state)
    }

    fn transition(&mut self) -> Parsed<Transition> {
        let start = self.span();
        let guard = self.clause("on")?.ok_or_else(|| self.expected("`on` or `}`"))?;
        self.expect("goto")?;
        let target = self.name("a state")?;
        let mut assignments = Vec::new();
        if self.eat("{") {
            while !self.eat("}") {
                let register = self.name("a register")?;
                self.expect("=")?;
                let guessed = self.ahead(1).1 == ";" && self.eat("any");
                assignments.push((register, if guessed { None } else { Some(self.expr()?) }));
                self.expect(";")?;
            }
            self.eat(";");
        } else {
            self.expect(";")?;
        }
        Ok(Transition { guard, target, assignments, span: start.to(self.last_span()) })
    }
}
