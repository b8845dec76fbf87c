//! `check_silenced`, and `test_removed` for a test that is still there: the marks that are new.

use std::{collections::HashMap, hash::Hash};

use super::{
    flag::{Flag, FlagKind},
    found::{Found, flag_on, quote},
    marks::{Effect, Mark, changed_marks},
    suite::{Suite, TestedCode},
    test_cases::TestCase,
};
use crate::{
    model::Side,
    reading::{file::ChangedFile, is_test_path, parallel},
};

/// A new mark is compared with at most this many old ones in its place.
const MOST_COMPARED: usize = 50;

/// A mark, with the file that it is in.
struct Placed<'a> {
    file: &'a TestedCode<'a>,
    mark: Mark,
}

/// The old name of each test that was there before, by its new file and line.
type OldNames<'a> = HashMap<(usize, usize), &'a str>;

/// A flag for each mark that did not stand on the same code, or in the same hunk, before.
pub(super) fn added<'a>(
    files: &[ChangedFile],
    suite: &Suite,
    old: &'a [TestedCode<'a>],
    new: &'a [TestedCode<'a>],
) -> Vec<Found> {
    let kept = suite.kept.iter();
    let old_names: OldNames =
        kept.map(|(old, new)| ((new.file_index(), new.case.line), &*old.case.name)).collect();
    let mut old = marks_in(old);
    let mut new = marks_in(new);
    // A test that was left out with its whole file is no worse off with a condition of its own.
    let mut of_groups: HashMap<usize, Vec<&Mark>> = HashMap::new();
    for it in old.iter().filter(|it| it.mark.is_condition() && it.test().is_none()) {
        of_groups.entry(it.file_index()).or_default().push(&it.mark);
    }
    new.retain(|it| {
        let mut of_groups =
            of_groups.get(&it.file_index()).into_iter().flatten().take(MOST_COMPARED);
        it.has_effect() && !of_groups.any(|old| covers(old, &it.mark))
    });
    cancel(&mut old, &mut new, |it| it.subject(&old_names));
    cancel(&mut old, &mut new, |it| (it.file_index(), it.hunk(files)));
    new.iter().filter_map(|it| it.flag(files, &old_names)).collect()
}

fn marks_in<'a>(files: &'a [TestedCode<'a>]) -> Vec<Placed<'a>> {
    let in_each = parallel::map(files.iter().collect(), |file: &'a TestedCode<'a>| {
        let marks = changed_marks(&file.code, file.is_about_tests()).into_iter();
        Vec::from_iter(marks.map(|mark| Placed { file, mark }))
    });
    in_each.into_iter().flatten().collect()
}

/// Removes each new mark that an old one in the same place covers, together with that one.
fn cancel<'a, K: Eq + Hash>(
    old: &mut Vec<Placed<'a>>,
    new: &mut Vec<Placed<'a>>,
    place_of: impl Fn(&Placed) -> K,
) {
    let mut by_place: HashMap<K, Vec<usize>> = HashMap::new();
    for (index, it) in old.iter().enumerate().rev() {
        by_place.entry(place_of(it)).or_default().push(index);
    }
    let mut is_used = vec![false; old.len()];
    new.retain(|it| {
        let Some(indices) = by_place.get_mut(&place_of(it)) else { return true };
        let mut nearest = (0..indices.len()).rev().take(MOST_COMPARED);
        let covering = nearest.find(|&at| covers(&old[indices[at]].mark, &it.mark));
        covering.inspect(|&at| is_used[indices.remove(at)] = true).is_none()
    });
    let mut is_used = is_used.into_iter();
    old.retain(|_| is_used.next() == Some(false));
}

/// Whether `new` does no more than `old` did.
fn covers(old: &Mark, new: &Mark) -> bool {
    let names_no_more = !new.rules.is_empty() && new.rules.iter().all(|it| old.rules.contains(it));
    let fits = old.rules.is_empty() || names_no_more;
    match old.effect {
        Effect::Silences => old.directive == new.directive && fits,
        Effect::Skips => new.effect == Effect::Skips || new.is_condition(),
        Effect::MaySkip | Effect::MayLeaveOut => new.is_condition() && fits,
        other => other == new.effect,
    }
}

