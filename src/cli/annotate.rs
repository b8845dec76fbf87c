//! `suikou annotate`

use std::{
    ffi::OsString,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};

use super::{
    body::{AgentArgs, BodyArgs},
    input::{self, Named},
};
use crate::{
    error::{ErrorCode, Result},
    model::{CritiqueType, Side, decode_input, parse_lines},
    output::Annotated,
    review::{
        Env, OpenReview,
        agent::{self, Finding, Report},
        lifecycle,
    },
};

/// A report covers a whole project, so it may be far larger than any other input.
const MOST_REPORT_BYTES: u64 = 64 << 20;

#[derive(Args)]
pub struct AnnotateArgs {
    #[command(flatten)]
    review: Named,
    /// The file, relative to the project's root
    #[arg(long, required_unless_present = "sarif", allow_hyphen_values = true)]
    path: Option<OsString>,
    /// A line, or a range such as 12-14 [default: the whole file]
    #[arg(long, value_name = "A-B", value_parser = parse_lines)]
    line: Option<RangeInclusive<u32>>,
    /// Whether the lines are those before the change, or after it [default: new]
    #[arg(long, value_enum)]
    side: Option<SideName>,
    /// What the finding asks of the author, once a person accepts it
    #[arg(long = "type", value_name = "TYPE", value_enum, default_value = "fix_required")]
    critique_type: TypeName,
    #[command(flatten)]
    body: BodyArgs,
    /// Import a linter's results on changed lines, from this SARIF file or - for the standard input
    #[arg(long, value_name = "PATH")]
    #[arg(conflicts_with_all = ["path", "line", "side", "critique_type", "body", "body_file"])]
    sarif: Option<PathBuf>,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum SideName {
    Old,
    New,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum TypeName {
    FixRequired,
    NeedsAnswer,
    Note,
}

pub fn run(env: &Env, args: &AnnotateArgs) -> Result<Annotated> {
    let mut open = lifecycle::open(&args.agent.env(env)?, &args.review.id)?;
    if let Some(file) = &args.sarif {
        return import(&mut open, file);
    }
    let finding = Finding {
        path: input::repo_path(args.path.as_deref().unwrap_or_default().as_encoded_bytes())
            .tidied(),
        lines: args.line.clone().map(Into::into),
        side: args.side.map(|side| match side {
            SideName::Old => Side::Old,
            SideName::New => Side::New,
        }),
        critique_type: match args.critique_type {
            TypeName::FixRequired => CritiqueType::FixRequired,
            TypeName::NeedsAnswer => CritiqueType::NeedsAnswer,
            TypeName::Note => CritiqueType::Note,
        },
        body: args.body.read(open.workspace())?,
        tool: None,
    };
    Ok(agent::annotate(&mut open, &finding)?.into())
}

fn import(open: &mut OpenReview, file: &Path) -> Result<Annotated> {
    let bytes = input::read(open.workspace().env(), file, MOST_REPORT_BYTES)?;
    if bytes.len() as u64 > MOST_REPORT_BYTES {
        let message = format!("The report is over the limit of {} MiB", MOST_REPORT_BYTES >> 20);
        return Err(
            ErrorCode::TooLarge.error(message, "Run the linter on the changed files alone.")
        );
    }
    let text = decode_input(&bytes, "The SARIF report")?;
    let report = Report::parse(&text)?;
    agent::note_reply_file(open.workspace(), file, &bytes);
    let here = input::current_folder()?;
    let beside_report = here.join(file.parent().unwrap_or(Path::new("")));
    Ok(agent::import_sarif(open, &report, &[here, beside_report])?.into())
}
