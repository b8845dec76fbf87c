//! `unasked_edit`: in a later round, an edited file that no thread was on.

use std::collections::HashSet;

use super::changelog::is_changelog;
use crate::{
    diff::Hunk,
    model::{FileChange, Message, RepoPath, SubmissionRecord, Target, Thread, Verdict, shorten},
    reading::{Flag, FlagKind, is_test_path},
};

const LONGEST_REPLY: usize = 240;

/// What people had asked for when the edits after a verdict were made.
pub struct Requests<'a> {
    /// The round of that verdict.
    round: u32,
    /// The files that had a thread, by their present paths.
    files: HashSet<RepoPath>,
    /// What the author's agent has replied since the verdict, oldest first.
    replies: Vec<&'a Message>,
}

impl<'a> Requests<'a> {
    /// `None` if a comment on the whole review may have asked for any edit.
    ///
    /// The edits were made after `verdict` and before `clock`. `path_of` gives the present path of a
    /// thread's file, and `follow` that of a file in the verdict's snapshot.
    pub fn since(
        verdict: &SubmissionRecord,
        clock: u64,
        threads: &'a [Thread],
        path_of: impl Fn(&Thread) -> Option<RepoPath>,
        follow: impl Fn(&RepoPath) -> RepoPath,
    ) -> Option<Self> {
        let mut files = HashSet::new();
        for thread in threads {
            // An agent's own finding asks for nothing, and nor does a comment on the finished edit.
            let is_raised = thread.messages_from_people().any(|it| it.stamp.clock < clock);
            let was_open = thread.resolution.as_ref().is_none_or(|it| it.round > verdict.round);
            if !is_raised || !was_open {
                continue;
            }
            let is_on_a_commit_message = thread.context.commit.is_some();
            // A comment that is left open must not excuse every later round.
            let is_recent = thread.messages_from_people().any(|it| it.round >= verdict.round);
            if thread.target == Target::Review && !is_on_a_commit_message && is_recent {
                return None;
            }
            files.extend(path_of(thread));
        }
        let objections = verdict.files.iter().filter(|(_, given)| **given != Verdict::Approve);
        files.extend(objections.map(|(path, _)| follow(path)));

        let mut replies = Vec::from_iter(threads.iter().flat_map(|thread| &thread.replies));
        replies.retain(|it| {
            it.stamp.author.is_the_author_agent() && it.stamp.clock > verdict.stamp.clock
        });
        replies.sort_by_key(|reply| reply.stamp.clock);
        Some(Self { round: verdict.round, files, replies })
    }

    /// The flag for a file that differs by `hunks` from the one that the verdict was on, unless the
    /// edit was asked for.
    pub fn flag(&self, file: &FileChange, hunks: &[Hunk]) -> Option<Flag> {
        let has_thread = self.files.contains(&file.path) || self.files.contains(file.base_path());
        // Whoever asks for a fix expects its test and its entry in the changelog.
        let only_adds = !hunks.is_empty() && hunks.iter().all(|hunk| hunk.old.is_empty());
        let is_test_or_changelog = is_test_path(&file.path.to_string()) || is_changelog(&file.path);
        let goes_with_a_fix = !self.files.is_empty() && only_adds && is_test_or_changelog;
        if has_thread || goes_with_a_fix {
            return None;
        }
        let edit = match (file.old, file.new) {
            (None, _) => "added",
            (_, None) => "removed",
            (old, new) if old == new => "moved",
            _ => "edited",
        };
        let message =
            format!("This file was {edit} after round {}, and no thread was on it.", self.round);
        let code = file.new.map(|entry| entry.id.to_string()).unwrap_or_default();
        let flag = Flag::new(FlagKind::UnaskedEdit, Some(file.path.clone()), message, &code);
        Some(Flag { reply: self.reply_naming(&file.path), ..flag })
    }

    /// The line of the latest reply that has the file's name, with or without its folders.
    fn reply_naming(&self, path: &RepoPath) -> Option<String> {
        let path = format!("/{path}");
        let names_file = |line: &&str| {
            let words =
                line.split(|letter: char| !letter.is_alphanumeric() && !"/._-+@".contains(letter));
            let mut words = words.map(|word| word.trim_start_matches("./").trim_end_matches('.'));
            let has_path_with_spaces = path.contains(' ') && line.contains(&path[1..]);
            has_path_with_spaces
                || words.any(|word| path.strip_suffix(word).is_some_and(|rest| rest.ends_with('/')))
        };
        let line =
            self.replies.iter().rev().find_map(|reply| reply.body.lines().find(names_file))?;
        Some(shorten(line, LONGEST_REPLY))
    }
}
