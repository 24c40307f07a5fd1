//! Tokens to items, by recursive descent. Parsing stops at the first fault: what follows one is mostly noise.

mod ambiguity;
mod expr;
mod item;

use crate::ast::{Item, Name};
use crate::lex::{self, Token};
use crate::{Diagnostic, Span};

type Parsed<T> = Result<T, Diagnostic>;

/// How deep expressions may nest. A chain such as `a || b || c` is as deep as it is long.
pub const MAX_DEPTH: u32 = 2000;

pub fn items(source: &str) -> Parsed<Vec<Item>> {
    let mut parser = Parser { source, tokens: lex::tokens(source)?, position: 0, depth: 0, in_angle_brackets: false };
    let mut items = Vec::new();
    while parser.token() != Token::End {
        parser.item(&mut items)?;
    }
    Ok(items)
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this expression nests deeper than the limit of {MAX_DEPTH} operators"))
}

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<(Token, Span)>,
    position: usize,
    depth: u32,
    /// Inside `<g>`, where `>` closes the guard.
    in_angle_brackets: bool,
}

impl<'a> Parser<'a> {
    fn ahead(&self, count: usize) -> (Token, &'a str) {
        let (token, span) = self.tokens[(self.position + count).min(self.tokens.len() - 1)];
        (token, span.of(self.source))
    }

    fn token(&self) -> Token {
        self.ahead(0).0
    }

    fn text(&self) -> &'a str {
        self.ahead(0).1
    }

    fn span(&self) -> Span {
        self.tokens[self.position].1
    }

    fn last_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].1
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        span
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        let error = self.expected(&format!("`{text}`"));
        let end = self.last_span().end;
        Err(match (text, self.text()) {
            (_, "..") => error.help("ranges include both ends, as in `0..=7`"),
            (";" | ")" | ":", "=") => error.help("`==` compares"),
            (";" | ")" | ":", "and") => error.help("write `&&`"),
            (";" | ")" | ":", "or") => error.help("write `||`"),
            (";", _) if self.source[end..self.span().start].contains('\n') => {
                Diagnostic::error(Span { start: end, end }, error.message).label("add `;` here")
            }
            _ => error,
        })
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token() {
            Token::End => "the end of the file".to_owned(),
            _ => format!("`{}`", crate::diagnostic::excerpt(self.text())),
        };
        Diagnostic::error(self.span(), format!("expected {what}, found {found}"))
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.token() {
            Token::Word => Ok(Name { text: self.text().to_owned(), span: self.advance() }),
            Token::Reserved => Err(self.expected(what).label("a reserved word").help(format!(
                "choose another name; an input can still read a signal of this one: `input {0}_: u8 from \"{0}\";`",
                self.text()
            ))),
            _ => Err(self.expected(what)),
        }
    }

    /// One or more names with commas between them.
    fn names(&mut self) -> Parsed<Vec<Name>> {
        let mut names = vec![self.name("a name")?];
        while self.eat(",") {
            names.push(self.name("a name")?);
        }
        Ok(names)
    }

    /// `: TYPE`.
    fn annotation(&mut self) -> Parsed<Name> {
        self.expect(":")?;
        self.name("a type")
    }

    /// Elements up to `close`, with commas between them and perhaps after the last.
    fn list<T>(&mut self, close: &str, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(close) {
            elements.push(element(self)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(elements)
    }
}
