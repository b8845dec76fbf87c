//! `suikou completions` and `suikou man`

use std::{io, path::Path};

use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::{
    Man,
    roff::{Roff, roman},
};

use super::ui::Ui;
use crate::error::{At, FileAction, Result};

const HELP_COLUMNS: usize = 78;

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

/// The help of one command.
pub struct CommandHelp {
    /// In full, as in `suikou review show`.
    pub name: String,
    pub help: String,
}

/// Prints the completions for `root` and its subcommands.
pub fn completions(ui: &Ui, mut root: Command, args: &CompletionsArgs) -> Result<()> {
    // The generator panics if a write fails, so it writes into memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root, "suikou", &mut script);
    ui.bytes(&script)
}

/// Prints one man page for `root` and all its subcommands.
pub fn man(ui: &Ui, root: Command) -> Result<()> {
    let page = man_page(root).at(FileAction::Write, Path::new("the man page"))?;
    ui.bytes(&page)
}

fn man_page(root: Command) -> io::Result<Vec<u8>> {
    let mut page = Vec::new();
    let man = Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;

    let mut roff = Roff::new();
    roff.control("SH", ["COMMANDS"]);
    for command in all_help(root) {
        roff.control("SS", [command.name.as_str()]);
        // The help is laid out already. Between `nf` and `fi`, roff leaves its lines as they are.
        roff.control("nf", []);
        roff.text([roman(command.help)]);
        roff.control("fi", []);
    }
    roff.to_writer(&mut page)?;
    Ok(page)
}

/// The help of every command under `root` that is not hidden.
pub fn all_help(root: Command) -> Vec<CommandHelp> {
    let mut root = root.disable_help_subcommand(true);
    // Until this is done, a subcommand does not know its full name.
    root.build();
    let mut all = Vec::new();
    collect_help(&root, &mut all);
    all
}

fn collect_help(parent: &Command, all: &mut Vec<CommandHelp>) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = command.get_bin_name().unwrap_or(command.get_name());
        let help = command.clone().term_width(HELP_COLUMNS).render_help().to_string();
        all.push(CommandHelp { name: name.to_owned(), help: help.trim_end().to_owned() });
        collect_help(command, all);
    }
}
