//! Imports point down only, as `docs/architecture.md` lists them, and never run in a circle.
//!
//! The sources are parsed, and each path in them is resolved to the file that defines what it
//! names. Test-only code is left out. A *layer* is a module at the top of `src/`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::visit::{self, Visit};

/// What every layer may use.
const SHARED: [&str; 7] = ["bounded", "cache", "error", "platform", "progress", "text", "model"];

/// Each of the other layers, and what it may use besides [`SHARED`].
const LAYERS: [(&str, &[&str]); 15] = [
    ("lib", &["cli", "git"]),
    ("cli", &["viewer", "vscode", "hosts", "mcp", "output", "review", "local"]),
    ("viewer", &["output", "review", "local", "reading", "diff"]),
    ("hosts", &["local"]),
    ("mcp", &["output", "review", "local"]),
    ("output", &["review", "reading", "diff", "local"]),
    ("review", &["store", "source", "local", "forge", "git", "reading", "diff"]),
    ("forge", &["git"]),
    ("store", &["git", "diff"]),
    ("source", &["git", "diff"]),
    ("local", &["git", "diff"]),
    ("vscode", &[]),
    ("git", &[]),
    ("reading", &["diff"]),
    ("diff", &[]),
];

/// Paths into other crates, each with the one layer that may use it.
const CONFINED: [(&str, &str); 6] = [
    ("ureq", "forge"),
    ("gix", "git"),
    ("tree_sitter", "reading"),
    ("tiny_http", "viewer"),
    ("std::os", "platform"),
    ("rustix", "platform"),
];

#[test]
fn each_layer_uses_only_those_below_it() {
    let mut faults = Vec::new();
    for (from, to) in Sources::read().imports() {
        let allowed = match LAYERS.iter().find(|(name, _)| *name == layer(&from)) {
            Some((_, allowed)) => *allowed,
            None => &[],
        };
        let used = layer(&to);
        if used != layer(&from) && !SHARED.contains(&used) && !allowed.contains(&used) {
            faults.push(format!("{from} uses {to}"));
        }
    }
    assert_none(&faults);
}

#[test]
fn each_outside_dependency_stays_in_its_layer() {
    let mut faults = Vec::new();
    for (module, file) in &Sources::read().files {
        for (prefix, owner) in CONFINED {
            if layer(module) != owner && file.all_paths().any(|path| is_within(path, prefix)) {
                faults.push(format!("{module} uses {prefix}"));
            }
        }
        if file.spawns_git && layer(module) != "git" {
            faults.push(format!("{module} spawns git"));
        }
    }
    assert_none(&faults);
}

