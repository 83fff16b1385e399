//! A whole file as one run of words, each placed in the text that is left without its spaces.

use std::borrow::Cow;
use std::ops::Range;

use icu_properties::{CodePointMapData, props::GeneralCategory};
use treeling_conllu::{Column, Row, RowKind, Sentence, tree_problems};

use crate::{ScoreError, Side};

/// The head of a word.
#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    Blank,
    Root,
    /// An index into the corpus's words.
    Word(u32),
}

/// Whether a relation is that of a content word, a function word or neither.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Content,
    Function,
    Other,
}

/// A syntactic word, with its place in the text and in its tree.
pub struct Word<'a> {
    pub row: Row<'a>,
    /// The span of its token.
    pub span: Range<usize>,
    pub head: Head,
    /// The function words under it form a list: its first, and each one's next.
    first_function_word: Option<u32>,
    next_function_word: Option<u32>,
    pub role: Role,
    pub in_multiword: bool,
    /// Whether all words of its sentence have a head and a relation.
    pub in_whole_tree: bool,
}

impl<'a> Word<'a> {
    pub fn form(&self) -> &'a str {
        self.row.get(Column::Form)
    }

    /// Returns DEPREL without its subtype.
    pub fn base_relation(&self) -> &'a str {
        base_relation(self.row)
    }

    /// Returns the form by which words inside multiword tokens are matched.
    pub fn folded_form(&self) -> String {
        let form = self.form();
        if self.in_multiword {
            form.into()
        } else {
            without_spaces(form)
        }
        .to_lowercase()
    }
}

/// All the words of a gold or a system file.
#[derive(Default)]
pub struct Corpus<'a> {
    pub text: String,
    pub tokens: Vec<Range<usize>>,
    pub sentences: Vec<Range<usize>>,
    pub words: Vec<Word<'a>>,
    /// The stretches of the text that are not scored, in order. No two of them touch.
    left_out: Vec<Range<usize>>,
}

impl<'a> Corpus<'a> {
    pub fn new(sentences: &[&'a Sentence], side: Side) -> Result<Self, ScoreError> {
        let mut corpus = Self::default();
        let n_words = sentences.iter().map(|sentence| sentence.n_words()).sum();
        corpus.words.reserve(n_words);
        corpus.tokens.reserve(n_words);
        for sentence in sentences {
            if let Some(problem) = tree_problems(sentence).into_iter().next() {
                return Err(ScoreError::Tree(side, problem));
            }
            corpus
                .push(sentence)
                .map_err(|line| ScoreError::BlankToken(side, line))?;
        }
        Ok(corpus)
    }

    /// Appends a sentence. Fails with the line of a token that has no character to align by.
    fn push(&mut self, sentence: &'a Sentence) -> Result<(), usize> {
        let (text_start, first) = (self.text.len(), self.words.len());
        let mut heads = sentence.heads();
        let (mut span, mut words_left_in_token) = (0..0, 0);
        for row in sentence
            .rows()
            .filter(|row| row.kind() != RowKind::EmptyNode)
        {
            let in_multiword = words_left_in_token > 0;
            if in_multiword {
                words_left_in_token -= 1;
            } else {
                span.start = self.text.len();
                self.text.push_str(&without_spaces(row.get(Column::Form)));
                span.end = self.text.len();
                if span.is_empty() {
                    return Err(row.line());
                }
                self.tokens.push(span.clone());
            }
            if let RowKind::Range { words } = row.kind() {
                words_left_in_token = words;
                continue;
            }
            self.words.push(Word {
                row,
                span: span.clone(),
                head: match heads.next().flatten() {
                    None => Head::Blank,
                    Some(0) => Head::Root,
                    Some(head) => Head::Word((first + head - 1) as u32),
                },
                first_function_word: None,
                next_function_word: None,
                role: role(base_relation(row)),
                in_multiword,
                in_whole_tree: false,
            });
        }
        self.sentences.push(text_start..self.text.len());
        self.link_words(first);
        Ok(())
    }

    fn link_words(&mut self, first: usize) {
        let is_attached =
            |word: &Word| word.head != Head::Blank && word.row.get(Column::Deprel) != "_";
        let is_whole = self.words[first..].iter().all(is_attached);
        for index in (first..self.words.len()).rev() {
            self.words[index].in_whole_tree = is_whole;
            if let (Role::Function, Head::Word(head)) =
                (self.words[index].role, self.words[index].head)
            {
                self.words[index].next_function_word = self.words[head as usize]
                    .first_function_word
                    .replace(index as u32);
            }
        }
    }

    /// Returns the indices of the function words that depend on `word`, from left to right.
    pub fn function_words(&self, word: &Word) -> impl Iterator<Item = usize> {
        let next = |&index: &u32| self.words[index as usize].next_function_word;
        std::iter::successors(word.first_function_word, next).map(|index| index as usize)
    }

    /// Takes the text of these sentences, whose indices ascend, out of the scores.
    pub fn leave_out(&mut self, sentences: &[usize]) {
        for run in sentences.chunk_by(|a, b| a + 1 == *b) {
            let [first, last] = [run[0], run[run.len() - 1]].map(|index| &self.sentences[index]);
            self.left_out.push(first.start..last.end);
        }
    }

    /// Returns whether any of the span is scored text.
    pub fn is_scored(&self, span: &Range<usize>) -> bool {
        let next = self.left_out.partition_point(|gap| gap.end < span.end);
        let gap = self.left_out.get(next);
        gap.is_none_or(|gap| span.start < gap.start)
    }

    pub fn scored_words(&self) -> impl Iterator<Item = &Word<'a>> {
        self.words.iter().filter(|word| self.is_scored(&word.span))
    }

    pub fn line_without_head(&self) -> Option<usize> {
        let word = self.scored_words().find(|word| word.head == Head::Blank)?;
        Some(word.row.line())
    }

    /// Returns the line of the word at `offset` of the text, and a few words from there.
    pub fn excerpt(&self, offset: usize) -> Option<(usize, String)> {
        let word = self.words.iter().find(|word| word.span.end > offset)?;
        let tokens = self
            .tokens
            .iter()
            .filter(|token| token.end > offset)
            .take(4);
        let forms: Vec<_> = tokens.map(|token| &self.text[token.clone()]).collect();
        Some((word.row.line(), forms.join(" ")))
    }
}

fn base_relation(row: Row<'_>) -> &str {
    let deprel = row.get(Column::Deprel);
    &deprel[..deprel
        .bytes()
        .position(|byte| byte == b':')
        .unwrap_or(deprel.len())]
}

fn role(relation: &str) -> Role {
    match relation {
        "aux" | "case" | "cc" | "clf" | "cop" | "det" | "mark" => Role::Function,
        "acl" | "advcl" | "advmod" | "amod" | "appos" | "ccomp" | "compound" | "conj" | "csubj"
        | "dep" | "discourse" | "dislocated" | "expl" | "fixed" | "flat" | "goeswith" | "iobj"
        | "list" | "nmod" | "nsubj" | "nummod" | "obj" | "obl" | "orphan" | "parataxis"
        | "reparandum" | "root" | "vocative" | "xcomp" => Role::Content,
        _ => Role::Other,
    }
}

fn without_spaces(form: &str) -> Cow<'_, str> {
    let categories = CodePointMapData::<GeneralCategory>::new();
    let is_space =
        |c: char| c.is_whitespace() && categories.get(c) == GeneralCategory::SpaceSeparator;
    if form.contains(is_space) {
        form.replace(is_space, "").into()
    } else {
        form.into()
    }
}
