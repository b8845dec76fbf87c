//! Signed verdicts, with OpenSSH as the oracle.

use ssh_key::{
    HashAlg, LineEnding, PrivateKey, PublicKey, SigningKey, SshSig,
    public::{EcdsaPublicKey, KeyData, SkEcdsaSha2NistP256, SkEd25519},
    sha2::{Digest, Sha256},
};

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
    bo.user.git(&["config", "--global", "suikou.signingKey", "~/key"]);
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
    let approve_and_damage = |review: &Review| {
        review.submit("approve");
        review.tamper("submissions/00/broken.json", Some("{"));
    };
    approve_and_damage(&first);
    first.act(json!({ "action": "dismiss", "id": "broken" }));
    assert!(first.is_approved());
    let second = first.user.create_diff(&[]);
    approve_and_damage(&second);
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
        "ana@example.com no-touch-required KEY",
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
        "git config --global suikou.signingKey \"key::$(cat ~/key.pub)\"",
        "git config --global suikou.signingKey ~/key.pub",
        "git config --global --unset suikou.signingKey; git config gpg.ssh.defaultKeyCommand 'cat ~/key.pub'",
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
        "git config --global --unset suikou.signingKey",
        "git config suikou.signingKey 3AA5C34371567BD2",
        "cp -p ~/key ~/locked; ssh-keygen -qp -N secret -f ~/locked; git config suikou.signingKey ~/locked",
        "git config suikou.signingKey ~/key; git config gpg.ssh.program true",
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
        ana.shell(&format!("git config suikou.signingKey {setting}")).succeeded();
        let said = ana.run(&["policy", "init"]).succeeded().stderr;
        assert!(!said.contains("warning"), "{said}");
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

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn after_init_one_person_cannot_give_two_approvals() {
    let ana = User::new();
    ana.make_key("ed25519");
    ana.ok(&["policy", "init"]);
    ana.edit(POLICY, "approvals = 1", "approvals = 2").commit("Add a policy");
    let review = ana.with_topic().create_diff(&[]);
    review.submit("approve");
    review.submit_as("bo", "approve");
    assert_eq!(refusal(&review.user), json!(["approvals", "unsigned"]));
    review.user.run(&["policy", "show"]).succeeded().says("can give only 1");
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn without_a_key_the_steps_that_init_gives_lead_to_a_verified_approval() {
    let ana = User::new();
    ana.git(&["config", "--global", "user.signingKey", "3AA5C34371567BD2"]);
    let said = ana.run(&["policy", "init"]).succeeded().says("You have no SSH signing key").stderr;
    let steps: Vec<_> = said.split('`').skip(1).step_by(2).collect();
    let [name_it, make_it, list_it] = steps[..] else { panic!("{said}") };
    let make_it = format!("mkdir ~/.ssh; {make_it} -q -N '' -f ~/.ssh/id_ed25519");
    ana.shell(&[make_it.as_str(), name_it, list_it].join("\n")).succeeded();
    ana.commit("Add a policy");

    let review = ana.with_topic().create_diff(&[]);
    review.submit("approve");
    assert_eq!(review.user.ok(&["gate", "HEAD"])["approvers"][0]["verified"], true);
    assert_eq!(review.user.git(&["config", "user.signingKey"]), "3AA5C34371567BD2");
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn init_keeps_a_list_of_signers_and_gives_the_line_that_it_lacks() {
    let ana = User::new();
    let key = ana.make_key("ed25519");
    let old_key = format!("ana@example.com {}\n", ana.stranger("bo").make_key("ed25519"));
    ana.write(SIGNERS, &old_key).run(&["policy", "init"]).succeeded().says(&key);
    assert_eq!(ana.read(SIGNERS), old_key);
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn suikous_own_key_comes_first_and_a_gpg_id_is_never_taken_for_a_key() {
    let review = signed_alone("ed25519", "ana@example.com KEY");
    let ana = &review.user;
    // An unlisted key, in a file that is named like a GPG id.
    ana.write(".git/info/exclude", "3AA5*");
    ana.shell("ssh-keygen -q -t ed25519 -N '' -f 3AA5C343; cp -p 3AA5C343 ~/other").succeeded();
    let only_gits = "git config --global --unset suikou.signingKey;";
    let by_command = "git config gpg.ssh.defaultKeyCommand 'cat ~/key.pub'
        git config gpg.ssh.program ~/with-agent";
    let script = "exec ssh-agent sh -c 'ssh-add -q ~/key && exec ssh-keygen \"$@\"' - \"$@\"";
    ana.script(ana.home.join("with-agent"), script);
    for (setting, is_listed_key) in [
        ("git config user.signingKey 3AA5C343", true),
        ("git config user.signingKey ~/other; git config gpg.format ssh", true),
        (only_gits, false),
        ("git config user.signingKey ~/key", true),
        ("git config --unset gpg.format", true),
        (&format!("git config user.signingKey 3AA5C343; {by_command}"), true),
        ("git config user.signingKey ssh-team@example.com", true),
    ] {
        ana.shell(setting).succeeded();
        let review = ana.create_diff(&[]);
        review.submit("approve");
        assert_eq!(review.is_approved(), is_listed_key, "{setting}");
    }
}

/// The public key that `key` would have on a FIDO2 security key.
fn as_security_key(key: &PrivateKey) -> KeyData {
    match key.public_key().key_data() {
        KeyData::Ed25519(public) => KeyData::SkEd25519(SkEd25519::new(*public, "ssh:")),
        KeyData::Ecdsa(EcdsaPublicKey::NistP256(point)) => {
            KeyData::SkEcdsaSha2NistP256(SkEcdsaSha2NistP256::new(*point, "ssh:"))
        }
        other => panic!("no security key holds {other:?}"),
    }
}

/// Signs as a security key does, by OpenSSH's PROTOCOL.u2f.
fn sign_with_flags(key: &impl SigningKey, public: &KeyData, flags: u8, record: &str) -> String {
    let message = SshSig::signed_data("suikou", HashAlg::Sha512, record.as_bytes()).unwrap();
    let flags_and_counter = [flags, 0, 0, 0, 7];
    let signed = [&Sha256::digest("ssh:")[..], &flags_and_counter, &Sha256::digest(message)];
    let bytes = [key.try_sign(&signed.concat()).unwrap().as_bytes(), &flags_and_counter].concat();
    let signature = ssh_key::Signature::new(public.algorithm(), bytes).unwrap();
    let signature = SshSig::new(public.clone(), "suikou", HashAlg::Sha512, signature).unwrap();
    signature.to_pem(LineEnding::LF).unwrap()
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_security_key_counts_only_if_it_was_touched() {
    const TOUCHED: u8 = 0x01;
    const PIN_GIVEN: u8 = 0x04;
    for kind in ["ed25519", "ecdsa -b 256"] {
        let ana = User::new();
        ana.make_key(kind);
        let key = PrivateKey::from_openssh(ana.shell("cat ~/key").stdout).unwrap();
        let public = as_security_key(&key);
        let listed = PublicKey::from(public.clone()).to_openssh().unwrap();
        ana.write(POLICY, "signed = true").write(SIGNERS, format!("bo@example.com {listed}\n"));
        ana.commit("Add a policy");
        let review = ana.with_topic().create_diff(&[]);
        let ana = &review.user;
        let id = review.forge_approval("bo");
        let record = review.stored_file(&stored_path("submissions", &id, "json"));

        for flags in [0, TOUCHED, PIN_GIVEN, TOUCHED | PIN_GIVEN] {
            let signature = sign_with_flags(&key, &public, flags, &record);
            review.tamper(&stored_path("signatures", &id, "sig"), Some(&signature));
            if flags & TOUCHED == 0 {
                let refusal = ana.fails(&["gate", "HEAD"], "not_approved").stdout;
                assert!(refusal.contains("without a touch"), "{refusal}");
            } else {
                ana.write("../record", &record).write("../record.sig", &signature);
                let verify = "-Y verify -I bo@example.com -n suikou -s ../record.sig < ../record";
                ana.shell(&format!("ssh-keygen -f {SIGNERS} {verify}")).succeeded();
                ana.ok(&["gate", "HEAD"]);
            }
            assert_eq!(review.is_approved(), flags & TOUCHED != 0, "{kind} {flags}");
        }
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_change_that_leaves_a_signed_policy_which_nobody_could_meet_is_refused() {
    let rule = "printf '\\n[[rule]]\\npaths = [\"auth\"]\\nreviewers = [\"sam@example.com\"]'";
    for (script, cause) in [
        (format!("printf '\\napprovals = 2' >> {POLICY}"), "can give only 1"),
        (format!("{rule} >> {POLICY}"), "sam@example.com, for whom"),
        (format!("rm {SIGNERS}"), "no usable key"),
        (format!("git mv {SIGNERS} signers"), "no usable key"),
        (
            format!("echo ana@example.com valid-before=20200101 $(cat ~/key.pub) > {SIGNERS}"),
            "no usable key",
        ),
    ] {
        let review = signed_alone("ed25519", "ana@example.com KEY");
        let ana = &review.user;
        ana.shell(&script).succeeded();
        ana.run(&["policy", "show"]).succeeded().says("would refuse").says(cause);
        ana.commit("Lock everyone out");
        review.update();
        review.submit("approve");
        assert_eq!(review.blockers(), json!(["policy"]), "{script}");
        ana.fails(&["gate", "HEAD"], "not_approved").says(cause);
    }
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_stack_can_add_a_key_and_then_ask_for_it() {
    let lower = signed_alone("ed25519", "ana@example.com KEY\n");
    let ana = &lower.user;
    let key = ana.stranger("bo").make_key("ed25519");
    ana.write(SIGNERS, format!("{}bo@example.com {key}\n", ana.read(SIGNERS))).commit("Add Bo");
    lower.update();
    lower.submit("approve");
    ana.git(&["checkout", "-qb", "upper"]);
    ana.write(POLICY, "signed = true\napprovals = 2").commit("Ask for two");
    let upper = ana.create_diff(&["--base", "topic"]);
    upper.submit("approve");
    assert!(upper.is_approved());
    ana.ok(&["gate", "HEAD"]);
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_policy_that_the_base_has_raised_meanwhile_keeps_a_key_from_being_removed() {
    let ana = User::new();
    let bos = format!("bo@example.com {}\n", ana.stranger("bo").make_key("ed25519"));
    let anas = format!("ana@example.com {}\n", ana.make_key("ed25519"));
    ana.write(POLICY, "signed = true")
        .write(SIGNERS, format!("{anas}{bos}"))
        .commit("Add a policy");
    let ana = ana.with_topic();
    ana.write(SIGNERS, anas).commit("Remove Bo");
    ana.create_diff(&[]).submit("approve");
    ana.ok(&["gate", "HEAD"]);
    ana.upstream(|main| _ = main.write(POLICY, "signed = true\napprovals = 2"));
    assert_eq!(refusal(&ana), json!(["policy"]));
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_committed_rule_that_nobody_can_meet_blocks_only_its_own_paths() {
    let review = signed_alone("ed25519", "ana@example.com KEY");
    let ana = &review.user;
    let policy = "signed = true\n[[rule]]\npaths = ['frozen']\nreviewers = ['sam@example.com']";
    ana.upstream(|main| _ = main.write(POLICY, policy));
    ana.write(".suikou/README", "Our policy\n").commit("Explain");
    review.update();
    review.submit("approve");
    ana.ok(&["gate", "HEAD"]);
}
