//! Soundness: whatever mechanical change is made, one other edit planted in it is to read.
//!
//! Programs are made up from few names, so that lines are much alike and edits can be confused.

use super::*;

const PATHS: [&str; 9] = ["a.rs", "a.py", "a.js", "a.ts", "a.tsx", "a.go", "a.java", "a.c", "a.rb"];
const NAMES: [&str; 3] = ["a", "b", "c"];
const SEEDS: u64 = 8;
/// Put before a token, to find the line that it is written on.
const MARK: char = '§';

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

/// A call, such as `fetch(a, b, c < 7, "some text")`. Each has a number of its own.
#[derive(Clone)]
struct Call {
    function: String,
    arguments: Vec<String>,
}

/// A function with one call, then an `if` around two, and then two more.
#[derive(Clone)]
struct Function {
    name: String,
    before: Vec<Call>,
    inside: Vec<Call>,
    after: Vec<Call>,
}

#[derive(Clone, Copy, Debug)]
struct Mechanical {
    renames: bool,
    adds_argument: bool,
    wraps: bool,
    moves: bool,
}

#[derive(Clone, Copy, Debug)]
enum Plant {
    FlippedComparison,
    SwappedArguments,
    DroppedArgument,
    AnotherConstant,
    Negation,
    SpaceInString,
    DifferentName,
    /// The call gets a name that the change uses elsewhere.
    NeighboursName,
    DroppedStatement,
    AddedStatement,
    SwappedStatements,
    MovedOutOfBlock,
}

const PLANTS: [Plant; 12] = [
    Plant::FlippedComparison,
    Plant::SwappedArguments,
    Plant::DroppedArgument,
    Plant::AnotherConstant,
    Plant::Negation,
    Plant::SpaceInString,
    Plant::DifferentName,
    Plant::NeighboursName,
    Plant::DroppedStatement,
    Plant::AddedStatement,
    Plant::SwappedStatements,
    Plant::MovedOutOfBlock,
];

fn program(random: &mut Random) -> Vec<Function> {
    let count = 3 + random.below(12);
    let mut number = 0;
    let mut calls = |count: usize, functions: &[&str]| -> Vec<Call> {
        let call = |_| {
            number += 1;
            let first = random.below(3);
            let (a, b) = (NAMES[first].to_owned(), NAMES[(first + 1) % 3].to_owned());
            Call {
                function: functions[random.below(functions.len())].to_owned(),
                arguments: vec![a, b, format!("c < {number}"), "\"some text\"".to_owned()],
            }
        };
        (0..count).map(call).collect()
    };
    let function = |index| Function {
        name: format!("f{index}"),
        before: calls(1, &["fetch"]),
        inside: calls(2, &["fetch", "store", "keep"]),
        after: calls(2, &["fetch", "store", "keep"]),
    };
    (0..count).map(function).collect()
}

impl Mechanical {
    fn apply(self, program: &mut [Function]) {
        for function in program {
            for call in [&mut function.before, &mut function.inside, &mut function.after]
                .into_iter()
                .flatten()
            {
                if self.adds_argument && call.function == "fetch" {
                    call.arguments.push("ctx".to_owned());
                }
                if self.renames && call.function == "fetch" {
                    call.function = "load".to_owned();
                }
            }
        }
    }
}

impl Plant {
    /// Edits `new`, and marks the tokens of which one at least has to be on a line to read.
    fn apply(self, old: &mut Function, new: &mut Function, random: &mut Random) {
        let mark = |text: &mut String| text.insert(0, MARK);
        let index = random.below(2);
        let is_inside = random.below(2) == 0;
        let (old_calls, calls) = if is_inside {
            (&mut old.inside, &mut new.inside)
        } else {
            (&mut old.after, &mut new.after)
        };
        let call = &mut calls[index];
        let mut replace = |at: usize, from: &str, to: &str| {
            call.arguments[at] = format!("{MARK}{}", call.arguments[at].replace(from, to));
        };
        match self {
            Self::FlippedComparison => replace(2, "<", ">"),
            Self::AnotherConstant => replace(2, "< ", "< 100"),
            Self::Negation => replace(2, "c", "-c"),
            Self::SpaceInString => replace(3, " ", "  "),
            Self::SwappedArguments => {
                call.arguments.swap(0, 1);
                call.arguments[..2].iter_mut().for_each(mark);
            }
            Self::DroppedArgument => {
                call.arguments.remove(1);
                mark(&mut old_calls[index].arguments[1]);
            }
            Self::DifferentName => call.function = format!("{MARK}lead"),
            Self::NeighboursName => {
                let is_fetch = old_calls[index].function == "fetch";
                call.function = format!("{MARK}{}", if is_fetch { "store" } else { "load" });
            }
            Self::DroppedStatement => {
                calls.remove(index);
                mark(&mut old_calls[index].arguments[2]);
            }
            Self::AddedStatement => {
                let mut added = call.clone();
                added.arguments[2] = format!("{MARK}c < 999");
                calls.insert(index, added);
            }
            Self::SwappedStatements => {
                calls.swap(0, 1);
                calls.iter_mut().for_each(|call| mark(&mut call.arguments[2]));
            }
            Self::MovedOutOfBlock => {
                let mut last = new.inside.remove(1);
                mark(&mut last.arguments[2]);
                new.after.insert(0, last);
            }
        }
    }
}

