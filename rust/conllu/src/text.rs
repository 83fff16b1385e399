//! Sentences from plain text in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use treeling_segment::{Habits, Segmenter, Span};

use crate::layout::{is_hard_wrapped, is_space, wraps_anywhere, writable};
use crate::list::List;
use crate::markup::{Markup, json_text, lone_tag, numbered_text};
use crate::source::MAX_SENTENCE_BYTES;
use crate::words::{NewToken, joinable_id, unannotated};
use crate::{Cause, Error, Format, MAX_WORDS, Problem, Sentence, Source};

/// How much text may wait for the end of its line or sentence.
const PENDING_BYTES: usize = 1 << 17;
/// Running text this long without a full stop is not one sentence, and is dear to parse as one.
const MAX_RUNNING_WORDS: usize = 500;
/// How much of a text's beginning shows its habits. With a character that it cuts in two, it is
/// still within the first chunk of a file.
const HABIT_BYTES: usize = 60_000;
/// How much white space between two tokens is remembered.
const MAX_SPACE_BYTES: usize = 1000;

/// The state of reading sentences from running text.
#[derive(Default)]
pub(crate) struct TextReader {
    sentence_per_line: bool,
    joins_lines: bool,
    /// A raw corpus is never written under its IDs, so running numbers will do.
    is_bulk: bool,
    pub markup: Markup,
    pub segmenter: Arc<Segmenter>,
    /// Whether the beginning has been looked at, which waits until the segmenter is known.
    has_begun: bool,
    habits: Habits,
    may_be_list: bool,
    list: Option<List>,
    /// Text not yet in a sentence. Its only white space is single U+0020.
    pending: String,
    /// The spaces in `pending` that stand for something else, and what that is.
    odd_spaces: Vec<(usize, String)>,
    /// White space that has been read, and counts only if its line goes on.
    space: String,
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
    pub fn new(format: Format, markup: Markup) -> Self {
        Self {
            sentence_per_line: format == Format::Lines || markup == Markup::Numbered,
            may_be_list: format != Format::Text && markup == Markup::None,
            is_bulk: format == Format::Bulk,
            markup,
            starts_paragraph: true,
            ..Self::default()
        }
    }

    /// Learns from the beginning of the input how it is laid out and written.
    fn begin(&mut self, beginning: &str) {
        let end = (0..=HABIT_BYTES)
            .rev()
            .find(|&at| beginning.is_char_boundary(at));
        let sample = beginning[..end.unwrap_or(0)]
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        // Version 1 read the numbers as words, and its stopped runs must find the same text.
        if self.may_be_list && self.segmenter.version() > 1 {
            self.list = List::find(&sample);
        }
        let mut list = self.list;
        let texts = sample.lines().map(|line| match self.markup {
            Markup::JsonLines => json_text(line).unwrap_or_else(|_| line.to_owned()),
            Markup::Numbered => numbered_text(line).unwrap_or(line).to_owned(),
            _ => list
                .as_mut()
                .map_or(line, |list| list.text_of(line))
                .to_owned(),
        });
        let text = Vec::from_iter(texts).join("\n");
        self.habits = self.segmenter.habits(&writable(&text, 0, &mut None));
        self.joins_lines = !self.sentence_per_line
            && self.list.is_none()
            && self.markup == Markup::None
            && is_hard_wrapped(beginning, self.is_bulk, &self.segmenter, &self.habits);
        self.has_begun = true;
    }

    pub fn next(&mut self, source: &mut Source) -> Result<Option<Sentence>, Error> {
        if !self.has_begun {
            self.begin(source.peeked());
        }
        let limit = match self.markup {
            Markup::JsonLines => MAX_SENTENCE_BYTES,
            _ => PENDING_BYTES,
        };
        while self.ready.is_empty() {
            let Some((number, line, is_whole)) = source.next_line(limit)? else {
                self.end_paragraph();
                break;
            };
            match self.markup {
                Markup::JsonLines if !is_whole => {
                    while source
                        .next_line(limit)?
                        .is_some_and(|(_, _, is_whole)| !is_whole)
                    {}
                    return Err(Cause::LongRecord(limit >> 20).at(number, None).into());
                }
                Markup::JsonLines if !line.trim().is_empty() => {
                    let text = json_text(line).map_err(|cause| cause.at(number, None))?;
                    for line in text.replace("\r\n", "\n").split(['\n', '\r']) {
                        self.read_line(number, line, true);
                    }
                    self.end_paragraph();
                }
                Markup::Numbered if !self.inside_line => {
                    self.read_line(number, numbered_text(line).unwrap_or(line), is_whole);
                }
                Markup::None if !self.inside_line => {
                    let text = self.list.as_mut().map_or(line, |list| list.text_of(line));
                    self.read_line(number, text, is_whole);
                }
                Markup::Documents if lone_tag(line) == Some("doc") => self.end_paragraph(),
                _ => self.read_line(number, line, is_whole),
            }
        }
        Ok(self.ready.pop_front())
    }

    fn read_line(&mut self, number: usize, line: &str, is_whole: bool) {
        if is_whole && !self.inside_line && line.chars().all(is_space) {
            return self.end_paragraph();
        }
        self.append(number, line);
        self.inside_line = !is_whole;
        if is_whole
            && (!self.joins_lines || self.segmenter.ends_sentence(&self.pending, &self.habits))
        {
            self.flush();
        } else if self.pending.len() > PENDING_BYTES {
            self.flush_all_but_tail();
        }
    }