#[test]
fn the_model_and_the_diffs_read_no_file_and_no_clock() {
    let mut faults = Vec::new();
    for (module, file) in &Sources::read().files {
        if !matches!(layer(module), "model" | "diff" | "reading") {
            continue;
        }
        for path in file.all_paths() {
            if is_within(path, "std::fs") || path.ends_with("::now") || path.ends_with("::now_v7") {
                faults.push(format!("{module} uses {path}"));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn only_the_viewer_can_act_as_a_person() {
    const PERSON: &str = "crate::review::person";
    let mut faults = Vec::new();
    for (from, to) in Sources::read().imports() {
        if is_within(&to, PERSON) && layer(&from) != "viewer" && !is_within(&from, PERSON) {
            faults.push(format!("{from} uses {to}"));
        }
    }
    assert_none(&faults);
}

#[test]
fn no_layer_re_exports_another() {
    let sources = Sources::read();
    let mut faults = Vec::new();
    for (module, file) in &sources.files {
        for import in file.uses.iter().filter(|import| import.is_public) {
            for target in sources.targets_of(module, import) {
                if layer(&target) != layer(module) {
                    faults.push(format!("{module} re-exports {}", import.path));
                }
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none(&circles(&Sources::read().imports()));
}

#[test]
fn no_folders_of_the_review_or_the_viewer_import_each_other_in_a_circle() {
    let sources = Sources::read();
    let mut between_folders = BTreeSet::new();
    for (from, to) in sources.imports() {
        if matches!(layer(&from), "review" | "viewer")
            && let Some((from, to)) = where_they_part(&from, &to)
            && sources.is_folder(&from)
            && sources.is_folder(&to)
        {
            between_folders.insert((from, to));
        }
    }
    assert_none(&circles(&between_folders));
}

/// The other tests would all pass if nothing were ever resolved.
#[test]
fn a_name_is_followed_to_the_file_that_defines_it() {
    let imports = Sources::read().imports();
    let expected = [
        // Through a `pub use` of one name, through a glob, and through `super`.
        ("crate::git::objects::tree", "crate::model::oid"),
        ("crate::git::repo", "crate::model::record"),
        ("crate::git::objects::database", "crate::git::repo"),
    ];
    for (from, to) in expected {
        assert!(imports.contains(&(from.to_owned(), to.to_owned())), "{from} uses {to}");
    }
}

#[test]
fn only_the_imports_of_a_circle_are_named() {
    let pairs = [("a", "b"), ("b", "c"), ("b", "d"), ("d", "a")];
    let imports = Imports::from(pairs.map(|(from, to)| (from.to_owned(), to.to_owned())));
    let expected =
        ["a uses b", "b uses d", "d uses a"].map(|it| format!("{it}, which leads back to it"));
    assert_eq!(circles(&imports), expected);
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The path of a file's module, such as `crate::git::repo`.
type Module = String;

/// Pairs of a module and one that it uses.
type Imports = BTreeSet<(Module, Module)>;

fn layer(module: &str) -> &str {
    module.split("::").nth(1).unwrap_or("lib")
}

fn parent(module: &str) -> Option<&str> {
    let (parent, _) = module.rsplit_once("::")?;
    Some(parent)
}

fn is_within(path: &str, prefix: &str) -> bool {
    path == prefix || path.starts_with(&format!("{prefix}::"))
}

/// The two sibling modules that hold `one` and `other`. `None` if either holds the other.
fn where_they_part(one: &str, other: &str) -> Option<(Module, Module)> {
    let one: Vec<_> = one.split("::").collect();
    let other: Vec<_> = other.split("::").collect();
    let depth = one.iter().zip(&other).position(|(a, b)| a != b)?;
    Some((one[..=depth].join("::"), other[..=depth].join("::")))
}

/// Describes each import that is part of a circle.
fn circles(imports: &Imports) -> Vec<String> {
    let mut faults = Vec::new();
    for (from, to) in imports {
        if reachable(imports, to).contains(from) {
            faults.push(format!("{from} uses {to}, which leads back to it"));
        }
    }
    faults
}

fn reachable<'a>(imports: &'a Imports, start: &'a Module) -> BTreeSet<&'a Module> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        let from_here_on = imports.range((module.clone(), Module::new())..);
        for (_, to) in from_here_on.take_while(|(from, _)| from == module) {
            if seen.insert(to) {
                pending.push(to);
            }
        }
    }
    seen
}

/// Every file that is compiled into the library.
struct Sources {
    files: BTreeMap<Module, SourceFile>,
}

/// What a path leads to.
enum Target {
    Module(Module),
    /// An item, by the module that defines it.
    ItemIn(Module),
}

impl Target {
    fn module(&self) -> &Module {
        match self {
            Self::Module(module) | Self::ItemIn(module) => module,
        }
    }
}

/// The names that are being looked up, each with its module. One that comes up again is no item of
/// this crate, as with `use hex::hex`, and looking further would never end.
type Lookups = Vec<(Module, String)>;

impl Sources {
    fn read() -> Self {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut files = BTreeMap::new();
        let mut pending = vec![("crate".to_owned(), src.join("lib.rs"), src)];
        while let Some((module, path, folder)) = pending.pop() {
            let file = SourceFile::parse(&path);
            for child in &file.children {
                let mut path = folder.join(format!("{child}.rs"));
                if !path.exists() {
                    path = folder.join(child).join("mod.rs");
                }
                pending.push((format!("{module}::{child}"), path, folder.join(child)));
            }
            files.insert(module, file);
        }
        Self { files }
    }

    fn is_folder(&self, module: &str) -> bool {
        !self.files[module].children.is_empty()
    }

    /// Which file uses which. A module that only passes on its own children's items uses nothing,
    /// since whoever takes such an item is counted as using the child.
    fn imports(&self) -> Imports {
        let mut imports = Imports::new();
        for (module, file) in &self.files {
            let mut targets = Vec::new();
            for import in &file.uses {
                let mut used = self.targets_of(module, import);
                if import.is_public {
                    used.retain(|target| !is_within(target, module));
                }
                targets.extend(used);
            }
            for path in &file.paths {
                if let Some(target) = self.resolve(module, path, &mut Lookups::new()) {
                    targets.push(target.module().clone());
                }
            }
            for target in targets {
                if target != *module {
                    imports.insert((module.clone(), target));
                }
            }
        }
        imports
    }

    /// The files that one `use` in `module` draws on. A glob draws on all that it could.
    fn targets_of(&self, module: &str, import: &Use) -> Vec<Module> {
        let Some(target) = self.resolve(module, &import.path, &mut Lookups::new()) else {
            return Vec::new();
        };
        let mut targets = vec![target.module().clone()];
        if let Target::Module(source) = &target
            && import.name.is_none()
        {
            for passed_on in self.files[source].uses.iter().filter(|import| import.is_public) {
                let mut behind = self.targets_of(source, passed_on);
                behind.retain(|module| layer(module) == layer(source));
                targets.extend(behind);
            }
        }
        targets
    }

    /// What `path` means in `module`. `None` for anything from another crate.
    fn resolve(&self, module: &str, path: &str, lookups: &mut Lookups) -> Option<Target> {
        let mut names = path.split("::");
        let mut target = self.look_up(module, names.next()?, lookups)?;
        for name in names {
            // What follows an item is one of its variants or methods.
            let Target::Module(current) = &target else { break };
            target = match self.look_up_from_outside(current, name, lookups) {
                Some(next) => next,
                // A macro defines it, or it is passed on from another crate.
                None => Target::ItemIn(current.clone()),
            };
        }
        Some(target)
    }

    /// What another file gets by taking `name` from `module`.
    ///
    /// An item that one layer re-exports from another counts as the re-exporting file's. The fault
    /// is then reported once, there, and not in every file that uses the item.
    fn look_up_from_outside(
        &self,
        module: &str,
        name: &str,
        lookups: &mut Lookups,
    ) -> Option<Target> {
        let target = self.look_up(module, name, lookups)?;
        let leaves_layer = module != "crate" && layer(target.module()) != layer(module);
        if leaves_layer && name != "super" {
            return Some(Target::ItemIn(module.to_owned()));
        }
        Some(target)
    }

    /// What one name means in `module`.
    fn look_up(&self, module: &str, name: &str, lookups: &mut Lookups) -> Option<Target> {
        let file = &self.files[module];
        match name {
            "crate" => return Some(Target::Module("crate".to_owned())),
            "self" => return Some(Target::Module(module.to_owned())),
            "super" => return Some(Target::Module(parent(module)?.to_owned())),
            _ => {}
        }
        if file.children.contains(name) {
            return Some(Target::Module(format!("{module}::{name}")));
        }
        if file.items.contains(name) {
            return Some(Target::ItemIn(module.to_owned()));
        }

        let lookup = (module.to_owned(), name.to_owned());
        if lookups.contains(&lookup) {
            return None;
        }
        lookups.push(lookup);
        let target = self.look_up_in_uses(module, name, lookups);
        lookups.pop();
        target
    }

    fn look_up_in_uses(&self, module: &str, name: &str, lookups: &mut Lookups) -> Option<Target> {
        let uses = &self.files[module].uses;
        if let Some(import) = uses.iter().find(|import| import.name.as_deref() == Some(name)) {
            return self.resolve(module, &import.path, lookups);
        }
        for glob in uses.iter().filter(|import| import.name.is_none()) {
            if let Some(Target::Module(source)) = self.resolve(module, &glob.path, lookups)
                && let Some(target) = self.look_up_from_outside(&source, name, lookups)
            {
                return Some(target);
            }
        }
        None
    }
}

/// One name, or one glob, of a `use`.
struct Use {
    path: String,
    /// The name that it brings in. `None` for a glob.
    name: Option<String>,
    is_public: bool,
}

/// What one file defines and names.
#[derive(Default)]
struct SourceFile {
    /// The modules that it declares, and that have files of their own.
    children: BTreeSet<String>,
    items: BTreeSet<String>,
    uses: Vec<Use>,
    /// The paths of two or more names outside its `use`s.
    paths: BTreeSet<String>,
    spawns_git: bool,
}

impl SourceFile {
    fn parse(path: &Path) -> Self {
        let syntax = syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap();
        let mut file = Self::default();
        for item in &syntax.items {
            if let Some(name) = defined_name(item) {
                file.items.insert(name.to_string());
            }
        }
        file.visit_file(&syntax);
        file
    }

    fn all_paths(&self) -> impl Iterator<Item = &String> {
        self.uses.iter().map(|import| &import.path).chain(&self.paths)
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if is_test_only(&item.attrs) {
            return;
        }
        // Inside one, `super` would mean this very file, and would be resolved wrongly.
        assert!(item.content.is_none(), "give `mod {}` a file of its own", item.ident);
        self.children.insert(item.ident.to_string());
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        if !is_test_only(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if !is_test_only(&item.attrs) {
            visit::visit_item_impl(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if is_test_only(&item.attrs) {
            return;
        }
        let is_public = !matches!(item.vis, syn::Visibility::Inherited);
        for (path, name) in flatten(&item.tree, &[]) {
            self.uses.push(Use { path, name, is_public });
        }
    }

    /// The path in `pub(in crate::review)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.insert(path_text(path));
        }
        visit::visit_path(self, path);
    }

    /// syn does not parse what a macro is given, so its words are searched for paths.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let ends_path = |letter: char| !letter.is_alphanumeric() && letter != '_' && letter != ':';
        for word in text.split(ends_path) {
            if word.contains("::") {
                self.paths.insert(word.trim_matches(':').to_owned());
            }
        }
        visit::visit_macro(self, call);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let syn::Expr::Path(function) = &*call.func
            && path_text(&function.path).ends_with("Command::new")
            && let Some(syn::Expr::Lit(argument)) = call.args.first()
            && let syn::Lit::Str(program) = &argument.lit
            && program.value() == "git"
        {
            self.spawns_git = true;
        }
        visit::visit_expr_call(self, call);
    }
}

fn defined_name(item: &syn::Item) -> Option<&syn::Ident> {
    match item {
        syn::Item::Const(item) => Some(&item.ident),
        syn::Item::Enum(item) => Some(&item.ident),
        syn::Item::Fn(item) => Some(&item.sig.ident),
        syn::Item::Static(item) => Some(&item.ident),
        syn::Item::Struct(item) => Some(&item.ident),
        syn::Item::Trait(item) => Some(&item.ident),
        syn::Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}

fn is_test_only(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    })
}

fn path_text(path: &syn::Path) -> String {
    let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    names.join("::")
}

/// Each path of a nested `use` that starts with `prefix`, with the name that it brings in.
fn flatten(tree: &syn::UseTree, prefix: &[String]) -> Vec<(String, Option<String>)> {
    // In `use a::{self}`, the path is `a`.
    let extended = |name: &syn::Ident| {
        let mut path = prefix.to_vec();
        if name != "self" || path.is_empty() {
            path.push(name.to_string());
        }
        path
    };
    match tree {
        syn::UseTree::Path(step) => flatten(&step.tree, &extended(&step.ident)),
        syn::UseTree::Name(leaf) => {
            let path = extended(&leaf.ident);
            vec![(path.join("::"), path.last().cloned())]
        }
        syn::UseTree::Rename(leaf) => {
            vec![(extended(&leaf.ident).join("::"), Some(leaf.rename.to_string()))]
        }
        syn::UseTree::Glob(_) => vec![(prefix.join("::"), None)],
        syn::UseTree::Group(group) => {
            group.items.iter().flat_map(|tree| flatten(tree, prefix)).collect()
        }
    }
}
