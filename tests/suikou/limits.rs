//! Input past a limit gets a refusal that names it, and arbitrary input never a panic.

use std::{ffi::OsStr, fs::File, os::unix::ffi::OsStrExt};

use crate::support::*;

/// Runs `script` with half a gigabyte of data and 20 s of processor time.
fn capped(user: &User, script: &str) -> Ran {
    user.shell(&format!("ulimit -d 500000; ulimit -t 20; {script}"))
}

#[test]
fn a_huge_untracked_file_is_listed_not_read_and_not_covered() {
    let ana = User::on_topic();
    File::create(ana.dir.join("data.bin")).unwrap().set_len(2 << 30).unwrap();
    let review = ana.review(&text(
        &capped(&ana, "suikou review --worktree --timeout 0").succeeded().json()["reviewId"],
    ));
    let files =
        ana.run(&["review", "files", &review.id]).says("file_bytes").json()["files"].clone();
    assert_eq!(column(&files, "too_large"), json!([false, true]));
    assert!(
        review.section("data.bin").contains("file_bytes")
            && review.stored("snapshots").iter().all(|path| !path.ends_with("data.bin"))
    );
    review.submit("approve");
    assert_eq!(
        (review.is_approved(), ana.event(&[])["uncovered"].clone()),
        (true, json!(["data.bin"]))
    );

    let alone = ana
        .review(&text(&capped(&ana, "suikou review create --files data.bin").json()["review_id"]));
    alone.submit("approve");
    assert!(!alone.is_approved());
}

#[test]
fn a_committed_oversized_file_is_covered_by_its_id() {
    let ana = User::on_topic();
    ana.configure("[limits]\nfile_bytes = 1000").write("big", "x".repeat(2000)).commit("Big");
    let reviews = [ana.create_diff(&[]), ana.worktree(&[]), ana.select("big")];
    for review in &reviews {
        review.submit("approve");
        assert!(review.is_approved() && review.export()["uncovered"] == json!([]));
        assert!(review.stored("snapshots").iter().all(|path| !path.ends_with("/big")));
    }
    ana.write("big", "y".repeat(2001));
    assert!(!reviews[1].is_approved() && !reviews[2].is_approved());
    ana.commit("Other bytes");
    assert!(reviews.iter().all(|review| !review.is_approved()));
}

#[test]
fn an_oversized_edit_to_a_file_outside_the_change_is_uncovered() {
    let ana = User::on_topic();
    let review =
        ana.configure("[limits]\nfile_bytes = 1000").write("b.txt", "x".repeat(2000)).worktree(&[]);
    review.submit("approve");
    assert_eq!(
        (review.is_approved(), review.export()["uncovered"].clone()),
        (true, json!(["b.txt"]))
    );
}

#[test]
fn two_thousand_files_take_no_more_git_processes_than_a_hundred() {
    let processes = |files: usize| {
        let ana = User::new();
        (0..files).for_each(|number| {
            _ = ana.write(format!("d{}/f{number}", number % 40), format!("{number}\r\n"))
        });
        let count = ana.count_git(&["review", "--worktree", "--timeout", "0"]);
        assert_eq!(ana.worktree(&[]).paths().as_array().unwrap().len(), files);
        ana.assert_sound();
        count
    };
    assert_eq!(processes(2000), processes(100));
}

#[test]
fn a_lock_file_and_a_one_line_file_are_folded_and_come_in_parts() {
    let ana = User::new();
    ana.write(".gitattributes", "gen.rs linguist-generated\n").commit("Mark generated code");
    ana.write("Cargo.lock", lines(30_000))
        .write("min.js", "var a=1;".repeat(130_000))
        .write("gen.rs", "x\n");
    let review = ana.worktree(&[]);
    for (path, label) in
        [("Cargo.lock", "Lock file"), ("min.js", "Very long lines"), ("gen.rs", "Generated")]
    {
        let folded = ana.viewer().get(&format!("/reviews/{}/file?path={path}", review.id)).body;
        assert!(folded.contains(label) && !folded.contains("data-line"), "{path}");
        let unfolded = ana
            .viewer()
            .get(&format!("/reviews/{}/file?path={path}&folded=false&highlight", review.id))
            .body;
        assert!(
            unfolded.matches('<').count() < 2000 && unfolded.contains("data-line=\"1\""),
            "{path}"
        );
    }
}

#[test]
fn a_body_a_payload_nesting_and_a_file_count_past_the_limit_are_refused_by_name() {
    let ana = User::on_topic();
    let review = ana.worktree(&[]);
    let thread = review.comment("a.txt", (1, 1), "Go", "now");
    let tip = review.tip();
    capped(&ana, &format!("yes | suikou comment reply {thread}"))
        .failed("too_large")
        .says("1048576")
        .says("comment_bytes");
    capped(&ana, "suikou review --push /dev/zero")
        .failed("too_large")
        .says("16777216")
        .says("request_bytes");
    let nested = format!("{{\"extra\": {}}}", "[".repeat(1_000_000));
    ana.write("../nested.json", &nested);
    capped(&ana, "suikou review --push ../nested.json").failed("too_large").says("128");
    assert_eq!(
        ana.viewer().post(&format!("/api/reviews/{}/actions", review.id), nested.as_bytes()).json()
            ["error"],
        "too_large"
    );
    review.refuses(json!({ "action": "comment", "body": "x".repeat((1 << 20) + 1) }), "too_large");

    (0..20_001).for_each(|number| _ = File::create(ana.dir.join(format!("f{number}"))).unwrap());
    for command in ["review --worktree --new", "review create --files ."] {
        capped(&ana, &format!("suikou {command}"))
            .failed("too_large")
            .says("20000")
            .says("limits.files");
    }
    assert_eq!(ana.git(&["for-each-ref", "--format=%(objectname)", "refs/suikou"]), tip);
}

