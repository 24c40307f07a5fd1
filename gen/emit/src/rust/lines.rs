//! Lines of Rust, laid out as rustfmt would: whatever fits on one line stands on one line.

use std::fmt;

/// The `max_width` of a generated crate. Operands and names are kept so short that no statement comes near it.
pub const MAX_WIDTH: usize = 160;

pub struct Lines {
    lines: Vec<String>,
    depth: usize,
}

impl Lines {
    /// No lines yet, this many levels deep.
    pub fn at(depth: usize) -> Lines {
        Lines { lines: Vec::new(), depth }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    /// Puts `_` before a name that the lines from `start` on mention only where they bind it.
    pub fn mark_if_unused(&mut self, start: usize, name: &str) {
        let mut mentioning = self.lines[start..]
            .iter_mut()
            .filter(|line| line.split(|c: char| !(c.is_alphanumeric() || c == '_')).any(|word| word == name));
        if let (Some(binding), None) = (mentioning.next(), mentioning.next()) {
            *binding = binding.replacen(name, &format!("_{name}"), 1);
        }
    }

    pub fn push(&mut self, line: impl AsRef<str>) {
        let (line, indent) = (line.as_ref(), " ".repeat(4 * self.depth));
        match self.broken(line) {
            Some((target, value)) => self.lines.extend([format!("{indent}{target} ="), format!("{indent}    {value}")]),
            None => self.lines.push(format!("{indent}{line}")),
        }
    }

    /// The two sides of an assignment that is too long, if its value fits on a line of its own.
    fn broken<'l>(&self, line: &'l str) -> Option<(&'l str, &'l str)> {
        line.split_once(" = ").filter(|(_, value)| {
            !self.fits(line) && !line.starts_with("//") && value.ends_with(';') && self.fits(&format!("    {value}"))
        })
    }

    fn has_room(&self, line: &str) -> bool {
        self.fits(line) || self.broken(line).is_some()
    }

    /// An empty line, unless it would stand first in a block or beside another.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|last| !last.is_empty() && !last.ends_with('{')) {
            self.lines.push(String::new());
        }
    }

    /// `head {`, and goes one level deeper.
    pub fn open(&mut self, head: &str) {
        self.push(format!("{head} {{").trim_start());
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.lines.pop_if(|last| last.is_empty());
        self.depth -= 1;
        match self.lines.last_mut().filter(|last| last.ends_with('{') && !last.contains("// ")) {
            Some(last) => last.push('}'),
            None => self.push("}"),
        }
    }

    /// Closes a block that is part of a statement.
    pub fn close_with(&mut self, end: &str) {
        self.close();
        self.lines.last_mut().into_iter().for_each(|last| last.push_str(end));
    }

    fn fits(&self, line: &str) -> bool {
        4 * self.depth + line.len() <= MAX_WIDTH
    }

    /// Items with commas between `open` and `close`: on one line, or each on its own.
    pub fn list(&mut self, open: &str, items: &[String], close: &str) {
        let pad = if open.ends_with('{') && !items.is_empty() { " " } else { "" };
        let line = format!("{open}{pad}{}{pad}{close}", items.join(", "));
        if self.has_room(&line) && !line.contains('\n') {
            return self.push(line);
        }
        self.push(open);
        items
            .iter()
            .flat_map(|item| format!("{item},").lines().map(|line| format!("    {line}")).collect::<Vec<_>>())
            .for_each(|line| self.push(line));
        self.push(close);
    }

    /// `head if condition { then } else { otherwise };`.
    pub fn choice(&mut self, head: &str, condition: &str, then: &str, otherwise: &str) {
        let line = format!("{head} if {condition} {{ {then} }} else {{ {otherwise} }};");
        if self.has_room(&line) {
            return self.push(line);
        }
        let lines = [
            format!("{head} if {condition} {{"),
            format!("    {then}"),
            "} else {".to_owned(),
            format!("    {otherwise}"),
            "};".to_owned(),
        ];
        lines.into_iter().for_each(|line| self.push(line));
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.lines.join("\n").trim_end())
    }
}
