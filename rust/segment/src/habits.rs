//! What a text shows of its own writing. Abbreviations and the words that start sentences are found
//! much as by Punkt (Kiss and Strunk, 2006).

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexicon::Lexicon;
use crate::rules::{
    Context, WORD_LIKE, doubtful_stops, has_dividers, is_clause_mark, is_closer, last_stop,
};
use crate::text::{Case, case_of, core, is_in_word, is_letter, key};

const MAX_ABBREVIATION_CHARS: usize = 7;
/// A word is an abbreviation if a sentence's last word would look like it this seldom.
const SIGNIFICANCE: f64 = 0.05;

/// Counts from the beginning of a text. They stay as they are for all the rest of it, so a sentence
/// is cut the same wherever in the text it stands.
#[derive(Clone, Debug, Default)]
pub struct Habits {
    words: FxHashMap<String, Uses>,
    abbreviations: FxHashSet<String>,
    pub(crate) n_dots: u32,
    /// Whether many sentences start in lower case.
    pub(crate) starts_lower: bool,
    /// Whether a dot after a number often makes it an ordinal, as in German.
    pub(crate) has_ordinals: bool,
    /// Whether sentences end in another mark, such as the danda, which leaves dots to abbreviations.
    pub(crate) has_other_stop: bool,
    /// The same on less evidence, such as one sentence gives.
    pub(crate) may_have_other_stop: bool,
    /// The marks with other uses, such as `-` in Urdu, that this text has for its full stop.
    pub(crate) doubtful_stops: Vec<&'static str>,
    /// Whether punctuation is written against words, not between spaces.
    pub(crate) attaches_marks: bool,
    /// Whether most lines, or else the paragraphs of wrapped lines, end in a stop.
    pub(crate) has_stops: bool,
}

/// How often a word occurs in each way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    pub lower: u32,
    /// With a capital, after a stop.
    pub opening: u32,
    /// With a capital, after a word or a comma.
    pub named: u32,
    pub undotted: u32,
    pub dotted: u32,
    /// Of the dotted: before a comma or lower case.
    going_on: u32,
    /// Of the dotted: at the end of a line, or before a common word with a capital.
    closing: u32,
}

/// A word with a dot, and the run of text after it on its line.
struct Dot<'a> {
    word: &'a str,
    has_comma: bool,
    next: Option<&'a str>,
}

impl Habits {
    pub(crate) fn of(text: &str, lexicon: &Lexicon) -> Self {
        let with_stops = Self {
            doubtful_stops: doubtful_stops(text),
            ..Self::default()
        };
        let context = Context {
            lexicon,
            habits: &with_stops,
        };
        let mut habits = with_stops.clone();
        let (mut dots, mut spaced_dots) = (Vec::new(), Vec::new());
        let (mut n_runs, mut attached, mut lone, mut other_stops) = (0, 0, 0, 0);
        // Without dots and capitals, as in most Ethiopic text, nothing would be looked up.
        let counts_words = text.contains(|c: char| c == '.' || c.is_uppercase());
        for line in text.lines() {
            let mut runs = line.split_whitespace().peekable();
            let mut before: Option<&str> = None;
            while let Some(run) = runs.next() {
                let word = core(run);
                let tail = &run[run.trim_end_matches(|c| !is_in_word(c)).len()..];
                n_runs += 1;
                lone += usize::from(word.is_empty());
                let stop = (!tail.is_empty() || run.ends_with(WORD_LIKE))
                    .then(|| last_stop(run, context))
                    .flatten();
                let has_mark =
                    tail.contains(is_clause_mark) || stop.is_some() && !lexicon.has_stop(tail);
                // An editor's "(?)" or "[!]" is no sign of prose.
                let is_attached = has_mark && !word.is_empty() && !tail.starts_with(['(', '[']);
                attached += usize::from(is_attached) + n_dividers(word);
                other_stops += usize::from(stop.is_some_and(|c| !".?!…؟".contains(c)));
                if counts_words && !word.is_empty() {
                    let is_dotted = tail.starts_with('.') && !tail.starts_with("..");
                    habits.count(word, before, is_dotted, context);
                    if is_dotted {
                        let (has_comma, next) =
                            (tail.contains([',', ';', ':']), runs.peek().copied());
                        dots.push(Dot {
                            word,
                            has_comma,
                            next,
                        });
                    }
                }
                if run == "."
                    && let Some(word) = before.map(core)
                {
                    let (has_comma, next) = (false, runs.peek().copied());
                    spaced_dots.push(Dot {
                        word,
                        has_comma,
                        next,
                    });
                }
                if !word.is_empty() || stop.is_some() {
                    before = Some(run);
                }
            }
        }
        habits.attaches_marks = attached > lone && 100 * attached > n_runs;
        habits.has_other_stop = other_stops >= 3 && other_stops > dots.len();
        habits.may_have_other_stop = habits.has_other_stop
            || other_stops > 0
                && 3 * other_stops >= dots.len()
                && dots.iter().all(|dot| dot.next.is_some());
        habits.has_stops = has_stops(text, context);
        habits.n_dots = dots.len() as u32;
        habits.find_starts(
            dots.iter().chain(&spaced_dots),
            text.contains(char::is_uppercase),
        );
        habits.find_abbreviations(&dots);
        habits
    }