/// `sample` with a few bytes replaced, inserted or cut, or a value swapped for an extreme one.
fn mangle(random: &mut Random, sample: &[u8]) -> Vec<u8> {
    const PIECES: [&[u8]; 12] = [
        b"\0",
        b"\xff",
        b"\"",
        b"{",
        b"-1",
        b"0",
        b"4294967295",
        b"18446744073709551615",
        b"null",
        b"../",
        b"\\u0000",
        "\u{202e}é".as_bytes(),
    ];
    let mut bytes = sample.to_vec();
    for _ in 0..=random.below(2) {
        let digits: Vec<_> = (0..bytes.len())
            .filter(|at| bytes[*at].is_ascii_digit() && bytes[..*at].ends_with(b": "))
            .collect();
        let at = if !digits.is_empty() && random.below(2) == 0 {
            digits[random.below(digits.len())]
        } else {
            random.below(bytes.len() + 1)
        };
        let end = bytes.len().min(at + random.below(3));
        let piece = if random.below(4) == 0 {
            vec![random.below(256) as u8]
        } else {
            PIECES[random.below(PIECES.len())].to_vec()
        };
        bytes.splice(at..end, piece);
    }
    bytes
}

#[test]
fn arbitrary_bytes_in_records_never_panic() {
    let (ana, mut random) = (User::on_topic(), Random::seeded(7));
    let review = ana.create_diff(&[]);
    let thread = review.comment("a.txt", (9, 10), "Go", "draft");
    review.submit("request_changes");
    review.reply(&thread, "Done");
    review.resolve(&thread);
    ana.edit("a.txt", "ten", "TEN").commit("Fix");
    review.update();
    let (tip, records) = (
        review.tip(),
        review.stored(".").into_iter().filter(|path| path.ends_with(".json")).collect::<Vec<_>>(),
    );
    for _ in 0..120 {
        let path = &records[random.below(records.len())];
        review.tamper(
            path,
            Some(&String::from_utf8_lossy(&mangle(
                &mut random,
                format!("{:#}", review.record(path)).as_bytes(),
            ))),
        );
        for arguments in [
            &["review", "export", &review.id, "--all"][..],
            &["comment", "reply", &thread, "--body", "Again"],
        ] {
            let ran = ana.run(arguments);
            assert!(matches!(ran.status, Some(0 | 1)) && ran.json().is_object());
        }
        assert!(ana.viewer().get(&format!("/reviews/{}?since=start", review.id)).status < 500);
        ana.git(&["update-ref", &review.reference(), &tip]);
    }
}

#[test]
fn arbitrary_bytes_in_payloads_requests_and_arguments_never_panic() {
    let (ana, mut random) = (User::on_topic(), Random::seeded(8));
    let review = ana.write("doc.md", "# T\n\n- a\n").worktree(&[]);
    let (thread, viewer) = (review.comment("a.txt", (10, 10), "Go", "now"), ana.viewer());
    let payload = json!({ "replies": [{ "threadId": thread, "body": "x" }], "comments": [{ "file": "a.txt", "range": { "startLine": 1, "endLine": 2 }, "body": "y" }] });
    let action = json!({ "action": "comment", "path": "doc.md", "start_line": 1, "end_line": 3, "body": "```suggestion\nz\n```", "send": "now" });
    let commands: [&[&str]; 5] = [
        &["review", "export", &review.id, "--rounds", "1-2"],
        &["review", "create", "--files", "a.txt,doc.md", "--name", "Name"],
        &["review", "create-diff", "--base", "main~0", "--head", "topic"],
        &["comment", "reply", &thread[26..], "--body", "Body"],
        &["gate", "topic", "--base", "main"],
    ];
    for _ in 0..120 {
        let ran = ana.pipe(
            &["review", "--push", "-", "--timeout", "0"],
            &mangle(&mut random, format!("{payload:#}").as_bytes()),
        );
        assert!(matches!(ran.status, Some(0 | 1)) && ran.json().is_object());
        assert!(
            viewer
                .post(
                    &format!("/api/reviews/{}/actions", review.id),
                    &mangle(&mut random, format!("{action:#}").as_bytes())
                )
                .status
                < 500
        );
        for query in [
            "file?path=a.txt&open=n1-9,o3-4&line=n2-2&blocks=0,1&since=1",
            "quote?path=doc.md&start=1&end=2",
            "search?q=line",
        ] {
            let escape = |byte: u8| {
                if byte.is_ascii_graphic() {
                    char::from(byte).to_string()
                } else {
                    format!("%{byte:02x}")
                }
            };
            let query: String =
                mangle(&mut random, query.as_bytes()).into_iter().map(escape).collect();
            assert!(viewer.get(&format!("/reviews/{}/{query}", review.id)).status < 500, "{query}");
        }
        let mut arguments: Vec<Vec<u8>> = commands[random.below(commands.len())]
            .iter()
            .map(|word| word.as_bytes().to_vec())
            .collect();
        let victim = 1 + random.below(arguments.len() - 1);
        arguments[victim] =
            mangle(&mut random, &arguments[victim]).into_iter().filter(|byte| *byte != 0).collect();
        let mut command = ana.suikou(&[]);
        command.args(arguments.iter().map(|bytes| OsStr::from_bytes(bytes)));
        assert!(matches!(Running::start(command, Some(b"")).finish().status, Some(0..=2)));
    }
    ana.assert_sound();
}