/// The program's text, with its marks.
fn write(path: &str, program: &[Function], wraps: bool) -> String {
    let (header, condition, end, semicolon) = match path {
        "a.rs" => ("fn @() {", "if a {", "}", ";"),
        "a.py" => ("def @():", "if a:", "", ""),
        "a.go" => ("func @() {", "if a {", "}", ""),
        "a.java" | "a.c" => ("void @() {", "if (a) {", "}", ";"),
        "a.rb" => ("def @", "if a", "end", ""),
        _ => ("function @() {", "if (a) {", "}", ";"),
    };
    let step = if wraps { "  " } else { "    " };
    let comma = if matches!(path, "a.java" | "a.c") { "" } else { "," };
    let calls = |calls: &[Call], depth: usize| -> String {
        let indent = step.repeat(depth);
        let line = |Call { function, arguments }: &Call| {
            if wraps {
                let arguments = arguments.join(&format!(",\n{indent}{step}"));
                format!(
                    "{indent}{function}(\n{indent}{step}{arguments}{comma}\n{indent}){semicolon}\n"
                )
            } else {
                format!("{indent}{function}({}){semicolon}\n", arguments.join(", "))
            }
        };
        calls.iter().map(line).collect()
    };
    let function = |it: &Function| {
        let (before, inside, after) =
            (calls(&it.before, 1), calls(&it.inside, 2), calls(&it.after, 1));
        let header = header.replace('@', &it.name);
        format!("{header}\n{before}{step}{condition}\n{inside}{step}{end}\n{after}{end}\n\n")
    };
    let text: String = program.iter().map(function).collect();
    if path == "a.java" { format!("class A {{\n{text}}}\n") } else { text }
}

/// The change as two files, of which the second gets the first function if that moves.
fn files(path: &str, old: &[Function], new: &[Function], how: Mechanical) -> [[String; 2]; 2] {
    let last = old.len() - 1;
    let cut = usize::from(how.moves);
    let second: Vec<_> = new[last..].iter().chain(&new[..cut]).cloned().collect();
    [
        [write(path, &old[..last], false), write(path, &new[cut..last], how.wraps)],
        [write(path, &old[last..], false), write(path, &second, how.wraps)],
    ]
}

fn read_without_marks(path: &str, files: &[[String; 2]; 2]) -> Case {
    let text = |text: &String| Text::of_str(&text.replace(MARK, ""));
    Case::of(files.iter().map(|[old, new]| changed(path, text(old), text(new))).collect())
}

#[test]
fn a_mechanical_change_is_folded_and_an_edit_planted_in_it_never_is() {
    for (path, seed) in PATHS.iter().flat_map(|path| (0..SEEDS).map(move |seed| (*path, seed))) {
        let mut random = Random(seed * 131 + path.bytes().map(u64::from).sum::<u64>());
        let has_tree = Language::of_path(path).is_some();
        let how = Mechanical {
            renames: seed % 4 != 3,
            adds_argument: seed % 4 >= 2,
            wraps: has_tree && random.below(2) == 0,
            moves: has_tree && random.below(2) == 0,
        };
        let old = program(&mut random);
        let mut new = old.clone();
        how.apply(&mut new);
        let mechanical = read_without_marks(path, &files(path, &old, &new, how));
        assert_eq!(mechanical.to_read(), [""; 0], "{path}, seed {seed}, {how:?}");

        for plant in PLANTS {
            let (mut old, mut new) = (old.clone(), new.clone());
            // Half of the edits go into the function that may move.
            let at = random.below(2) * random.below(old.len());
            plant.apply(&mut old[at], &mut new[at], &mut random);
            let files = files(path, &old, &new, how);
            let case = read_without_marks(path, &files);
            let is_shown = |file: usize, side, text: &str| {
                let mut marked = text.lines().enumerate().filter(|(_, line)| line.contains(MARK));
                marked.any(|(line, _)| case.is_to_read(file, side, line))
            };
            assert!(
                files.iter().enumerate().any(|(file, [old, new])| {
                    is_shown(file, Side::Old, old) || is_shown(file, Side::New, new)
                }),
                "{path}, seed {seed}, {how:?}, {plant:?}: only {:#?} is to read",
                case.to_read()
            );
        }
    }
}
