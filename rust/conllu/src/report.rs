//! The problems of several files as one short message, with those of a kind grouped.

use std::collections::BTreeMap;
use std::fmt;
use std::mem::discriminant;

use crate::check::{UPOS, is_relation};
use crate::{Cause, Problem};

/// How many places are shown for a kind of problem in a file.
const SHOWN_PLACES: usize = 5;
const SHOWN_FILES: usize = 10;
const SHOWN_LABELS: usize = 10;

const OWN_LABELS: &str = "To train on labels other than UD's as they are, add --labels own.";

const SUD_RELATIONS: [&str; 5] = ["subj", "comp", "mod", "udep", "unk"];
#[rustfmt::skip]
const UD_1_RELATIONS: [&str; 9] = [
    "dobj", "nsubjpass", "csubjpass", "auxpass", "name", "mwe", "neg", "remnant", "foreign",
];

/// The problems of several files, grouped by kind.
#[derive(Default)]
pub struct Report {
    groups: Vec<Group>,
    /// Messages about a whole file.
    file_problems: Vec<String>,
    likely_causes: Vec<&'static str>,
}

/// The problems of one kind.
struct Group {
    first: Problem,
    files: Vec<FileProblems>,
    /// How often each refused label occurs.
    labels: BTreeMap<String, usize>,
}

struct FileProblems {
    name: String,
    count: usize,
    first_places: Vec<String>,
}

impl Report {
    pub fn add(&mut self, file: &str, problem: &Problem) {
        let cause = likely_cause(&problem.cause);
        self.likely_causes
            .extend(cause.filter(|cause| !self.likely_causes.contains(cause)));
        let kind = discriminant(&*problem.cause);
        let mut kinds = self
            .groups
            .iter()
            .map(|group| discriminant(&*group.first.cause));
        let index = kinds.position(|other| other == kind).unwrap_or_else(|| {
            self.groups.push(Group {
                first: problem.clone(),
                files: Vec::new(),
                labels: BTreeMap::new(),
            });
            self.groups.len() - 1
        });
        self.groups[index].add(file, problem);
    }

    pub fn add_file_problem(&mut self, message: String) {
        self.file_problems.push(message);
    }

    pub fn count(&self) -> usize {
        self.groups.iter().map(Group::count).sum::<usize>() + self.file_problems.len()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = Vec::new();
        if self.count() > 1 {
            lines.push(format!("the data has {} problems:", self.count()));
        }
        lines.extend(self.groups.iter().flat_map(Group::lines));
        lines.extend(self.file_problems.iter().cloned());
        lines.extend(self.likely_causes.iter().map(|&cause| cause.to_owned()));
        if self.groups.iter().any(|group| !group.labels.is_empty()) {
            lines.push(OWN_LABELS.to_owned());
        }
        f.write_str(&lines.join("\n"))
    }
}

impl Group {
    fn add(&mut self, name: &str, problem: &Problem) {
        if self.files.last().is_none_or(|file| file.name != name) {
            self.files.push(FileProblems {
                name: name.to_owned(),
                count: 0,
                first_places: Vec::new(),
            });
        }
        let file = self.files.last_mut().expect("one was just added");
        file.count += 1;
        if file.first_places.len() < SHOWN_PLACES {
            file.first_places.push(problem.place());
        }
        if let Cause::Upos(label) | Cause::Deprel(label) | Cause::Feats(label) = &*problem.cause {
            *self.labels.entry(label.clone()).or_default() += 1;
        }
    }

    fn count(&self) -> usize {
        self.files.iter().map(|file| file.count).sum()
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("{}, {}", self.files[0].name, self.first)];
        if self.count() == 1 {
            return lines;
        }
        lines.push(format!("  {} problems are of this kind.", self.count()));
        for file in self.files.iter().take(SHOWN_FILES) {
            let more = if file.count > SHOWN_PLACES {
                ", ..."
            } else {
                ""
            };
            let places = file.first_places.join(", ");
            lines.push(format!("  {} in {}: {places}{more}", file.count, file.name));
        }
        if self.files.len() > SHOWN_FILES {
            lines.push(format!("  In all, {} files have them.", self.files.len()));
        }
        if self.labels.len() > 1 {
            let mut labels = Vec::from_iter(&self.labels);
            labels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let shown = labels.iter().take(SHOWN_LABELS);
            let shown = Vec::from_iter(shown.map(|(label, n)| format!("'{label:.40}' ({n})")));
            lines.push(format!("  The commonest are {}.", shown.join(", ")));
        }
        lines
    }
}

/// Returns the habit or annotation scheme that a refused label points to.
fn likely_cause(cause: &Cause) -> Option<&'static str> {
    let is_among = |deprel: &str, relations: &[&str]| {
        relations.contains(&deprel.split(':').next().unwrap_or(deprel))
    };
    const UD_1: &str = "The labels look like those of UD v1. Use a release from UD 2.0 on, or \
        convert the file with Udapi's block ud.Convert1to2.";
    match cause {
        Cause::Deprel(deprel) if deprel.contains('@') || is_among(deprel, &SUD_RELATIONS) => Some(
            "The relations look like those of SUD (Surface-Syntactic UD). For a model of UD, use \
             the treebank's UD version, or convert it with Grew's SUD_to_UD rules.",
        ),
        Cause::Deprel(deprel) if is_among(deprel, &UD_1_RELATIONS) => Some(UD_1),
        Cause::Upos(tag) if tag == "CONJ" => Some(UD_1),
        Cause::Upos(tag) if UPOS.contains(&tag.to_uppercase().as_str()) => {
            Some("The tags are UD's, but in lower case. Write UPOS in capitals, such as NOUN.")
        }
        Cause::Deprel(deprel) if is_relation(&deprel.to_lowercase()) => {
            Some("The relations are UD's, but have capitals. Write DEPREL in lower case.")
        }
        _ => None,
    }
}