    fn append(&mut self, number: usize, line: &str) {
        let line = writable(line, number, &mut self.warning);
        let mut starts_line = !self.inside_line;
        self.line_starts.push((self.pending.len(), number));
        for c in line.chars() {
            if c == '\u{2029}' && !self.sentence_per_line {
                self.end_paragraph();
                self.line_starts.push((0, number));
            } else if is_space(c) {
                self.space
                    .extend(Some(c).filter(|_| self.space.len() < MAX_SPACE_BYTES));
            } else {
                let before = self.pending.chars().next_back();
                if std::mem::take(&mut starts_line) {
                    let is_one_word = before.is_some_and(wraps_anywhere) && wraps_anywhere(c);
                    self.space = if is_one_word { "" } else { " " }.to_owned();
                }
                if before.is_some() && !self.space.is_empty() {
                    if self.space != " " {
                        self.odd_spaces
                            .push((self.pending.len(), self.space.clone()));
                    }
                    self.pending.push(' ');
                }
                self.space.clear();
                self.pending.push(c);
            }
        }
    }

    fn end_paragraph(&mut self) {
        self.flush();
        self.starts_paragraph = true;
    }

    fn flush(&mut self) {
        let (tokens, ends) = self.segment();
        self.emit(&tokens, &ends);
        self.line_starts.clear();
    }

    /// Emits all pending sentences but the last. The last sentence may go on, so it waits, unless
    /// it is itself too long to.
    fn flush_all_but_tail(&mut self) {
        let (tokens, mut ends) = self.segment();
        ends.pop();
        let tail = ends.last().map_or(0, |&end| tokens[end].start);
        if self.pending.len() - tail > PENDING_BYTES / 2 {
            let is_short = |token: &&Span| self.pending.len() - token.start < PENDING_BYTES / 2;
            ends.push(tokens.len() - usize::from(tokens.last().filter(is_short).is_some()));
        }
        self.emit(&tokens, &ends);
    }

    /// Returns the tokens of `pending`, and how many lie before the end of each sentence.
    fn segment(&self) -> (Vec<Span>, Vec<usize>) {
        let tokens = self.segmenter.tokens(&self.pending, &self.habits);
        let ends = match self.sentence_per_line {
            true => vec![tokens.len()],
            false => self
                .segmenter
                .sentence_ends(&self.pending, &tokens, &self.habits),
        };
        (tokens, ends)
    }

    /// Turns the tokens before the last of `ends` into sentences.
    fn emit(&mut self, tokens: &[Span], ends: &[usize]) {
        let limit = match self.sentence_per_line {
            true => MAX_WORDS,
            false => MAX_RUNNING_WORDS,
        };
        let mut start = 0;
        for &end in ends {
            let gaps = Vec::from_iter((start..end).map(|index| self.gap_after(tokens, index)));
            let form = |index: usize| &self.pending[tokens[index].clone()];
            let sentence = Vec::from_iter((start..end).zip(&gaps).map(|(index, gap)| {
                let next = (index + 1 < end).then(|| form(index + 1));
                NewToken {
                    form: form(index),
                    gap,
                    words: self.segmenter.words(form(index), next),
                    line: self.line_at(tokens[index].start),
                }
            }));
            for part in sentence.chunks(limit) {
                self.sentences += 1;
                let starts_paragraph = std::mem::take(&mut self.starts_paragraph);
                let sent_id = if self.is_bulk {
                    self.sentences.to_string()
                } else {
                    joinable_id(self.sentences, part)
                };
                self.ready
                    .push_back(unannotated(part, &sent_id, starts_paragraph));
            }
            start = end;
        }
        let done = tokens
            .get(start)
            .map_or(self.pending.len(), |next| next.start);
        let line = self.line_at(done);
        self.pending.drain(..done);
        drop_before(&mut self.odd_spaces, done);
        drop_before(&mut self.line_starts, done);
        self.line_starts.insert(0, (0, line));
    }

    /// Returns the white space after a token, as it was in the input. After the last token comes
    /// the end of a line, which is a space.
    fn gap_after(&self, tokens: &[Span], index: usize) -> String {
        let Some(next) = tokens.get(index + 1) else {
            return " ".to_owned();
        };
        let mut gap = String::new();
        for (at, c) in self.pending[tokens[index].end..next.start].char_indices() {
            let at = tokens[index].end + at;
            match self.odd_spaces.binary_search_by_key(&at, |odd| odd.0) {
                Ok(found) => gap += &self.odd_spaces[found].1,
                Err(_) => gap.push(c),
            }
        }
        gap
    }

    fn line_at(&self, offset: usize) -> usize {
        let after = self.line_starts.partition_point(|&(at, _)| at <= offset);
        self.line_starts
            .get(after.saturating_sub(1))
            .map_or(1, |&(_, line)| line)
    }
}

/// Keeps offsets right when the text before `start` goes.
fn drop_before<T>(marks: &mut Vec<(usize, T)>, start: usize) {
    marks.retain(|(at, _)| *at >= start);
    marks.iter_mut().for_each(|(at, _)| *at -= start);
}
