//! Text to tokens. Only the reserved words are tokens of their own: any other word may name a signal.

use logos::{FilterResult, Lexer, Logos};

use crate::{Diagnostic, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
pub enum Token {
    #[token("/*", block_comment)]
    UnclosedComment,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex("[0-9][A-Za-z0-9_]*")]
    Number,
    #[regex(r#""[^"\r\n]*""#)]
    Text,
    #[token("always")]
    #[token("as")]
    #[token("else")]
    #[token("eventually")]
    #[token("exists")]
    #[token("false")]
    #[token("forall")]
    #[token("freeze")]
    #[token("historically")]
    #[token("if")]
    #[token("in")]
    #[token("initially")]
    #[token("never")]
    #[token("next")]
    #[token("once")]
    #[token("prev")]
    #[token("since")]
    #[token("then")]
    #[token("true")]
    #[token("until")]
    #[token("weak_until")]
    Reserved,
    #[regex(r"<->|->|\.\.=|\.\.|==|!=|<=|>=|<<|>>|&&|\|\||[-+*/%&|^~!<>=.,:;()\[\]{}]")]
    Symbol,
    End,
}

fn block_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    match lexer.remainder().find("*/") {
        Some(end) => {
            lexer.bump(end + 2);
            FilterResult::Skip
        }
        None => FilterResult::Emit(()),
    }
}

/// The tokens of `source`, closed by [`Token::End`].
pub fn tokens(source: &str) -> Result<Vec<(Token, Span)>, Diagnostic> {
    let mut tokens = Vec::new();
    for (token, range) in Token::lexer(source).spanned() {
        let span = Span { start: range.start, end: range.end };
        match token {
            Ok(Token::UnclosedComment) => {
                return Err(Diagnostic::error(span, "this comment is never closed").help("end it with `*/`"));
            }
            Ok(token) => tokens.push((token, span)),
            Err(()) => return Err(stray_character(source, span.start)),
        }
    }
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, Span { start: end, end }));
    Ok(tokens)
}

pub fn stray_character(source: &str, start: usize) -> Diagnostic {
    let character = source[start..].chars().next().unwrap_or_default();
    let span = Span { start, end: start + character.len_utf8() };
    let error = Diagnostic::error(span, format!("unexpected character `{}`", character.escape_debug()));
    match character {
        '"' => Diagnostic::error(span, "this string is never closed"),
        '#' => error.help("comments start with `//`"),
        '\'' => error.help("integers are written as `31`, `0x1f` or `0b11111`"),
        '?' => error.help("a choice is written `if c then x else y`"),
        _ if character.is_alphabetic() => {
            error.help("names are ASCII; `input x: u8 from \"any name\";` reads any signal")
        }
        _ => error,
    }
}

/// The text of an item with its comments dropped and its line breaks kept, fit to be quoted in generated code.
pub fn without_comments(text: &str) -> String {
    let mut quoted = String::new();
    let mut end = 0;
    for (_, range) in Token::lexer(text).spanned() {
        let gap = &text[end..range.start];
        if gap.contains(['\n', '\r']) {
            quoted.push_str("\n    ");
        } else if !gap.is_empty() {
            quoted.push(' ');
        }
        end = range.end;
        quoted.extend(text[range].chars().map(|c| if c.is_ascii_graphic() { c } else { '?' }));
    }
    quoted
}
