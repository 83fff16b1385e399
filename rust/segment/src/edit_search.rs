//! The search for the words of an unseen token. Most tokens of a language like Amharic come here, so
//! stems and features are looked up by hashes, without being spelled out.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::edits::{Edit, End, decompose};
use crate::text::{first, last, shape};
use crate::weights::{Choice, Features, Weights, best};

const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// Returns the 64-bit FNV-1a hash of the joined parts.
#[inline(always)] // so that constant parts are hashed at compile time
fn hash(parts: &[&str]) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    parts.iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| {
        part.bytes().fold(hash, step)
    })
}

/// Returns a hash of the edit that a feature belongs to, if any, and of the rest of its name.
#[inline(always)]
fn feature_key(number: Option<u16>, parts: &[&str]) -> u64 {
    hash(parts) ^ number.map_or(0, |number| u64::from(number) + 1) << 48
}

/// What a search needs of a model, arranged for speed. Pairs are for the front and the back.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    /// The numbers of the edits that may fit a token, by its character at that end. `None` stands
    /// for any other character.
    edits: [FxHashMap<Option<char>, Vec<usize>>; 2],
    /// The same for the front, without edits that leave the same stem as an earlier one.
    distinct_fronts: FxHashMap<Option<char>, Vec<usize>>,
    stems: FxHashMap<u64, u32>,
    /// By [`feature_key`].
    weights: [FxHashMap<u64, f32>; 2],
}

impl Index {
    pub fn new(edits: [&[Edit]; 2], stems: &BTreeMap<String, u32>, model: &Weights) -> Self {
        let by_edge = [End::Front, End::Back].map(|end| {
            let edges = Vec::from_iter(edits[end as usize].iter().map(|edit| end.edge(&edit.cut)));
            let fitting = |edge| {
                (0..edges.len())
                    .filter(|&n| edges[n].is_none() || edges[n] == edge)
                    .collect()
            };
            let distinct = BTreeSet::from_iter(edges.iter().copied().chain([None]));
            FxHashMap::from_iter(distinct.into_iter().map(|edge| (edge, fitting(edge))))
        });
        let mut distinct_fronts: FxHashMap<_, Vec<usize>> = by_edge[0].clone();
        for numbers in distinct_fronts.values_mut() {
            let mut seen = BTreeSet::new();
            numbers.retain(|&n| seen.insert((&edits[0][n].cut, &edits[0][n].add)));
        }
        let weights = [End::Front, End::Back].map(|end| {
            let own = model.iter().filter_map(|(name, weight)| {
                let (number, rest) = name.strip_prefix(end.name())?.split_once(' ')?;
                Some((feature_key(number.parse().ok(), &[rest]), weight))
            });
            own.collect()
        });
        let stems = stems
            .iter()
            .map(|(stem, &count)| (hash(&[stem]), count))
            .collect();
        Self {
            edits: by_edge,
            distinct_fronts,
            stems,
            weights,
        }
    }
}

fn numbers_at(table: &FxHashMap<Option<char>, Vec<usize>>, edge: Option<char>) -> &[usize] {
    table.get(&edge).unwrap_or_else(|| &table[&None])
}

/// An edit that fits a token.
struct Candidate<'a> {
    number: usize,
    edit: &'a Edit,
    /// How many characters it leaves, and whether those are a stem or lead to one.
    length: usize,
    is_known: bool,
}

/// The edit at the back is chosen first, then the one at the front. Its methods take `back`, which
/// is the first choice once that is made.
pub(crate) struct EditSearch<'a> {
    edits: [&'a [Edit]; 2],
    index: &'a Index,
    pub token: String,
    /// The class of the next token's first character.
    next: String,
    /// In training: what the token itself added to the stems, which a new token would not find.
    own_stems: Vec<u64>,
}

impl<'a> EditSearch<'a> {
    pub fn new(edits: [&'a [Edit]; 2], index: &'a Index, token: &str, next: Option<&str>) -> Self {
        let next = next.map_or(String::new(), |next| shape(first(next, 1)));
        Self {
            edits,
            index,
            token: decompose(token),
            next,
            own_stems: Vec::new(),
        }
    }

    pub fn without_stems(self, stems: &BTreeSet<String>) -> Self {
        let own_stems = stems.iter().map(|stem| hash(&[stem])).collect();
        Self { own_stems, ..self }
    }

    /// Returns the edits that fit, and a choice to train on for each.
    pub fn choices(&self, back: Option<&Edit>) -> (Vec<&'a Edit>, Vec<Choice>) {
        let (side, with) = (
            end_after(back).name(),
            back.map(|edit| edit.words.join(" ")),
        );
        let choice = |candidate: Candidate<'a>| {
            let mut features = Features::new(&[]);
            self.features(&candidate, with.as_deref(), |number, parts| {
                let number = number.map_or(String::new(), |number| number.to_string());
                features.add(format_args!("{side}{number} {}", parts.concat()));
            });
            (
                candidate.edit,
                Choice {
                    prior: prior(candidate.edit),
                    features,
                },
            )
        };
        self.candidates(back).into_iter().map(choice).unzip()
    }