    fn count(&mut self, word: &str, before: Option<&str>, is_dotted: bool, context: Context) {
        let uses = self.words.entry(key(word)).or_default();
        uses.dotted += u32::from(is_dotted);
        uses.undotted += u32::from(!is_dotted);
        match case_of(word) {
            Case::Lower => uses.lower += 1,
            Case::Upper if before.is_none_or(|run| last_stop(run, context).is_some()) => {
                uses.opening += 1
            }
            Case::Upper => uses.named += u32::from(before.is_some_and(|run| !run.ends_with(':'))),
            _ => {}
        }
    }

    /// Finds how sentences start, by what follows the dots after long words and after numbers.
    fn find_starts<'a>(
        &mut self,
        dots: impl Iterator<Item = &'a Dot<'a>> + Clone,
        has_capitals: bool,
    ) {
        let cases = |is_chosen: fn(&str) -> bool| {
            let chosen = dots
                .clone()
                .filter(|dot| is_chosen(dot.word) && !dot.has_comma);
            let cases = Vec::from_iter(chosen.filter_map(|dot| dot.next).map(case_of));
            [Case::Lower, Case::Upper].map(|case| cases.iter().filter(|&&c| c == case).count())
        };
        let [lower, upper] = cases(|word| word.chars().filter(|&c| is_letter(c)).count() > 4);
        self.starts_lower = !has_capitals || lower >= 3 && 8 * lower > upper;
        let [lower, _] = cases(|word| case_of(word) == Case::Digit);
        self.has_ordinals = lower >= 2 && !self.starts_lower;
    }

    fn find_abbreviations(&mut self, dots: &[Dot]) {
        let mut n_closing = 0;
        for dot in dots {
            let is_before_lower = dot.next.is_some_and(|next| case_of(next) == Case::Lower);
            let goes_on = dot.has_comma || is_before_lower && !self.starts_lower;
            let is_common = |next: &str| {
                case_of(next) == Case::Upper && self.uses(&key(core(next))).is_common()
            };
            let closes = !goes_on && dot.next.is_none_or(is_common);
            let uses = self.words.entry(key(dot.word)).or_default();
            uses.going_on += u32::from(goes_on);
            uses.closing += u32::from(closes);
            n_closing += u32::from(closes);
        }
        let closing_share = f64::from(n_closing) / dots.len() as f64;
        let found = self
            .words
            .iter()
            .filter(|(word, uses)| uses.is_abbreviation(word, closing_share));
        self.abbreviations = found.map(|(word, _)| word.clone()).collect();
    }

    pub(crate) fn uses(&self, key: &str) -> Uses {
        self.words.get(key).copied().unwrap_or_default()
    }

    pub(crate) fn has_abbreviation(&self, key: &str) -> bool {
        self.abbreviations.contains(key)
    }

    /// Returns the abbreviations that may be stored: a word of raw text must occur twice.
    pub(crate) fn recurring_abbreviations(&self) -> impl Iterator<Item = String> {
        let recurring = self
            .abbreviations
            .iter()
            .filter(|each| self.uses(each).dotted > 1);
        recurring.cloned()
    }
}

impl Uses {
    /// Returns whether a capital on this word is more likely a sentence's than a name's.
    pub fn is_common(&self) -> bool {
        self.lower > 0 && self.lower + self.opening > 2 * self.named
    }

    /// `closing_share` is the share of all dots that plainly close a sentence.
    fn is_abbreviation(&self, word: &str, closing_share: f64) -> bool {
        let length = word.chars().filter(|&c| is_letter(c)).count();
        let may_be = (1..=MAX_ABBREVIATION_CHARS).contains(&length)
            && word
                .chars()
                .all(|c| c == '.' || is_in_word(c) && !c.is_numeric())
            && self.dotted > 3 * self.undotted;
        if !may_be {
            return false;
        }
        // The last verb of a sentence may always have a dot too, so what follows the dot decides.
        let (dotted, closing) = (f64::from(self.dotted), f64::from(self.closing));
        let seldom_closes = 4.0 * closing <= closing_share * dotted
            && (1.0 - closing_share).powf(dotted - closing) < SIGNIFICANCE;
        let is_title = self.named > 0 && self.dotted > 1 && self.closing == 0 && length <= 4;
        let goes_on = self.going_on > u32::from(length > 4) && 4 * self.going_on >= self.dotted;
        goes_on || is_title || seldom_closes && self.dotted > 1 && length <= 5
    }
}

/// Returns how many colons divide words in this text without spaces.
fn n_dividers(run: &str) -> usize {
    let words = run.rsplit(':').skip(1);
    words
        .filter(|word| word.ends_with(|c| is_letter(c) && has_dividers(c)))
        .count()
}

fn has_stops(text: &str, context: Context) -> bool {
    let is_stopped = |text: &str| {
        // An ellipsis in a transcript is a pause.
        let is_pause = text
            .trim_end_matches(|c| c == ' ' || is_closer(c))
            .ends_with("..");
        !is_pause && last_stop(text, context).is_some_and(|stop| stop != '…')
    };
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let filled = || lines.iter().filter(|line| !line.is_empty());
    let paragraphs = Vec::from_iter(lines.split(|line| line.is_empty()).filter_map(<[_]>::last));
    let with_stop = filled()
        .filter(|line| line.split(' ').any(is_stopped))
        .count();
    2 * filled().filter(|line| is_stopped(line)).count() > filled().count()
        || 2 * paragraphs.iter().filter(|line| is_stopped(line)).count() > paragraphs.len()
            && 2 * with_stop >= filled().count()
}
