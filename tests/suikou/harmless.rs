//! Reviews leave the user's own `git fetch`, `gc`, `fsck` and `commit` working as they did.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::symlink},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use crate::support::*;

/// More than the 256 unknown commits after which git stops negotiating, and than one more batch.
const MANY_REPLIES: usize = 520;

/// A project of 300 kB that was last changed a while ago, and its remote.
fn project_with_history() -> (User, User) {
    let ana = User::init(&[]);
    let mut random = Random::seeded(1);
    let noise: Vec<u8> = (0..300_000).map(|_| random.below(256) as u8).collect();
    ana.write("noise", noise).write("a.txt", lines(30));
    // With both dates fixed, every such project has the same ids, and so packs of the same size.
    let commit = "export GIT_COMMITTER_DATE='2020-01-01 12:00' GIT_AUTHOR_DATE='2020-01-01 12:00'
        git add -A; git commit -qm Start";
    ana.shell(commit).succeeded();
    let origin = ana.add_origin();
    (ana, origin)
}

/// The size of the pack that `git fetch` receives for one empty commit.
fn bytes_of_own_fetch(user: &User, origin: &User) -> u64 {
    let advance = "export GIT_COMMITTER_DATE='2020-01-02 12:00' GIT_AUTHOR_DATE='2020-01-02 12:00'
        git update-ref refs/heads/main $(git commit-tree -p main -m Empty main^{tree})";
    origin.shell(advance).succeeded();
    user.shell("rm -f ~/pack; GIT_TRACE_PACKFILE=~/pack git fetch -q origin").succeeded();
    fs::metadata(user.home.join("pack")).unwrap().len()
}

#[test]
fn the_user_s_own_fetch_is_no_larger_for_having_reviews() {
    let (ana, origin) = project_with_history();
    let without_reviews = bytes_of_own_fetch(&ana, &origin);

    let (ana, origin) = project_with_history();
    let private = ana.select("a.txt");
    let thread = private.comment("a.txt", (1, 1), "Why?", "now");
    for number in 0..MANY_REPLIES {
        let reply = json!({ "action": "reply", "comment_id": thread, "body": number.to_string(), "send": "now" });
        let path = format!("/api/reviews/{}/actions", private.id);
        assert_eq!(ana.viewer().post(&path, reply.to_string().as_bytes()).status, 200);
    }
    ana.ok(&["push", &ana.select("a.txt").id]);
    let with_reviews = bytes_of_own_fetch(&ana, &origin);
    println!("{without_reviews} bytes without reviews, {with_reviews} with them");
    assert!(without_reviews < 1000);
    assert_eq!(with_reviews, without_reviews);
}

#[test]
fn every_commit_keeps_its_true_time_as_the_author_date() {
    let ana = User::on_topic();
    let bob = ana.add_origin().clone_as("bob", &[]);
    ana.configure("[sync]\nauto = false\n");
    bob.configure("[sync]\nauto = false\n");
    let review = ana.create_diff(&[]);
    let purged = ana.select("b.txt");
    ana.ok(&["push", &review.id, &purged.id]);
    bob.ok(&["pull"]);
    for user in [&ana, &bob] {
        user.review(&review.id).ok("rename", &["--name", &user.git(&["config", "user.name"])]);
    }
    bob.ok(&["sync"]);
    ana.ok(&["sync"]);
    review.submit("approve");
    purged.ok("delete", &["--purge"]);

    let log = ana.git(&["log", "--glob=refs/suikou", "--glob=refs/notes", "--format=%at %ct %s"]);
    for subject in ["Merge two copies", "Purge the review", "Derive the notes"] {
        assert!(log.contains(subject), "{log}");
    }
    let started: i64 = ana.git(&["log", "-1", "--format=%at", "main"]).parse().unwrap();
    for line in log.lines() {
        let dates: Vec<i64> = line.split(' ').take(2).map(|date| date.parse().unwrap()).collect();
        assert!(dates[0] >= started, "{line}");
        assert_eq!(dates[0] - dates[1], 1_000_000_000, "{line}");
    }
    ana.assert_sound();
}

fn loose_file(user: &User, id: &str) -> PathBuf {
    user.dir.join(".git/objects").join(&id[..2]).join(&id[2..])
}

fn age_objects(user: &User) {
    user.shell("find .git/objects -type f -exec touch -t 202001010000 {} +").succeeded();
}

