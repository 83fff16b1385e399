//! Everything that can be wrong with an input, each with its remedy.

use std::{fmt, io};

/// A failure to read an input.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Input(#[from] Problem),
}

/// A cause and its place. The caller, who knows the file's name, puts that in front.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Problem {
    pub line: usize,
    pub sent_id: Option<String>,
    pub cause: Box<Cause>,
}

impl Problem {
    pub(crate) fn place(&self) -> String {
        match &self.sent_id {
            Some(sent_id) => format!("line {} (sentence {sent_id:.60})", self.line),
            None => format!("line {}", self.line),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.cause)
    }
}

/// What is wrong with a piece of input. Each message includes the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error(
        "the bytes are not valid {0}; the file may be in a legacy code page, compressed or cut \
         short. Save it as UTF-8 text."
    )]
    Encoding(&'static str),
    #[error(
        "the file is full of NUL bytes, so it is binary, or UTF-16 without a byte-order mark. \
         Save it as UTF-8 text."
    )]
    Binary,
    #[error("a line or sentence is longer than {0} MiB. Check that the file is CoNLL-U.")]
    TooLarge(usize),
    #[error("the columns are separated by {0}, not tabs. Save the file with tabs between them.")]
    Separator(&'static str),
    #[error(
        "expected 10 columns separated by tabs, found {0}. Name other columns in a first line \
         '# global.columns = ...' (CoNLL-U Plus), write _ for a blank cell, and start a comment \
         with #."
    )]
    Columns(usize),
    #[error(
        "this CoNLL-U Plus file names {declared} columns in '# global.columns', but the line has \
         {found}. Separate them by tabs, and write _ for a blank cell."
    )]
    DeclaredColumns { declared: usize, found: usize },
    #[error("'# global.columns' names the column {0:.40} twice. Rename or remove one.")]
    RepeatedColumn(String),
    #[error("'# global.columns' names no column FORM. Give that name to the column of words.")]
    NoFormColumn,
    #[error(
        "the line looks like a header row, which CoNLL-U does not have. Delete it, or make it a \
         comment such as '# global.columns = ID FORM UPOS'."
    )]
    HeaderRow,
    #[error(
        "the file is {0}, which is not read here. `treeling import` converts the texts of FLEx, \
         ELAN and Toolbox. Export others as plain text or CoNLL-U. If it is prose that only looks \
         so, use --format text."
    )]
    Unsupported(&'static str),
    #[error("this line of JSON Lines is not valid JSON at byte {0}. Correct it or delete it.")]
    Json(usize),
    #[error("this line of JSON Lines has no string in a field 'text'. Add one or delete the line.")]
    NoTextField,
    #[error("this line of JSON is longer than {0} MiB. Split its text over several lines.")]
    LongRecord(usize),
    #[error("FORM is empty. Fill in the word.")]
    EmptyForm,
    #[error(
        "ID '{0:.40}' looks like a range such as 1-2 that a spreadsheet turned into a date. \
         Restore it, and import the ID column as text."
    )]
    Date(String),
    #[error("'{0:.40}' is not an ID. Use a word number (3), a range (3-4) or an empty node (3.1).")]
    Id(String),
    #[error(
        "found ID {found} where {expected} should come. Number each sentence's words from 1, and \
         put blank lines between sentences only."
    )]
    Order { found: String, expected: String },
    #[error(
        "the range {0} covers only one word. Delete the line, or let the lenient mode \
         (--lenient) drop it."
    )]
    OneWordRange(String),
    #[error(
        "the range {0} does not fit. Put it just before its first word, and let it cover only \
         words of this sentence that no other range covers."
    )]
    Range(String),
    #[error("a comment stands among or after the words. Move it above the sentence's first word.")]
    MisplacedComment,
    #[error("the sentence has no words; the file may be cut short. Add them or delete the lines.")]
    NoWords,
    #[error("the sentence has {0} words and the limit is {limit}. Split it.", limit = crate::MAX_WORDS)]
    TooManyWords(usize),
    #[error("HEAD '{head:.40}' is not a word of this sentence. Use 0 to {words}, or _ if unknown.")]
    Head { head: String, words: usize },
    #[error("words {0} and {1} are both roots. Attach one of them to another word.")]
    SeveralRoots(usize, usize),
    #[error("the heads form a cycle: {0:.200}. Change a HEAD so that all lead to the root.")]
    Cycle(String),
    #[error("no word can be the root: each has a HEAD or another DEPREL. Mark one as 'root'.")]
    NoRoot,
    #[error("HEAD is {head} but DEPREL is '{deprel:.40}'. Use 'root' with HEAD 0, and only there.")]
    RootLabel { head: usize, deprel: String },
    #[error("UPOS '{0:.40}' is not a universal tag. Use _ or one of {tags}.", tags = crate::check::UPOS.join(" "))]
    Upos(String),
    #[error(
        "DEPREL '{0:.40}' is not a universal relation with at most one lower-case subtype. Write \
         it like 'nmod' or 'nmod:poss', or use _."
    )]
    Deprel(String),
    #[error(
        "FEATS '{0:.200}' is malformed. Write it like 'Case=Acc,Nom|Number=Sing', with capital \
         initials and no name or value twice."
    )]
    Feats(String),
    #[error("{column} {value:?} has white space where CoNLL-U forbids it. Remove it.")]
    Space { column: &'static str, value: String },
    #[error(
        "{column} of word {word} is {value:?}. Give text that is not blank and has no tab or line break."
    )]
    Cell {
        column: &'static str,
        word: usize,
        value: String,
    },
    #[error("got {found} values of MISC for {tokens} tokens. Give one for each token.")]
    TokenCount { found: usize, tokens: usize },
    #[error("got {found} values of {column} for {words} words. Give one for each word.")]
    Length {
        column: &'static str,
        found: usize,
        words: usize,
    },
    #[error("{0:?} is no comment. Start it with #, and end it with a line feed.")]
    Comment(String),
    #[error("the list of words is empty. Give at least one word.")]
    EmptyList,
    #[error("the sent_id {0:?} is empty or has white space. Choose another.")]
    SentId(String),
    #[error(
        "the text is not in Unicode's composed form (NFC). Models read it as NFC and the output \
         keeps it as it is, but UD's validator will object. Save the file as NFC."
    )]
    NotNfc,
    #[error("the text is not in Unicode's composed form (NFC). The output is, as UD requires.")]
    Composed,
    #[error(
        "the text has U+FFFD, the trace of a character lost in an earlier conversion. UD forbids \
         it, so the output has □ in its place."
    )]
    LostCharacter,
}

impl Cause {
    /// Returns the problem that this cause makes at a place.
    pub fn at(self, line: usize, sent_id: Option<&str>) -> Problem {
        Problem {
            line,
            sent_id: sent_id.map(str::to_owned),
            cause: Box::new(self),
        }
    }
}
