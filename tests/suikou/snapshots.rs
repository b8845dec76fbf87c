//! Snapshots of large files take little memory, and an unchanged file is not read again.

use std::{fs, thread::sleep, time::Duration};

use crate::support::*;

/// Waits until the files are old enough for their ids to be cached.
fn settle() {
    sleep(Duration::from_millis(150));
}

/// The id that the latest snapshot has for `path`, once one has been taken of now.
fn snapshotted(review: &Review, path: &str) -> String {
    review.update();
    let stored = review.stored("snapshots");
    let file = stored.iter().rfind(|file| file.ends_with(&format!("/new/{path}"))).unwrap();
    review.user.git(&["rev-parse", &format!("{}:{file}", review.reference())])
}

#[track_caller]
fn assert_stored_as_git_would(review: &Review, path: &str) {
    assert_eq!(snapshotted(review, path), review.user.git(&["hash-object", path]));
}

fn objects(user: &User) -> String {
    user.shell("find .git/objects -type f | sort").succeeded().stdout
}

/// Six files, which together do not fit in the memory that is set aside for them.
fn write_large_files(user: &User, line_ending: &str) {
    for number in 0..6 {
        let line = format!("{}{line_ending}", number.to_string().repeat(1023));
        user.write(format!("{number}.dat"), line.repeat(7 << 10));
    }
}

/// The bytes that a command and its children read.
#[cfg(target_os = "linux")]
fn bytes_read(user: &User, arguments: &str) -> u64 {
    let script = format!("suikou {arguments} > /dev/null && grep rchar /proc/$$/io; true");
    user.shell(&script).stdout.trim().strip_prefix("rchar: ").unwrap().parse().unwrap()
}

