//! Lines that people numbered by hand, as `1. Text`, `1 Text` or `(1) Text`.

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

/// A larger number at the head of a list is a year.
const MAX_FIRST_NUMBER: u64 = 999;
/// How many numbers in a row a list may leave out.
const MAX_GAP: u64 = 20;

/// The marks before and after a number.
type Style = [Option<char>; 2];

/// A numbered list, as far as it has been read.
#[derive(Clone, Copy)]
pub(crate) struct List {
    style: Style,
    last: Option<u64>,
}

impl List {
    /// Returns the list, if most lines are numbered in one style and mostly in order.
    pub fn find(beginning: &str) -> Option<Self> {
        let lines = || beginning.lines().filter(|line| !line.trim().is_empty());
        let (style, first, text) = lines().find_map(item)?;
        let alike = lines().filter_map(item).filter(|item| item.0 == style);
        let numbers = Vec::from_iter(alike.map(|(_, number, _)| number));
        let steps = numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1);
        let n_steps = steps.count();
        // Two lines such as "1 cup" and "2 eggs" prove nothing.
        let may_be_amounts =
            style == [None; 2] && text.trim_start().starts_with(char::is_lowercase);
        let is_list = first <= MAX_FIRST_NUMBER
            && n_steps > usize::from(may_be_amounts)
            && 2 * (n_steps + 1) > numbers.len()
            && 3 * numbers.len() >= 2 * lines().count();
        is_list.then_some(Self { style, last: None })
    }

    /// Returns the next line without its number. A number that is not the list's is text.
    pub fn text_of<'a>(&mut self, line: &'a str) -> &'a str {
        let Some((style, number, text)) = item(line) else {
            return line;
        };
        let follows = |last: u64| number == 1 || (last + 1..=last + MAX_GAP).contains(&number);
        if style != self.style || style == [None; 2] && !self.last.is_none_or(follows) {
            return line;
        }
        self.last = Some(number);
        text
    }
}

/// Returns the style, the number and the text of a line that starts with a number.
fn item(line: &str) -> Option<(Style, u64, &str)> {
    let line = line.trim_start_matches('\u{FEFF}').trim_start();
    let opener = line.chars().next().filter(|&c| "([（".contains(c));
    let rest = &line[opener.map_or(0, char::len_utf8)..];
    let (digits, rest) = rest.split_at(rest.find(|c| !is_digit(c))?);
    let closer = rest.chars().next().filter(|&c| ".)]:）．、".contains(c));
    let text = &rest[closer.map_or(0, char::len_utf8)..];
    let is_apart = text.starts_with(char::is_whitespace)
        || closer.is_some() && text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase());
    let is_label = is_apart && (1..10).contains(&digits.chars().count()) && !text.trim().is_empty();
    let number = || digits.chars().fold(0, |sum, c| 10 * sum + digit_value(c));
    is_label.then(|| ([opener, closer], number(), text))
}

fn is_digit(c: char) -> bool {
    CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::DecimalNumber
}

/// Unicode puts the ten digits of every script in a row, from zero.
fn digit_value(digit: char) -> u64 {
    ('\0'..digit).rev().take_while(|&c| is_digit(c)).count() as u64 % 10
}