    /// Returns the edit with the best score; of equal ones, the first.
    pub fn best(&self, back: Option<&Edit>) -> Option<&'a Edit> {
        let weights = &self.index.weights[end_after(back) as usize];
        let (candidates, with) = (self.candidates(back), back.map(|edit| edit.words.join(" ")));
        let scores = candidates.iter().map(|candidate| {
            let mut sum = 0.0;
            self.features(candidate, with.as_deref(), |number, parts| {
                sum += weights.get(&feature_key(number, parts)).unwrap_or(&0.0);
            });
            prior(candidate.edit) + sum
        });
        candidates.get(best(scores)).map(|candidate| candidate.edit)
    }

    fn candidates(&self, back: Option<&Edit>) -> Vec<Candidate<'a>> {
        let end = end_after(back);
        let Some(text) = back
            .unwrap_or(&Edit::default())
            .apply(End::Back, &self.token)
        else {
            return Vec::new();
        };
        let (mut candidates, mut rest) = (Vec::<Candidate>::with_capacity(32), String::new());
        for &number in numbers_at(&self.index.edits[end as usize], end.edge(&text)) {
            let edit = &self.edits[end as usize][number];
            let Some(parts) = edit.parts(end, &text) else {
                continue;
            };
            let is_alike = |other: &&Candidate| {
                other.edit.cut.len() == edit.cut.len() && other.edit.add == edit.add
            };
            let (length, is_known) = match candidates.iter().find(is_alike) {
                Some(alike) => (alike.length, alike.is_known),
                None => {
                    rest.clear();
                    rest.extend(parts);
                    let is_known = if back.is_some() {
                        self.is_stem(&parts)
                    } else {
                        self.leads_to_stem(&rest)
                    };
                    (rest.chars().count(), is_known)
                }
            };
            candidates.push(Candidate {
                number,
                edit,
                length,
                is_known,
            });
        }
        candidates
    }

    fn leads_to_stem(&self, text: &str) -> bool {
        let numbers = numbers_at(&self.index.distinct_fronts, End::Front.edge(text));
        let mut stems = numbers
            .iter()
            .filter_map(|&n| self.edits[0][n].parts(End::Front, text));
        stems.any(|stem| self.is_stem(&stem))
    }

    fn is_stem(&self, parts: &[&str]) -> bool {
        let stem = hash(parts);
        let count = self.index.stems.get(&stem);
        count.is_some_and(|&count| count > u32::from(self.own_stems.contains(&stem)))
    }

    /// Gives `add` each feature: the number of its edit, unless all edits share it, and the parts of
    /// its name. `with` has the words of the edit at the back, once that is chosen.
    fn features(
        &self,
        candidate: &Candidate,
        with: Option<&str>,
        mut add: impl FnMut(Option<u16>, &[&str]),
    ) {
        let (token, edit, own) = (
            self.token.as_str(),
            candidate.edit,
            Some(candidate.number as u16),
        );
        let n_cut = edit.cut.chars().count();
        let splits = DIGITS[usize::from(!edit.words.is_empty())];
        let known = if candidate.is_known { "true" } else { "false" };
        let many_words = (edit.words.len() >= DIGITS.len()).then(|| edit.words.len().to_string());
        let n_words = many_words
            .as_deref()
            .unwrap_or_else(|| DIGITS[edit.words.len()]);
        add(
            own,
            &[
                "far ",
                if with.is_some() {
                    last(token, 2)
                } else {
                    first(token, 2)
                },
            ],
        );
        add(own, &["next ", &self.next]);
        add(own, &["known ", known]);
        add(None, &["known ", known]);
        add(
            None,
            &[
                "known ",
                known,
                " ",
                splits,
                " ",
                DIGITS[candidate.length.min(9)],
            ],
        );
        add(None, &["cut ", DIGITS[n_cut.min(6)], " ", n_words]);
        add(None, &["next ", splits, " ", &self.next]);
        for n in n_cut..n_cut + 4 {
            add(
                own,
                &[
                    "near ",
                    if with.is_some() {
                        first(token, n)
                    } else {
                        last(token, n)
                    },
                ],
            );
        }
        if let Some(words) = with {
            add(own, &["with ", words]);
        }
    }
}

fn end_after(back: Option<&Edit>) -> End {
    if back.is_some() {
        End::Front
    } else {
        End::Back
    }
}

fn prior(edit: &Edit) -> f32 {
    if *edit == Edit::default() { 1.0 } else { 0.0 }
}