#[test]
fn files_beyond_the_memory_for_them_are_stored_whole() {
    for line_ending in ["\n", "\r\n"] {
        let ana = User::new();
        ana.git(&["config", "core.autocrlf", "input"]);
        write_large_files(&ana, line_ending);
        let review = ana.worktree(&[]);
        for number in 0..6 {
            assert_stored_as_git_would(&review, &format!("{number}.dat"));
        }
        ana.assert_sound();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_unchanged_file_is_not_read_again() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    ana.write("plain", "a\n".repeat(1 << 20));
    fs::remove_file(ana.dir.join("b.txt")).unwrap();
    settle();
    let show = format!("review show {}", review.id);
    assert!(bytes_read(&ana, &show) > 2 << 20);
    assert!(bytes_read(&ana, &show) < 1 << 20);

    review.update();
    let selection = ana.select("plain");
    for command in
        [&show, "review --worktree --timeout 0", &format!("review update {}", selection.id)]
    {
        assert!(bytes_read(&ana, command) < 1 << 20, "{command}");
    }
}

#[test]
fn a_file_that_is_known_only_by_its_id_is_shown_and_no_object_is_written() {
    let ana = User::on_topic();
    ana.git(&["config", "core.autocrlf", "input"]);
    let review = ana.worktree(&[]);
    ana.write("plain", "one\n").write("converted", "two\r\n");
    settle();
    let before = objects(&ana);
    let diff = || ana.run(&["review", "diff", &review.id]).succeeded().stdout;
    let first = diff();
    assert!(first.contains("+one") && first.contains("+two"), "{first}");
    assert_eq!(diff(), first);
    assert_eq!(objects(&ana), before);

    assert_stored_as_git_would(&review, "plain");
    assert_stored_as_git_would(&review, "converted");
    ana.assert_sound();
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_ends_an_approval() {
    let ana = User::new();
    ana.write("new", "good\n");
    settle();
    let review = ana.worktree(&[]);
    review.submit("approve");
    assert!(review.is_approved());
    ana.shell("cp -p new ~/old; echo evil > new; touch -r ~/old new").succeeded();
    assert!(!review.is_approved());
}

#[test]
fn deleting_or_damaging_the_cache_changes_no_answer() {
    let ana = User::new();
    let id = ana.write("new", "good\n").git(&["hash-object", "new"]);
    settle();
    let review = ana.worktree(&[]);
    review.submit("approve");
    let expected = review.export();
    let folder = ana.dir.join(".git/suikou/cache");
    let mut caches = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let cache = caches.find(|path| path.to_string_lossy().contains("/files-")).unwrap();

    let sound = fs::read(&cache).unwrap();
    let at = sound.windows(id.len()).position(|window| window == id.as_bytes()).unwrap();
    let mut other_id = sound.clone();
    other_id[at..at + 8].copy_from_slice(b"00000000");
    for damaged in [&other_id[..], &sound[..sound.len() / 2], b"", b"\xff\0garbage"] {
        fs::write(&cache, damaged).unwrap();
        assert_eq!(review.export(), expected);
    }
    fs::remove_dir_all(&folder).unwrap();
    assert_eq!(review.export(), expected);
    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "no folder").unwrap();
    assert_eq!(review.export(), expected);
}

#[test]
fn a_cached_file_follows_every_change_of_attributes_and_filters() {
    let ana = User::new();
    ana.write("text", "abc $Id: 1 $\r\n").write("binary", "abc\0\r\n");
    ana.script("../clean", "tr a x");
    settle();
    let review = ana.worktree(&[]);
    for step in [
        "git config core.autocrlf input",
        "echo 'text -text' > .gitattributes",
        "echo '* text' > .gitattributes",
        "echo '* text=auto eol=lf' > .gitattributes",
        "echo '* eol=lf' > .gitattributes",
        "echo 'text ident' > .git/info/attributes",
        "echo 'text filter=mine' > .git/info/attributes",
        "git config filter.mine.clean 'tr a y'",
        "git config --global filter.mine.clean ../clean; git config --unset filter.mine.clean",
        "echo 'echo more' >> ../clean",
        "rm .gitattributes .git/info/attributes; git config core.autocrlf false",
    ] {
        ana.shell(step).succeeded();
        println!("{step}");
        assert_stored_as_git_would(&review, "text");
        assert_stored_as_git_would(&review, "binary");
    }
}

#[test]
fn a_filtered_file_follows_a_change_of_the_filters_key() {
    let ana = User::new();
    ana.write(".gitattributes", "secret filter=hide\n").write("secret", "abc\n");
    ana.git(&["config", "filter.hide.clean", "tr a $(cat ~/key)"]);
    ana.write(ana.home.join("key"), "x");
    settle();
    let review = ana.worktree(&[]);
    let with_old_key = snapshotted(&review, "secret");
    review.submit("approve");
    assert!(review.is_approved());

    ana.write(ana.home.join("key"), "y");
    assert!(!review.is_approved());
    assert_ne!(snapshotted(&review, "secret"), with_old_key);
    assert_stored_as_git_would(&review, "secret");
}

#[test]
fn a_snapshot_holds_files_as_they_were_read_though_they_change_before_it_is_written() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    write_large_files(&ana, "\n");
    let id = ana.git(&["hash-object", "5.dat"]);
    settle();
    review.ok("show", &[]);
    // A filter runs after the other files have been read.
    ana.write(".gitattributes", "trigger filter=edit\n").write("trigger", "x");
    ana.git(&["config", "filter.edit.clean", "for f in *.dat; do echo edited > $f; done; cat"]);
    ana.event(&[]);
    assert_eq!(ana.git(&["cat-file", "-s", &id]), (7 << 20).to_string());
    ana.assert_sound();
}

#[test]
fn a_large_untracked_file_that_keeps_changing_is_named_until_it_is_ignored() {
    let ana = User::on_topic();
    let event_with = |version: &str| {
        ana.write("app.db", version.repeat(2 << 20)).write("small.rs", version);
        ana.run(&["review", "--worktree", "--timeout", "0"]).succeeded()
    };
    ana.write("steady.png", "x".repeat(3 << 20));
    assert_eq!(event_with("1").json()["warning"], Value::Null);

    let event = event_with("2").says("app.db (2 MiB)").json();
    let warning = text(&event["warning"]);
    assert!(warning.ends_with("`.gitignore` or `.git/info/exclude`."), "{warning}");
    let id = text(&event["reviewId"]);
    ana.run(&["review", "update", &id]).succeeded().says("app.db");
    assert!(ana.viewer().get(&format!("/reviews/{id}")).body.contains("has changed again"));

    ana.write(".git/info/exclude", "app.db\n");
    assert_eq!(event_with("3").json()["warning"], Value::Null);
}
