//! `leftover_use`: whether the project still uses a name whose definition the change removes.

use crate::{
    model::RepoPath,
    reading::{Flag, Mention, RemovedName},
    review::{
        to_read::{StillUsed, Use},
        view::project::guess::guess,
    },
};

/// The flag for a name that the file at `path` defined. There is none if the project may have
/// another definition, since the uses could then mean that one.
pub fn leftover_use(removed: &RemovedName, path: &RepoPath, used: &StillUsed) -> Option<Flag> {
    let defines = |it: &Use| {
        removed.shares_language_with(&it.path.to_string())
            && (guess(&it.before, &it.after) != Mention::Use
                || removed.may_be_declared(&it.before, &it.after))
    };
    let origin = |it: &Use| removed.is_imported_from_its_module(&it.before, &it.after);
    let origins: Vec<_> = used.places.iter().filter_map(origin).collect();
    let is_from_a_library = !origins.is_empty() && !origins.contains(&true);
    if used.is_partial || is_from_a_library || used.places.iter().any(defines) {
        return None;
    }
    let is_meant = |it: &&Use| removed.is_meant_in(&it.path.to_string(), &it.before, &it.after);
    let mut uses: Vec<_> =
        used.places.iter().filter(is_meant).map(|it| (&it.path, it.line)).collect();
    // A use in code matters more than one in the manual.
    uses.sort_by_key(|(path, _)| !removed.shares_language_with(&path.to_string()));
    (!uses.is_empty()).then(|| removed.flag(path.clone(), &uses))
}
