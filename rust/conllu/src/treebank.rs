//! Sentences from the lines of CoNLL-U, CoNLL-U Plus or CoNLL-X.

use std::collections::HashMap;
use std::sync::Arc;

use crate::parse::Block;
use crate::plus::{Extras, Header};
use crate::repair::{is_blank, is_comment};
use crate::sentence::comment_value;
use crate::source::MAX_SENTENCE_BYTES;
use crate::{Cause, Error, Sentence, Source};

/// The state of reading sentences from a treebank.
#[derive(Default)]
pub(crate) struct ConlluReader {
    lenient: bool,
    block: Block,
    /// The block's rows so far.
    rows: usize,
    /// Comments after the block's rows: the next sentence's, if the blank line is missing.
    comments: Block,
    /// The columns, if the file names them.
    header: Option<Arc<Header>>,
    /// By their line, the cells of the block's rows in columns that are not standard.
    extra_cells: HashMap<usize, Vec<String>>,
    /// The size of `extra_cells`.
    extra_bytes: usize,
    /// The block's first row that does not fit the header.
    misfit: Option<(usize, Cause)>,
}

impl ConlluReader {
    pub fn new(lenient: bool) -> Self {
        Self {
            lenient,
            ..Self::default()
        }
    }

    pub fn next(&mut self, source: &mut Source) -> Result<Option<Sentence>, Error> {
        let mut after_blank = false;
        loop {
            let next = source.next_line(MAX_SENTENCE_BYTES);
            let Some((number, line, _)) = next.inspect_err(|_| self.abandon())? else {
                self.absorb_comments();
                return (!self.block.ends.is_empty())
                    .then(|| self.finish())
                    .transpose();
            };
            let held = self.block.text.len() + self.comments.text.len() + self.extra_bytes;
            if held + line.len() > MAX_SENTENCE_BYTES {
                let cause = Cause::TooLarge(MAX_SENTENCE_BYTES >> 20);
                return Err(self.give_up(source, cause, number));
            }
            let line = line.trim_start_matches('\u{FEFF}'); // files joined by `cat`
            if is_comment(line) && !self.header.as_ref().is_some_and(|own| own.is_row(line)) {
                match Header::of_line(line) {
                    // Some treebanks of UD name the standard columns. That is a plain comment.
                    Some(Ok(header)) if header.is_standard() && self.header.is_none() => {}
                    Some(Ok(header)) => {
                        let finished = (self.rows > 0).then(|| self.finish());
                        self.header = (!header.is_standard()).then(|| Arc::new(header));
                        match finished {
                            Some(sentence) => return sentence.map(Some),
                            None => continue,
                        }
                    }
                    Some(Err(cause)) => return Err(self.give_up(source, cause, number)),
                    None => {}
                }
                if self.rows > 0 || after_blank && self.is_named() {
                    self.comments.push(number, line);
                    if self.rows == 0 {
                        return self.finish().map(Some); // refused, as it has no words
                    }
                } else {
                    self.block.push(number, line);
                }
                after_blank = false;
            } else if is_blank(line) {
                if self.rows > 0 {
                    self.block.is_padded = line.contains('\t');
                    self.absorb_comments();
                    return self.finish().map(Some);
                }
                after_blank = true;
            } else {
                if let Some(sentence) = self.add_row(number, line) {
                    return sentence.map(Some);
                }
            }
        }
    }

    /// Adds a row, and returns the sentence before it if the row starts another.
    fn add_row(&mut self, number: usize, line: &str) -> Option<Result<Sentence, Error>> {
        let split = self
            .header
            .as_ref()
            .map(|header| header.split(line, self.rows + 1));
        let row = match &split {
            Some(Ok((standard, _))) => standard,
            _ => line,
        };
        let finished = self.starts_next_sentence(row).then(|| self.finish());
        self.absorb_comments();
        self.block.push(number, row);
        self.rows += 1;
        match split {
            Some(Ok((_, extra))) => {
                self.extra_bytes += line.len();
                self.extra_cells.insert(number, extra);
            }
            Some(Err(cause)) => drop(self.misfit.get_or_insert((number, cause))),
            None => {}
        }
        finished
    }

    /// Returns whether only the blank line before `row` is missing. Where sentences have names, a
    /// bare return to 1 is more likely a wrong ID.
    fn starts_next_sentence(&self, row: &str) -> bool {
        let row = row.trim_start_matches('"');
        let is_first = matches!(
            row.as_bytes(),
            [b'1', b'\t' | b'-' | b'"', ..] | [b'0', b'.', b'1', b'\t', ..]
        );
        let has_second_word = || self.block.text.contains("\n2\t") && !self.is_named();
        is_first && self.rows > 0 && (!self.comments.ends.is_empty() || has_second_word())
    }

    fn is_named(&self) -> bool {
        ["sent_id", "text"]
            .iter()
            .any(|key| comment_value(&self.block.text, key).is_some())
    }

    /// Adds the held comments to the block. Held comments that start no sentence stay in this one,
    /// where parsing refuses them.
    fn absorb_comments(&mut self) {
        for (number, line) in self.comments.lines() {
            self.block.push(number, line);
        }
        self.comments.clear();
    }

    fn finish(&mut self) -> Result<Sentence, Error> {
        let sentence = match self.misfit.take() {
            Some((line, cause)) => Err(self.block.problem(line, cause)),
            None => self.block.parse(self.lenient),
        };
        let sentence = sentence.map(|sentence| self.with_extras(sentence));
        self.clear_block();
        self.absorb_comments();
        Ok(sentence?)
    }

    fn with_extras(&mut self, mut sentence: Sentence) -> Sentence {
        let Some(header) = self.header.clone() else {
            return sentence.without_conll_x();
        };
        let lines = sentence.rows().map(|row| row.line());
        let rows = lines
            .map(|line| self.extra_cells.remove(&line).expect("each row was split"))
            .collect();
        sentence.extras = Some(Arc::new(Extras { header, rows }));
        sentence
    }

    fn clear_block(&mut self) {
        self.block.clear();
        self.extra_cells.clear();
        (self.rows, self.extra_bytes, self.misfit) = (0, 0, None);
    }

    fn abandon(&mut self) {
        self.clear_block();
        self.comments.clear();
    }

    /// Ends the input, since nothing after this problem can be understood.
    fn give_up(&mut self, source: &mut Source, cause: Cause, line: usize) -> Error {
        self.abandon();
        source.close();
        cause.at(line, None).into()
    }
}
