//! Separated values.

use std::io::BufRead;

use super::dialect;
use super::heading::{self, Candidate, Score};
use super::layout::Layout;
use super::measure::Measure;
use super::quick::Quick;
use super::record::{Record, Splitter};
use super::rows::Rows;
use super::timing::read_own_times;
use crate::bind::{self, Signals};
use crate::error::{Error, Result};
use crate::job::{Feed, Job};
use crate::outlet::Outlet;
use crate::text::Text;

/// How many of the inputs with a name a row of names has, and whether that is all that are needed.
fn score(candidate: &Candidate, job: &Job) -> Score {
    let signals = candidate.layout.signals().within(job.options.scope.as_deref());
    let mut score = Score { is_perfect: true, found: 0 };
    let mut has_named = false;
    for (index, input) in job.inputs.iter().enumerate() {
        if matches!(input.feed, Feed::Named(_) | Feed::Joined(_)) {
            let is_found =
                signals.as_ref().is_ok_and(|signals| matches!(bind::bind_input(signals, job, index), Ok(Some(_))));
            score.found += usize::from(is_found);
            score.is_perfect &= is_found || input.default.is_some();
            has_named = true;
        }
    }
    score.is_perfect &= if has_named { score.found > 0 } else { are_names(candidate) };
    score
}

/// Whether a row looks like one of names, whatever is wanted of it.
fn are_names(Candidate { layout, fits_next, precedes_values }: &Candidate) -> bool {
    let is_unsplit = matches!(&layout.titles[..], [only] if only.name.contains([',', ';', '\t', '|']));
    let has_words = layout.titles.iter().any(|title| title.name.contains(char::is_alphabetic));
    has_words && *fits_next && *precedes_values && !is_unsplit
}

/// Tells the rows of values from the other lines below the heading, and says once what may surprise.
#[derive(Default)]
struct Sieve {
    has_had_values: bool,
    /// The line of a row with only empty cells that has followed values, until more values follow.
    empty_line: Option<u64>,
    has_mentioned_empty: bool,
    has_mentioned_hash: bool,
}

impl Sieve {
    fn note_values(&mut self, outlet: &mut Outlet) {
        self.has_had_values = true;
        if let Some(line) = self.empty_line.take().filter(|_| !std::mem::replace(&mut self.has_mentioned_empty, true)) {
            outlet.warn(&format!(
                "line {line} has only empty cells; such rows are no events, so write `x` for an event with unknown values"
            ));
        }
    }

    fn has_values(&mut self, record: &Record, line: u64, layout: &Layout, outlet: &mut Outlet) -> Result<bool> {
        let least = layout.least_width();
        // A row with nothing in it is padding, unless its one cell could be an unknown value.
        if record.is_empty() && (least > 1 || record.is_blank_line()) {
            self.empty_line = self.empty_line.or((record.width() > 1 && self.has_had_values).then_some(line));
            return Ok(false);
        } else if layout.is_comment(record) {
            return Ok(false);
        } else if record.width() < least || record.cells().skip(layout.titles.len()).any(|cell| !cell.is_empty()) {
            let count = match record.width() {
                cells if cells < least => format!("{cells} of the {least} cells that"),
                cells => format!("{cells} cells, which is more than"),
            };
            let help = "mend the row, or make it a comment with `# `; an unknown value is an empty cell";
            return Err(Error::with_help(format!("line {line} has {count} the row of names has"), help));
        } else if least > 1 && record.cells().zip(&layout.titles).all(|(cell, title)| cell == title.name.as_bytes()) {
            let help = "if another capture begins there, put it in a file of its own; else delete the line";
            return Err(Error::with_help(format!("line {line} repeats the row of names"), help));
        }
        if matches!(record.cell(0), [b'#', b'0'..=b'9', ..]) && !std::mem::replace(&mut self.has_mentioned_hash, true) {
            outlet.warn(&format!(
                "line {line} starts with `#` and has all its cells, so it is an event; a comment starts with `# `"
            ));
        }
        self.note_values(outlet);
        Ok(true)
    }
}

pub fn read(mut text: Text, job: &Job, outlet: &mut Outlet) -> Result<()> {
    let (mut layout, Score { is_perfect, .. }) = heading::read(&mut text, |candidate| score(candidate, job))?;
    let signals = layout.signals().within(job.options.scope.as_deref())?;
    let named = bind::bind(&signals, job)?;
    named.require_all(&signals, job, outlet)?;
    if !is_perfect {
        return Err(Error::new("it has no row of names with a column that the spec reads, and values below it"));
    }
    let reads_text = |column: usize| {
        named.taps.iter().any(|tap| tap.slice.signal.net == column && job.inputs[tap.field.input].lexicon.is_some())
    };
    for line in dialect::read(&mut text, &mut layout, reads_text)? {
        outlet.warn(&format!("line {line} has no values, so it is taken for units or descriptions"));
    }
    let mut job = job.clone();
    read_own_times(&mut job, &layout);
    let delimiter = layout.delimiter.unwrap_or(b',');
    let mut rows = Rows::new(layout, &signals, &bind::bind(&signals, &job)?, &job, outlet)?;

    let mut quick = rows.quick_plan(&job).map(|(targets, template)| Quick::new(delimiter, targets, template));
    let mut splitter = Splitter::new(delimiter);
    let mut sieve = Sieve::default();
    let mut record = Record::default();
    let may_pass_over = rows.stand_alone();
    let mut unwanted = job.options.unwanted_lines.iter().filter(|_| may_pass_over).peekable();
    loop {
        let next_line = text.lines + 1;
        if let Some(lines) = unwanted.next_if(|lines| lines.start <= next_line) {
            rows.sampler.outlet.flush()?;
            match text.skip_lines(lines.end.saturating_sub(next_line))? {
                0 => {}
                count => rows.pass_over(count, next_line)?,
            }
            continue;
        }
        let outlet = &mut *rows.sampler.outlet;
        if let Some(quick) = &mut quick {
            outlet.make_room()?;
            let taken = quick.take(text.bytes.buffer(), &mut outlet.batch, &mut text.lines);
            text.bytes.consume(taken);
            if taken > 0 {
                sieve.note_values(outlet);
                continue;
            }
        }
        if outlet.is_live && !text.has_line_at_hand() {
            outlet.flush()?;
        }
        let has_row = splitter.read(&mut text.bytes, &mut record, &mut text.lines);
        let is_cut = text.is_cut.get() && !splitter.was_terminated;
        if is_cut || !has_row? {
            return rows.finish(is_cut.then_some(text.lines + u64::from(record.width() == 0)));
        }
        let is_short =
            record.width() < rows.layout.least_width() && !record.is_empty() && !record.cell(0).starts_with(b"#");
        if !splitter.was_terminated && (is_short || record.cells().any(|cell| cell.contains(&0))) {
            return rows.finish(Some(text.lines));
        } else if sieve.has_values(&record, text.lines, &rows.layout, outlet)? {
            rows.take(&record, text.lines)?;
        }
    }
}

pub fn signals(mut text: Text) -> Result<Signals> {
    let (mut layout, _) = heading::read(&mut text, |candidate| Score { is_perfect: are_names(candidate), found: 0 })?;
    dialect::read(&mut text, &mut layout, |_| false)?;
    let mut splitter = Splitter::new(layout.delimiter.unwrap_or(b','));
    let mut record = Record::default();
    let mut measure = Measure::default();
    while splitter.read(&mut text.bytes, &mut record, &mut text.lines)? {
        if !layout.is_comment(&record) {
            measure.take(&record, &layout);
        }
    }
    Ok(measure.signals(&layout))
}