fn is_recent(file: PathBuf) -> bool {
    let a_day_ago = SystemTime::now() - Duration::from_secs(24 * 60 * 60);
    fs::metadata(file).unwrap().modified().unwrap() > a_day_ago
}

/// What a `git gc` does last, if it found these packs expired before the review had its ref.
fn expire_cruft_packs(user: &User) {
    user.shell("for f in .git/objects/pack/*.mtimes; do chmod u+w $f; rm -f ${f%.mtimes}.*; done")
        .succeeded();
}

#[test]
fn a_file_that_only_a_cruft_pack_has_is_written_anew() {
    let ana = User::new();
    let blob = ana.write("c.txt", "sea\n").git(&["hash-object", "-w", "c.txt"]);
    age_objects(&ana);
    ana.git(&["gc", "-q", "--cruft", "--prune=never"]);
    assert!(!loose_file(&ana, &blob).exists());
    let review = ana.worktree(&[]);
    expire_cruft_packs(&ana);
    assert_eq!(review.paths(), json!(["c.txt"]));
    ana.assert_sound();
}

#[test]
fn the_files_of_an_abandoned_commit_are_written_anew() {
    let ana = User::on_topic();
    let head = ana.git(&["rev-parse", "HEAD"]);
    let abandon =
        "git checkout -q main; git branch -qD topic; git reflog expire --expire=now --all";
    ana.shell(abandon).succeeded();
    age_objects(&ana);
    ana.git(&["gc", "-q", "--cruft", "--prune=never"]);
    ana.create_diff(&["--base", "main", "--head", &head]);
    expire_cruft_packs(&ana);
    ana.assert_sound();
}

#[test]
fn what_a_snapshot_relies_on_gets_a_new_time_and_is_not_copied() {
    let ana = User::new();
    ana.write("loose", "one\n").write("packed", "two\n").write("other", "three\n");
    let pack = |name: &str| {
        let script =
            format!("git hash-object -w {name} | git pack-objects -q .git/objects/pack/pack");
        let hash = ana.shell(&script).succeeded().stdout;
        ana.dir.join(format!(".git/objects/pack/pack-{}.pack", hash.trim()))
    };
    let needed = pack("packed");
    let unrelated = pack("other");
    ana.git(&["prune-packed"]);
    let loose = ana.git(&["hash-object", "-w", "loose"]);
    age_objects(&ana);

    ana.select("loose,packed");
    assert!(is_recent(loose_file(&ana, &loose)));
    assert!(is_recent(needed));
    assert!(!is_recent(unrelated));
    assert!(!loose_file(&ana, &ana.git(&["hash-object", "packed"])).exists());
}

#[test]
fn a_borrowed_object_gets_its_new_time_where_it_is() {
    let ana = User::new();
    let bob = ana.stranger("bob");
    bob.git(&["clone", "-q", "--shared", ana.dir.to_str().unwrap(), "."]);
    age_objects(&ana);
    bob.select("b.txt");
    let blob = bob.git(&["rev-parse", "HEAD:b.txt"]);
    assert!(is_recent(loose_file(&ana, &blob)));
    assert!(!loose_file(&bob, &blob).exists());
}

/// Names on both sides of each of git's rules.
const NAMES: [&[u8]; 30] = [
    br".git\config",
    br"a\.git",
    br"a\.GIT. \b",
    br"a\git~1",
    br"a\b",
    br"a\..\b",
    br".gitx\config",
    b"GIT~1",
    b"git~2",
    b".git .",
    b".git:stream",
    b".git.x",
    ".g\u{200c}it".as_bytes(),
    "a\\.g\u{200c}it".as_bytes(),
    ".git\u{ffff}".as_bytes(),
    b".gitmodules",
    b".GitModules ",
    br"a\.gitmodules",
    br".gitmodules\a",
    ".gitmodule\u{feff}s".as_bytes(),
    b"gitmod~4",
    b"gitmod~5",
    b"gi7eba~9",
    b"gi7~1234",
    b"~1234567",
    b"gi7eb~1",
    b".gitattributes.",
    br"a\.gitattributes",
    b"gitatt~1",
    b"gi7d29~1",
];

/// Whether `git fsck --strict` passes a tree whose one entry has this name and `mode`.
fn fsck_accepts(oracle: &User, name: &[u8], mode: &str) -> bool {
    oracle.write("name", name);
    let script = format!(
        "rm -rf .git/objects/??; id=$(echo '#' | git hash-object -w --stdin); kind=blob
         if [ {mode} = 040000 ]; then id=$(printf '100644 blob %s\\tf' $id | git mktree); kind=tree; fi
         (printf '{mode} %s %s\\t' $kind $id; cat name; printf '\\0') | git mktree -z"
    );
    oracle.shell(&script).succeeded();
    oracle.try_git(&["fsck", "--strict"]).status == Some(0)
}

