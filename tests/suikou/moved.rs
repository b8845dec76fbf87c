//! Moved code, with `git diff --color-moved` as the oracle.

use std::collections::BTreeSet;

use crate::support::*;

/// A path, whether the line was added, and its number.
type Line = (String, bool, u64);

fn by_git(ana: &User) -> BTreeSet<Line> {
    let mut git = vec!["-c", "color.diff.oldMoved=blue", "-c", "color.diff.newMoved=blue"];
    git.extend(["diff", "--color=always", "--color-moved=blocks", "--histogram", "-U0", "main"]);
    let mut moved = BTreeSet::new();
    let mut path = String::new();
    let mut next = [0, 0];
    for coloured in ana.git(&git).lines() {
        let line = anstream::adapter::strip_str(coloured).to_string();
        if line.starts_with("diff ") {
            line.rsplit(" b/").next().unwrap().clone_into(&mut path);
        } else if line.starts_with("@@") {
            let start = |word: &str| word[1..].split(',').next().unwrap().parse().unwrap();
            let words = Vec::from_iter(line.split(' '));
            next = [start(words[1]), start(words[2])];
        } else if line.starts_with(['+', '-'])
            && !line.starts_with("+++")
            && !line.starts_with("---")
        {
            let is_added = line.starts_with('+');
            if coloured.starts_with("\x1b[34m") {
                moved.insert((path.clone(), is_added, next[usize::from(is_added)]));
            }
            next[usize::from(is_added)] += 1;
        }
    }
    moved
}

fn outline(review: &Review) -> Value {
    let outline = serde_json::from_str(&review.part("outline")).unwrap();
    assert_valid("page/outline", &outline);
    outline
}

/// Also checks that each line's other end has the same text.
fn by_suikou(review: &Review) -> BTreeSet<Line> {
    let files = outline(review)["files"].clone();
    let line_of = |file: &Value, is_new: bool, number: u64| {
        let name = format!("{}:{}", if is_new { "HEAD" } else { "main" }, text(&file["path"]));
        review.user.git(&["show", &name]).lines().nth(number as usize - 1).map(str::to_owned)
    };
    let mut moved = BTreeSet::new();
    for file in files.as_array().unwrap() {
        for run in file["moved"].as_array().unwrap() {
            let number = |key: &str| run[key].as_u64().unwrap();
            let is_new = run["side"] == "new";
            let other = &files[number("other_file") as usize];
            assert_eq!(
                line_of(file, is_new, number("line")),
                line_of(other, !is_new, number("other_line"))
            );
            for line in number("line")..number("line") + number("length") {
                moved.insert((text(&file["path"]), is_new, line));
            }
        }
    }
    moved
}

#[test]
fn the_same_lines_have_moved_as_in_git_within_and_across_files() {
    for seed in 0..8 {
        let mut random = Random::seeded(seed);
        let line = |file: usize, number: usize| match number % 7 {
            0 => format!("f{file}x{number}\n"),
            _ => format!("let value_{file}_{number} = compute();\n"),
        };
        let mut files =
            Vec::from_iter((0..3).map(|file| Vec::from_iter((0..120).map(|n| line(file, n)))));
        let write = |ana: &User, files: &[Vec<String>]| {
            for (number, lines) in files.iter().enumerate() {
                ana.write(format!("{number}.rs"), lines.concat());
            }
            ana.commit("Write");
        };
        let ana = User::new();
        write(&ana, &files);
        ana.git(&["checkout", "-qb", "topic"]);
        // Far apart, so that both diffs agree on which lines stayed where they were.
        for from in 0..3 {
            let start = 90 + random.below(8);
            let mut block = Vec::from_iter(files[from].drain(start..start + 1 + random.below(8)));
            if random.below(2) == 0 {
                let edited = random.below(block.len());
                block[edited] = format!("edited_in_the_move({from});\n");
            }
            let at = random.below(4) + from * 14;
            files[random.below(3)].splice(at..at, block);
        }
        write(&ana, &files);
        let expected = by_git(&ana);
        assert!(!expected.is_empty());
        assert_eq!(by_suikou(&ana.create_diff(&[])), expected, "seed {seed}");
    }
}

#[test]
fn a_few_short_lines_have_not_moved_and_sizes_are_gits() {
    let ana = User::new();
    ana.write("c.txt", "}\nelse\n").commit("Add c");
    ana.git(&["checkout", "-qb", "topic"]);
    ana.write("c.txt", "").write("b.txt", "bee\n}\nelse\nmore\n").commit("Move");
    let review = ana.create_diff(&[]);
    assert_eq!((by_suikou(&review), by_git(&ana)), (BTreeSet::new(), BTreeSet::new()));
    let files = &outline(&review)["files"];
    assert_eq!((column(files, "added"), column(files, "removed")), (json!([3, 0]), json!([0, 2])));
}
