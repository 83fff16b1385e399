//! Sentences from plain text in bounded memory.

use std::collections::VecDeque;

use crate::breaks::{ends_sentence, is_hard_wrapped, is_space, sentence_ends, wraps_anywhere};
use crate::sentence::NFC;
use crate::words::{Word, is_invisible, split_words, unannotated};
use crate::{Cause, Error, Format, MAX_WORDS, Problem, Sentence, Source};

/// How much text may wait for the end of its line or sentence.
const PENDING_BYTES: usize = 1 << 17;
/// Running text this long without a full stop is not one sentence, and is dear to parse as one.
const MAX_RUNNING_WORDS: usize = 500;

#[derive(Default)]
pub(crate) struct TextReader {
    sentence_per_line: bool,
    joins_lines: bool,
    /// Text not yet in a sentence. Its only white space is U+0020.
    pending: String,
    /// Where each line starts in `pending`, and its number.
    line_starts: Vec<(usize, usize)>,
    inside_line: bool,
    starts_paragraph: bool,
    ready: VecDeque<Sentence>,
    sentences: usize,
    /// The first change made to a visible character.
    pub warning: Option<Problem>,
}

impl TextReader {
    pub fn new(format: Format, beginning: &str) -> Self {
        let sentence_per_line = format == Format::Lines;
        Self {
            sentence_per_line,
            joins_lines: !sentence_per_line && is_hard_wrapped(beginning, format == Format::Bulk),
            starts_paragraph: true,
            ..Self::default()
        }
    }

    pub fn next(&mut self, source: &mut Source) -> Result<Option<Sentence>, Error> {
        while self.ready.is_empty() {
            let Some((number, line, is_whole)) = source.next_line(PENDING_BYTES)? else {
                self.end_paragraph();
                break;
            };
            if is_whole && !self.inside_line && line.chars().all(is_space) {
                self.end_paragraph();
                continue;
            }
            self.append(number, line);
            self.inside_line = !is_whole;
            if is_whole && (!self.joins_lines || ends_sentence(&self.pending)) {
                self.flush();
            } else if self.pending.len() > PENDING_BYTES {
                self.flush_all_but_tail();
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Add a line, less the characters that CoNLL-U cannot hold.
    fn append(&mut self, number: usize, line: &str) {
        let ends = [self.pending.chars().next_back(), line.chars().next()];
        if !self.inside_line && !ends.iter().all(|end| end.is_some_and(wraps_anywhere)) {
            self.pending.push(' ');
        }
        self.line_starts.push((self.pending.len(), number));
        for c in line.chars() {
            match c {
                '\u{2029}' if !self.sentence_per_line => {
                    self.end_paragraph();
                    self.line_starts.push((0, number));
                }
                '\u{FEFF}' => {}
                '\u{FFFD}' => {
                    // UD's validator refuses U+FFFD, and dropping it could lose a word.
                    self.warning
                        .get_or_insert_with(|| Cause::LostCharacter.at(number, None));
                    self.pending.push('□');
                }
                c => self.pending.push(if is_space(c) { ' ' } else { c }),
            }
        }
    }

    fn end_paragraph(&mut self) {
        self.flush();
        self.starts_paragraph = true;
    }

    fn flush(&mut self) {
        self.pending.push(' ');
        let ends = self.sentence_ends();
        self.emit(&ends);
        self.line_starts.clear();
    }

    /// The last sentence may go on, so it waits, unless it is itself too long to.
    fn flush_all_but_tail(&mut self) {
        let mut ends = self.sentence_ends();
        ends.pop();
        let tail = ends.last().map_or(0, |&end| end);
        if self.pending.len() - tail > PENDING_BYTES / 2 {
            // Some text stays, so that a paragraph's last word is always followed by a space.
            let words = self.pending.trim_end();
            let last_character = words.char_indices().next_back().map_or(0, |(at, _)| at);
            let last_word = words.rfind(' ').map(|space| space + 1);
            let cut = last_word.filter(|at| words.len() - at < PENDING_BYTES / 2);
            ends.push(cut.unwrap_or(last_character).max(tail));
        }
        self.emit(&ends);
        let text_end = self.pending.trim_end().len();
        self.pending.truncate(text_end + 1);
    }

    fn sentence_ends(&self) -> Vec<usize> {
        if self.sentence_per_line {
            return vec![self.pending.len()];
        }
        sentence_ends(&self.pending)
    }

    /// Turn `pending` up to the last of `ends` into sentences.
    fn emit(&mut self, ends: &[usize]) {
        let limit = if self.sentence_per_line {
            MAX_WORDS
        } else {
            MAX_RUNNING_WORDS
        };
        let mut start = 0;
        for &end in ends {
            let mut runs = Vec::new();
            for run in self.pending[start..end]
                .split(' ')
                .filter(|run| !run.is_empty())
            {
                let at = run.as_ptr().addr() - self.pending.as_ptr().addr();
                let rest = self.pending[at + run.len()..].trim_start_matches(is_invisible);
                let space_after = rest.starts_with(' ');
                let (composed, line) = (NFC.normalize(run), self.line_at(at));
                if composed != run {
                    self.warning
                        .get_or_insert_with(|| Cause::Composed.at(line, None));
                }
                runs.push((composed, space_after, line));
            }
            let mut words = Vec::new();
            for (run, space_after, line) in &runs {
                let forms = split_words(run);
                words.extend(forms.iter().enumerate().map(|(index, form)| Word {
                    form,
                    space_after: *space_after && index + 1 == forms.len(),
                    line: *line,
                }));
            }
            for words in words.chunks(limit) {
                self.sentences += 1;
                let starts_paragraph = std::mem::take(&mut self.starts_paragraph);
                let sent_id = self.sentences.to_string();
                self.ready
                    .push_back(unannotated(words, &sent_id, starts_paragraph));
            }
            start = end;
        }
        let line = self.line_at(start);
        self.pending.drain(..start);
        self.line_starts.retain(|&(at, _)| at > start);
        self.line_starts.iter_mut().for_each(|(at, _)| *at -= start);
        self.line_starts.insert(0, (0, line));
    }

    fn line_at(&self, offset: usize) -> usize {
        let after = self.line_starts.partition_point(|&(at, _)| at <= offset);
        self.line_starts
            .get(after.saturating_sub(1))
            .map_or(1, |&(_, line)| line)
    }
}