#[test]
fn exactly_the_names_that_fsck_refuses_are_left_out() {
    let ana = User::new();
    let oracle = User::init(&[]);
    let mut names = NAMES.to_vec();
    // Other systems have no names that are not UTF-8.
    if cfg!(target_os = "linux") {
        names.push(b".git\xff");
    }
    let mut refused = BTreeSet::new();
    let mut accepted = BTreeSet::new();
    for (index, name) in names.into_iter().enumerate() {
        for mode in ["100644", "120000", "040000"] {
            let folder = format!("new/{index}-{mode}");
            let path = ana.dir.join(&folder).join(OsStr::from_bytes(name));
            fs::create_dir_all(ana.dir.join(&folder)).unwrap();
            match mode {
                "100644" => fs::write(path, "#\n").unwrap(),
                "120000" => symlink("#", path).unwrap(),
                _ => drop(ana.write(path.join("f"), "#\n")),
            }
            let verdicts =
                if fsck_accepts(&oracle, name, mode) { &mut accepted } else { &mut refused };
            verdicts.insert(format!("{index}-{mode}"));
        }
    }
    assert!(refused.contains("0-100644"));

    let cases = |paths: &Value| -> BTreeSet<String> {
        let case = |path: &Value| text(path).split('/').nth(1).unwrap().to_owned();
        paths.as_array().unwrap().iter().map(case).collect()
    };
    for review in [ana.worktree(&[]), ana.select("new")] {
        assert_eq!(cases(&review.export()["uncovered"]), refused);
        assert_eq!(cases(&review.paths()), accepted);
    }
    ana.git(&["fsck", "--strict"]);
}

#[test]
fn a_refused_name_is_left_out_even_if_it_is_staged() {
    let ana = User::new();
    ana.write(r".git\config", "x\n").write("c.txt", "sea\n");
    ana.git(&["-c", "core.protectNTFS=false", "add", "-A"]);
    for options in [&[][..], &["--staged-only"]] {
        let review = ana.worktree(options);
        assert_eq!(review.paths(), json!(["c.txt"]));
        assert_eq!(review.export()["uncovered"], json!([r".git\config"]));
    }
    ana.assert_sound();
}

/// What `--check --staged-only` says in a pre-commit hook that first changes to `folder`.
fn check_in_hook(user: &User, folder: &str, commit_options: &[&str]) -> Value {
    let body = format!("cd {folder}; suikou review --check --staged-only > ~/answer; exit 1");
    let hook = user.script(user.home.join("hooks/pre-commit"), &body);
    let hooks = format!("core.hooksPath={}", hook.parent().unwrap().display());
    user.try_git(&[&["-c", &hooks, "commit", "-m", "Try"], commit_options].concat());
    let answer = fs::read(user.home.join("answer")).unwrap();
    fs::remove_file(user.home.join("answer")).unwrap();
    serde_json::from_slice::<Value>(&answer).unwrap()["changes"].clone()
}

#[test]
fn a_pre_commit_hook_checks_what_is_being_committed() {
    let ana = User::new();
    ana.git(&["worktree", "add", "-q", "../linked"]);
    for user in [ana.clone(), ana.at("../linked")] {
        user.write("b.txt", "edited\n").write("deep/untracked", "");
        assert_eq!(check_in_hook(&user, ".", &[]), false);
        assert_eq!(check_in_hook(&user, ".", &["-a"]), true);
        assert_eq!(check_in_hook(&user, ".", &["b.txt"]), true);
        // What is staged stays out of a commit of other paths.
        user.git(&["add", "b.txt"]);
        assert_eq!(check_in_hook(&user, ".", &["a.txt"]), false);
    }
    assert_eq!(check_in_hook(&ana, "deep", &[]), true);
    assert_eq!(check_in_hook(&ana, "deep", &["a.txt"]), false);
}

#[test]
fn a_hook_s_index_is_not_taken_for_that_of_another_checkout() {
    let ana = User::new();
    ana.clone_as("clone", &[]);
    ana.git(&["worktree", "add", "-q", "../linked"]);
    ana.write("b.txt", "edited\n");
    for other in ["../clone", "../linked"] {
        assert_eq!(check_in_hook(&ana, other, &["-a"]), false);
    }
}
