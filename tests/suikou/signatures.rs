//! Signed verdicts, with OpenSSH as the oracle.

use crate::{
    gate::documented,
    policy::{POLICY, refusal},
    support::*,
    sync::join,
};

const SIGNERS: &str = ".suikou/allowed_signers";

/// Ana's shared review, and Bo's copy of it. Only Bo's key is listed.
fn signed_team(policy: &str) -> (Review, Review, User) {
    let ana = User::new();
    let key = ana.stranger("bo").make_key("ed25519");
    ana.write(POLICY, format!("signed = true\n{policy}"));
    ana.write(SIGNERS, format!("bo@example.com {key}\n")).commit("Add a policy");
    let origin = ana.add_origin();
    let review = ana.clone().with_topic().create_diff(&[]);
    ana.ok(&["push", &review.id]);
    let bo = join(&origin, "bo", &review, "");
    bo.user.git(&["config", "--global", "user.signingKey", "~/key"]);
    (review, bo, origin)
}

/// Ana's own review, with her key listed by this line, in which `KEY` stands for it.
fn signed_alone(kind: &str, line: &str) -> Review {
    let ana = User::new();
    let line = line.replace("KEY", &ana.make_key(kind));
    ana.write(POLICY, "signed = true").write(SIGNERS, line).commit("Add a policy");
    ana.with_topic().create_diff(&[])
}