impl Placed<'_> {
    fn file_index(&self) -> usize {
        self.file.code.version.file
    }

    /// Its first changed line.
    fn line(&self) -> usize {
        let is_changed = |&line: &usize| self.file.code.version.has_change_in(line..line + 1);
        self.mark.lines.clone().find(is_changed).unwrap_or(self.mark.lines.start)
    }

    fn hunk(&self, files: &[ChangedFile]) -> Option<usize> {
        files[self.file_index()].hunk_at(self.file.code.version.side, self.line())
    }

    fn test(&self) -> Option<&TestCase> {
        self.file.test_at(self.mark.lines.start)
    }

    fn has_effect(&self) -> bool {
        match self.mark.effect {
            Effect::MayLeaveOut => {
                // One that never holds is a mark that skips.
                let never_holds = self.mark.rules.iter().all(|it| it.eq_ignore_ascii_case("false"));
                let is_on_file =
                    self.mark.text.starts_with("#!") && is_test_path(self.file.code.path);
                let is_on_test = self.test().is_some_and(|test| self.mark.lines.start <= test.line);
                !never_holds && (is_on_file || is_on_test)
            }
            // In a test, this asserts that the types refuse something.
            Effect::Silences if self.mark.text.contains("@ts-expect-error") => {
                !self.file.is_about_tests()
            }
            _ => true,
        }
    }

    /// What it stands on: a test by its old name, or else its line and, if it is alone there, the next.
    fn subject(&self, old_names: &OldNames) -> String {
        if let Some(test) = self.test().filter(|_| self.mark.effect != Effect::Silences) {
            let is_new_side = self.file.code.version.side == Side::New;
            let old_name = old_names.get(&(self.file_index(), test.line)).filter(|_| is_new_side);
            return old_name.map_or(test.name.clone(), |name| (*name).to_owned());
        }
        let text = self.file.code.version.text;
        let line = text.line(self.mark.lines.start).trim_start();
        let first_of_mark = self.mark.text.lines().next().unwrap_or_default();
        let code = match line.split_once(first_of_mark) {
            Some((before, _)) if !before.is_empty() => before,
            _ if self.mark.lines.end < text.len() => text.line(self.mark.lines.end),
            _ => "",
        };
        quote(code)
    }

    fn flag(&self, files: &[ChangedFile], old_names: &OldNames) -> Option<Found> {
        let index = self.file_index();
        let line = self.line();
        let (kind, message) = match self.mark.effect {
            Effect::Silences => {
                (FlagKind::CheckSilenced, format!("`{}` silences a check.", quote(&self.mark.text)))
            }
            _ => (FlagKind::TestRemoved, self.message_about_tests(old_names)?),
        };
        let code = format!("{}\n{}", self.mark.text, self.subject(old_names));
        let text = self.file.code.version.text;
        let after = Some(quote(
            &Vec::from_iter(self.mark.lines.clone().map(|at| text.line(at))).join("\n"),
        ));
        let after = after.filter(|_| kind == FlagKind::TestRemoved);
        let flag = Flag { after, ..flag_on(&files[index], kind, message, &code) };
        Some(Found::at(flag, index, Side::New, line))
    }

    /// `None` for what is usual in a new test: a condition, or a panic that it is there to show.
    fn message_about_tests(&self, old_names: &OldNames) -> Option<String> {
        let next_test = self.file.test_from(self.mark.lines.start);
        let was_there =
            next_test.is_some_and(|it| old_names.contains_key(&(self.file_index(), it.line)));
        let state = match self.mark.effect {
            Effect::Skips => "skipped",
            Effect::ExpectsFailure => "expected to fail",
            Effect::RunsAlone => "run to the exclusion of all others",
            Effect::MaySkip | Effect::MayLeaveOut if was_there => "skipped under a new condition",
            Effect::ExpectsPanic if was_there => "expected to fail",
            _ => return None,
        };
        Some(match self.test() {
            Some(test) => format!("The test `{}` is now {state}.", test.name),
            None => format!("Tests are now {state}."),
        })
    }
}
