//! The tokens of the web: addresses, names, tags, entities and emoticons.

use super::scripts::is_unspaced;
use crate::Span;
use crate::text::{is_in_word, is_letter};

/// Returns the spans of such tokens in text without spaces.
pub(super) fn web_tokens(run: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    if !run.contains(['.', ':', '@', '#', '&', ';']) {
        return spans;
    }
    let (mut done, mut before) = (0, ' ');
    for (at, c) in run.char_indices() {
        let is_start = (c == '&' || !is_name_char(before)) && !is_in_address(before, &run[at..]);
        if at >= done && is_start {
            let rest = &run[at..];
            let kinds = [url, e_mail, name_or_tag, entity];
            let length = kinds.iter().find_map(|kind| kind(rest));
            if let Some(length) =
                length.or_else(|| (at == 0 && is_emoticon(rest)).then_some(rest.len()))
            {
                done = at + length;
                spans.push(at..done);
            }
        }
        before = c;
    }
    spans
}

/// Returns whether an address that `rest` is in would have begun earlier. Trying it again from each of
/// its dots would take quadratic time.
fn is_in_address(before: char, rest: &str) -> bool {
    ".-+%".contains(before)
        && !rest.starts_with(['#', '@', '&'])
        && !["http:", "https:"]
            .iter()
            .any(|scheme| rest.starts_with(scheme))
}

fn is_name_char(c: char) -> bool {
    c == '_' || is_in_word(c) && !is_unspaced(c)
}

/// Returns the longest beginning that is all of one kind, up to a length that no address has.
fn prefix(text: &str, is_part: impl Fn(char) -> bool) -> &str {
    const MAX_BYTES: usize = 2000;
    let mut chars = text.char_indices();
    let end = chars.find(|&(at, c)| at > MAX_BYTES || !is_part(c));
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// Returns the host name at the start of the text.
fn host(text: &str) -> Option<&str> {
    let name = prefix(text, |c| is_name_char(c) || ".-".contains(c)).trim_end_matches(['.', '-']);
    let (rest, top) = name.rsplit_once('.')?;
    (!rest.is_empty() && top.len() > 1 && top.chars().all(is_letter)).then_some(name)
}

fn url(text: &str) -> Option<usize> {
    let scheme = prefix(text, |c| c.is_ascii_alphabetic());
    let rest = &text[scheme.len()..];
    let has_scheme = !scheme.is_empty() && rest.starts_with("://")
        || ["mailto", "doi"].contains(&scheme) && rest.starts_with(':')
        || scheme.eq_ignore_ascii_case("www") && rest.starts_with('.');
    if !has_scheme && !has_path_or_query(text) {
        return None;
    }
    let is_part = |c: char| is_in_word(c) || c.is_ascii_graphic() && !"\"<>|".contains(c);
    let mut url = prefix(text, is_part);
    // Where words have no spaces, the next may follow at once. A path's own start after a mark.
    let is_glued =
        |pair: &((usize, char), char)| is_unspaced(pair.0.1) && pair.1.is_ascii_alphanumeric();
    if let Some(((end, _), _)) = url.char_indices().skip(1).zip(url.chars()).find(is_glued) {
        url = &url[..end];
    }
    loop {
        url = url.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '(', '[', '*']);
        let is_unopened = |&(open, close): &(char, char)| {
            url.ends_with(close) && url.matches(close).count() > url.matches(open).count()
        };
        if ![('(', ')'), ('[', ']'), ('{', '}')].iter().any(is_unopened) {
            return (url.len() > scheme.len() + 1).then_some(url.len());
        }
        url = &url[..url.len() - 1];
    }
}

/// Returns whether a host name starts the text, and more of an address follows it.
fn has_path_or_query(text: &str) -> bool {
    let numbers = prefix(text, |c| c == '.' || c.is_ascii_digit());
    let Some(name) = host(text).or((numbers.split('.').count() == 4).then_some(numbers)) else {
        return false;
    };
    let rest = &text[name.len()..];
    let rest = rest.strip_prefix(':').map_or(rest, |port| {
        port.trim_start_matches(|c: char| c.is_ascii_digit())
    });
    let has_query = || {
        let query = prefix(rest, |_| true).split_once('?');
        query.is_some_and(|(_, query)| query.contains('='))
    };
    rest.starts_with('/') && name.is_ascii() || rest.starts_with(['/', '?']) && has_query()
}

fn e_mail(text: &str) -> Option<usize> {
    let user = prefix(text, |c| is_name_char(c) || ".-+%".contains(c));
    let host = host(text[user.len()..].strip_prefix('@')?)?;
    user.starts_with(is_name_char)
        .then_some(user.len() + 1 + host.len())
}

fn name_or_tag(text: &str) -> Option<usize> {
    let name = prefix(text.strip_prefix(['@', '#'])?, |c| {
        c == '_' || is_in_word(c)
    });
    // A name on a federated service has its server too.
    let with_server = e_mail(&text[1..]).filter(|_| text.starts_with('@'));
    name.contains(is_letter)
        .then(|| 1 + with_server.unwrap_or(name.len()))
}

fn entity(text: &str) -> Option<usize> {
    let name = prefix(text.strip_prefix('&')?, |c| {
        c == '#' || c.is_ascii_alphanumeric()
    });
    let whole = text
        .get(..name.len() + 2)
        .filter(|whole| name.len() > 1 && whole.ends_with(';'))?;
    Some(text.len() - text.trim_start_matches(whole).len())
}

pub(super) fn is_emoticon(text: &str) -> bool {
    let Some(rest) = text.strip_prefix([':', ';']) else {
        return false;
    };
    let mouth = rest.strip_prefix(['-', '\'']).unwrap_or(rest);
    !mouth.is_empty() && ")(DPp/*".chars().any(|c| mouth.chars().all(|own| own == c))
}