fn submit_and_pull(bo: &Review, ana: &Review, verdict: &str) -> String {
    let id = text(&bo.submit(verdict)["id"]);
    bo.user.ok(&["sync"]);
    ana.user.ok(&["pull"]);
    id
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_signed_approval_passes_and_anyone_can_verify_it() {
    let (ana, bo, origin) = signed_team("");
    let id = submit_and_pull(&bo, &ana, "approve");
    assert!(ana.is_approved());
    assert_eq!(
        ana.user.ok(&["gate", "HEAD"])["approvers"],
        json!([{ "name": "bo", "email": "bo@example.com", "verified": true }])
    );
    let recipe = documented("Verify a verdict").replace("/tmp/", "$TMPDIR/");
    ana.user.shell(&format!("review={} id={id}\n{recipe}", ana.id)).succeeded().prints("Good");
    let added = origin.git(&["diff-tree", "-r", "--name-only", &ana.reference()]);
    assert!(added.contains(&stored_path("signatures", &id, "sig")), "{added}");
    assert!(added.contains(&stored_path("submissions", &id, "json")));

    assert!(ana.page("").contains("Verified"));
    assert!(
        ana.user.git(&["notes", "--ref=suikou", "show", "HEAD"]).contains("round 1 (verified)")
    );
    ana.assert_records_valid();
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn an_unsigned_approval_under_anothers_name_neither_approves_nor_lifts_a_veto() {
    let (ana, bo, _) = signed_team("");
    ana.forge_approval("bo");
    assert_eq!(ana.blockers(), json!(["approvals", "unsigned"]));
    assert_eq!(refusal(&ana.user), json!(["approvals", "unsigned"]));
    assert!(ana.page("").contains("Not verified"));

    let veto = submit_and_pull(&bo, &ana, "request_changes");
    ana.forge_approval("bo");
    ana.forge("changes", "bo", json!({ "kind": "dismiss", "round": 1, "submissions": [veto] }));
    assert_eq!(refusal(&ana.user), json!(["veto", "unsigned"]));

    // Bo's own approval has to reach past the forged ones.
    ana.user.ok(&["sync"]);
    bo.user.ok(&["pull"]);
    submit_and_pull(&bo, &ana, "approve");
    ana.forge_approval("eve");
    ana.user.ok(&["gate", "HEAD"]);
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_key_counts_only_for_the_email_that_it_is_listed_for() {
    let (ana, bo, _) = signed_team("");
    ana.user.make_key("ed25519");
    ana.submit("approve");
    ana.submit_as("bo", "approve");
    bo.submit_as("cy", "approve");
    bo.user.ok(&["sync"]);
    ana.user.ok(&["pull"]);
    let refused = ana.user.fails(&["gate", "HEAD"], "not_approved").json().to_string();
    for name in ["ana", "bo", "cy"] {
        assert!(refused.contains(&format!("not listed for {name}@example.com")), "{refused}");
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_veto_counts_without_a_good_signature() {
    let (ana, bo, _) = signed_team("");
    submit_and_pull(&bo, &ana, "approve");
    ana.user.make_key("ed25519");
    let veto = ana.submit_as("eve", "request_changes");
    assert_eq!(refusal(&ana.user), json!(["veto"]));

    ana.user.ok(&["sync"]);
    bo.user.ok(&["pull"]);
    bo.act(json!({ "action": "dismiss", "id": veto["id"], "reason": "Unknown here" }));
    assert!(bo.is_approved());
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_signature_that_is_copied_to_another_record_or_review_is_refused() {
    let (ana, bo, _) = signed_team("");
    let id = submit_and_pull(&bo, &ana, "approve");
    let signature = ana.stored_file(&stored_path("signatures", &id, "sig"));
    let record = ana.stored_file(&stored_path("submissions", &id, "json"));

    ana.user.edit("a.txt", "ten", "evil").commit("Unseen");
    ana.update();
    let forged = ana.forge_approval("bo");
    ana.tamper(&stored_path("signatures", &forged, "sig"), Some(&signature));
    ana.user.fails(&["gate", "HEAD"], "not_approved");
    assert!(ana.export()["blockers"].to_string().contains("a signature that does not fit"));

    let other = ana.user.create_diff(&[]);
    other.tamper(&stored_path("submissions", &id, "json"), Some(&record));
    other.tamper(&stored_path("signatures", &id, "sig"), Some(&signature));
    assert!(!other.is_approved());
    ana.user.fails(&["gate", "HEAD"], "not_approved");
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_signed_dismissal_does_nothing_in_another_review() {
    let first = signed_alone("ed25519", "ana@example.com KEY");
    let second = first.user.create_diff(&[]);
    for review in [&first, &second] {
        review.submit("approve");
        review.tamper("submissions/00/broken.json", Some("{"));
    }
    first.act(json!({ "action": "dismiss", "id": "broken" }));
    assert!(first.is_approved());
    for path in [first.stored("changes"), first.stored("signatures")].concat() {
        second.tamper(&path, Some(&first.stored_file(&path)));
    }
    assert_eq!(second.blockers(), json!(["unreadable_record"]));
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn an_edited_snapshot_is_not_approved() {
    let (ana, bo, _) = signed_team("");
    submit_and_pull(&bo, &ana, "approve");
    ana.user.edit("a.txt", "ten", "evil").git(&["commit", "-qa", "--amend", "--no-edit"]);
    let path = ana.stored("snapshots").into_iter().find(|path| path.ends_with("new/a.txt"));
    ana.tamper(&path.unwrap(), Some(&ana.user.read("a.txt")));
    ana.user.fails(&["gate", "HEAD"], "not_approved");
    assert!(!ana.is_approved());
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_change_cannot_add_the_signer_that_approves_it() {
    let (review, ..) = signed_team("");
    let ana = &review.user;
    ana.write(SIGNERS, format!("ana@example.com {}\n", ana.make_key("ed25519"))).commit("Add me");
    review.update();
    review.submit("approve");
    assert_eq!(review.blockers(), json!(["approvals", "unsigned"]));
    assert_eq!(refusal(ana), json!(["approvals", "unsigned"]));
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn one_key_is_one_person() {
    for (policy, names) in
        [("approvals = 2", &["bo", "cy"][..]), ("self_approval = false", &["bo"])]
    {
        let review =
            signed_alone("ed25519", "ana@example.com,bo@example.com KEY\ncy@example.com KEY");
        review.user.upstream(|main| _ = main.write(POLICY, format!("signed = true\n{policy}")));
        for name in names {
            review.submit_as(name, "approve");
        }
        assert_eq!(review.blockers(), json!(["approvals"]), "{policy}");
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn the_list_of_signers_means_what_it_means_to_openssh() {
    let review = signed_alone("ed25519", "ana@example.com KEY");
    let ana = &review.user;
    let id = text(&review.submit("approve")["id"]);
    ana.write("../record", review.stored_file(&stored_path("submissions", &id, "json")));
    ana.write("../record.sig", review.stored_file(&stored_path("signatures", &id, "sig")));
    let key = ana.shell("cat ~/key.pub").stdout.trim().to_owned();
    let mut results = Vec::new();
    for line in [
        "# A comment\n\n  ana@example.com\tKEY a comment's \"end",
        "nonsense\nbo@example.com,ana@example.com KEY",
        "\"ana@example.com\" KEY",
        "*@example.com KEY",
        "an?@example.com,!bo@* KEY",
        "*@example.com,!ana@* KEY",
        "a.a@example.com KEY",
        "#ana@example.com KEY",
        "KEY ana@example.com",
        "ana@example.com namespaces=\"git\" KEY",
        "ana@example.com namespaces=\"git,sui*\" KEY",
        "ana@example.com valid-before=\"20200101\" KEY",
        "ana@example.com valid-after=\"202001010000Z\",valid-before=\"21000101\" KEY",
        "ana@example.com valid-after=\"21000101\" KEY",
        "ana@example.com cert-authority KEY",
        "ana@example.com no-such-option KEY",
    ] {
        let signers = format!("{}\n", line.replace("KEY", &key));
        ana.upstream(|main| _ = main.write(SIGNERS, &signers));
        let verify = "ssh-keygen -Y verify -f ../signers -I ana@example.com -n suikou -s ../record.sig < ../record";
        let is_good = ana.write("../signers", &signers).shell(verify).status == Some(0);
        assert_eq!(review.is_approved(), is_good, "{line}");
        results.push(is_good);
    }
    assert_eq!(results.iter().filter(|is_good| **is_good).count(), 7);
    ana.run(&["policy", "show"]).says("line 1: it has an unknown option");

    ana.upstream(|main| _ = main.write(SIGNERS, format!("\u{feff}Ana@Example.com {key}\r\n")));
    assert!(review.is_approved());
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn every_usual_kind_of_key_signs() {
    for kind in ["rsa -b 2048", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521"] {
        let review = signed_alone(kind, "ana@example.com KEY");
        review.submit("approve");
        assert!(review.is_approved(), "{kind}");
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_key_in_an_agent_signs_through_gits_program() {
    let review = signed_alone("ed25519", "ana@example.com KEY");
    let ana = &review.user;
    let script = "#!/bin/sh\nexec ssh-agent sh -c 'ssh-add -q ~/hidden && exec ssh-keygen \"$@\"' - \"$@\"\n";
    let program = ana.script("../signer", script);
    ana.git(&["config", "gpg.ssh.program", program.to_str().unwrap()]);
    ana.shell("mv ~/key ~/hidden").succeeded();
    for setting in [
        "git config --global user.signingKey \"key::$(cat ~/key.pub)\"",
        "git config --global user.signingKey ~/key.pub",
        "git config --global --unset user.signingKey; git config gpg.ssh.defaultKeyCommand 'cat ~/key.pub'",
    ] {
        ana.shell(setting).succeeded();
        review.submit("comment");
        assert!(!review.is_approved());
        review.submit("approve");
        assert!(review.is_approved(), "{setting}");
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn if_signing_fails_nothing_is_published_and_the_drafts_stay() {
    let review = signed_alone("ed25519", "ana@example.com KEY");
    let ana = &review.user;
    review.comment("a.txt", (10, 10), "Kept", "draft");
    let tip = review.tip();
    for setting in [
        "git config --global --unset user.signingKey",
        "git config user.signingKey 3AA5C34371567BD2",
        "cp -p ~/key ~/locked; ssh-keygen -qp -N secret -f ~/locked; git config user.signingKey ~/locked",
        "git config user.signingKey ~/key; git config gpg.ssh.program true",
    ] {
        ana.shell(setting).succeeded();
        review.refuses(json!({ "action": "submit", "verdict": "approve" }), "signing_failed");
        assert_eq!(
            (review.tip(), &review.state()["drafts"]),
            (tip.clone(), &json!(1)),
            "{setting}"
        );
    }
    ana.git(&["config", "--unset", "gpg.ssh.program"]);
    review.submit("approve");
    assert_eq!(column(&review.comments(&[]), "body"), json!(["Kept"]));
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn init_lists_the_users_own_key() {
    for setting in ["~/key", "~/key.pub", "\"key::$(cat ~/key.pub)\""] {
        let ana = User::new();
        let key = ana.make_key("ed25519");
        ana.shell(&format!("git config user.signingKey {setting}")).succeeded();
        ana.ok(&["policy", "init"]);
        assert!(
            ana.read(SIGNERS).ends_with(&format!("ana@example.com namespaces=\"suikou\" {key}\n"))
        );
        ana.commit("Add a policy");
        let fingerprint = text(&ana.ok(&["policy", "show"])["signers"][0]["fingerprint"]);
        ana.shell("ssh-keygen -lf ~/key.pub").prints(&fingerprint);
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn the_servers_hook_enforces_a_signed_policy() {
    let (ana, bo, origin) = signed_team("self_approval = false");
    origin.script("hooks/pre-receive", &documented("hooks/pre-receive"));
    ana.forge_approval("bo");
    ana.user.ok(&["sync"]);
    let refused = ana.user.try_git(&["push", "origin", "topic:main"]).says("is not signed");
    assert_eq!(refused.status, Some(1));
    submit_and_pull(&bo, &ana, "approve");
    ana.user.git(&["push", "-q", "origin", "topic:main"]);
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn every_signature_of_a_long_review_is_read() {
    let review = signed_alone("ed25519", "ana@example.com KEY");
    for _ in 0..30 {
        review.submit("approve");
        assert_eq!(review.state()["approved"], true);
        review.submit("comment");
        assert_eq!(review.state()["approved"], false);
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_verified_approver_has_the_name_that_was_signed() {
    let (ana, bo, _) = signed_team("");
    ana.user.make_key("ed25519");
    ana.user.git(&["config", "user.name", "Mallory"]);
    ana.user.git(&["config", "user.email", "bo@example.com"]);
    ana.submit("approve");
    bo.user.ok(&["pull"]);
    submit_and_pull(&bo, &ana, "approve");
    assert_eq!(column(&ana.user.ok(&["gate", "HEAD"])["approvers"], "name"), json!(["bo"]));
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_comment_in_another_encoding_drops_no_signer() {
    let ana = User::new();
    let line = format!("ana@example.com {}\n", ana.make_key("ed25519"));
    ana.write(POLICY, "signed = true").write(SIGNERS, [b"# Ren\xe9\n", line.as_bytes()].concat());
    ana.commit("Add a policy");
    let review = ana.with_topic().create_diff(&[]);
    review.submit("approve");
    assert!(review.is_approved());
}
