//! What each kind of flag must and must not be raised for.

mod assertions;
mod dependencies;
mod names;
mod rules;
mod suppressions;
mod test_cases;
mod tests_left_out;

use super::*;

impl Case {
    /// The flags of one kind, each as `path:+line message`, with `-` for the old side.
    fn flags(&self, kind: FlagKind) -> Vec<String> {
        let spell = |flag: &Flag| {
            let sign = if flag.side == Side::Old { '-' } else { '+' };
            let line = flag.line.map(|line| format!(":{sign}{}", line + 1)).unwrap_or_default();
            format!("{}{line} {}", flag.path.as_ref().unwrap(), flag.message)
        };
        self.reading.flags.iter().filter(|flag| flag.kind == kind).map(spell).collect()
    }

    #[track_caller]
    fn assert_no_flag(&self) {
        assert_eq!(self.reading.flags, [], "{}", self.files[0].new.as_str());
    }
}
