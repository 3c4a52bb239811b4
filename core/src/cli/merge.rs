//! `jarvig merge`, and choosing sides on the command line.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output::{counted, print_json, say};
use super::source::{Source, report_raised_version, report_save};
use super::{Outcome, Status};
use crate::Problems;
use crate::document::envelope::read_file;
use crate::git::{Choices, Conflict, Merged, Side};
use crate::save::{Expected, Fingerprint, SaveRequest};
use crate::text::{printable_path, quoted};

#[derive(clap::Args)]
pub struct Arguments {
    /// The version that both started from; an empty file if there is none
    base: PathBuf,
    /// Our version, which receives the result unless -o is given
    #[arg(value_name = "OURS")]
    our_file: PathBuf,
    /// Their version
    #[arg(value_name = "THEIRS")]
    their_file: PathBuf,
    /// Write the result here
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    sides: SideArguments,
    /// The file's real path, when git runs this on temporary files
    #[arg(long, hide = true)]
    git_path: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct SideArguments {
    /// Take this side of every conflict that is not chosen singly
    #[arg(long, value_name = "SIDE")]
    prefer: Option<Side>,
    /// Take our side of a conflict, by its id, or of all on an entity, by its name or UUID
    #[arg(long, value_name = "CONFLICT")]
    ours: Vec<String>,
    /// Take their side, likewise
    #[arg(long, value_name = "CONFLICT")]
    theirs: Vec<String>,
    /// Ask about each open conflict in turn
    #[arg(long, conflicts_with = "prefer")]
    ask: bool,
}

/// The three versions of one file.
pub struct Merge {
    base: Option<Source>,
    pub ours: Source,
    theirs: Source,
}

impl Merge {
    /// Each comes with the name that messages give it.
    pub fn parse(
        [base, ours, theirs]: [impl FnOnce() -> Result<(Vec<u8>, PathBuf), Problems>; 3],
    ) -> Result<Self, Problems> {
        Ok(Self {
            base: base().and_then(|(bytes, name)| Source::parse_if_any(&bytes, &name))?,
            ours: ours().and_then(|(bytes, name)| Source::parse(&bytes, &name))?,
            theirs: theirs().and_then(|(bytes, name)| Source::parse(&bytes, &name))?,
        })
    }

    pub fn with(&self, choices: &Choices) -> Result<Merged<Source>, Problems> {
        Source::merge(self.base.as_ref(), &self.ours, &self.theirs, choices)
    }
}

/// What messages call one version of a file that git keeps.
pub fn version_name(path: &Path, version: usize) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push([" (base)", " (ours)", " (theirs)"][version]);
    name.into()
}

impl SideArguments {
    pub fn is_empty(&self) -> bool {
        self.prefer.is_none() && self.ours.is_empty() && self.theirs.is_empty() && !self.ask
    }

    fn named(&self) -> impl Iterator<Item = (&str, Side)> {
        let ours = self.ours.iter().map(|word| (word.as_str(), Side::Ours));
        ours.chain(self.theirs.iter().map(|word| (word.as_str(), Side::Theirs)))
    }

    /// Merges, adding what these arguments choose to `choices`. The words that named a conflict go into `understood`.
    pub fn choose(
        &self,
        merge: &Merge,
        choices: &mut Choices,
        understood: &mut Vec<String>,
    ) -> Result<Merged<Source>, Problems> {
        choices.all = self.prefer.or(choices.all);
        let mut settled = foldhash::HashSet::default();
        let mut asking = self.ask;
        // A choice can bring up a new conflict, which may be named or asked about too.
        loop {
            let (merged, before) = (merge.with(choices)?, choices.clone());
            for conflict in merged.conflicts.iter().filter(|conflict| settled.insert(conflict.id)) {
                let naming: Vec<_> = self.named().filter(|(word, _)| names(word, conflict)).collect();
                understood.extend(naming.iter().map(|(word, _)| (*word).to_owned()));
                // An id is more exact than an entity's name.
                let side = match naming.iter().max_by_key(|(word, _)| word.parse() == Ok(conflict.id)) {
                    Some(&(_, side)) => Some(side),
                    None if asking && !conflict.chosen => ask(conflict, &mut asking),
                    None => None,
                };
                choices.each.extend(side.map(|side| (conflict.id, side)));
            }
            if *choices == before {
                return Ok(merged);
            }
        }
    }

    /// Says so, if a word named no conflict or is given for both sides.
    pub fn is_misused(&self, understood: &[String]) -> bool {
        let mistake = self.named().find_map(|(word, side)| match side {
            _ if !understood.iter().any(|known| known == word) => Some(format!("{} names no conflict", quoted(word))),
            Side::Ours if self.theirs.iter().any(|other| other == word) => {
                Some(format!("{} is given for both sides", quoted(word)))
            }
            _ => None,
        });
        mistake.inspect(|mistake| say(format_args!("error: {mistake}; nothing was changed"))).is_some()
    }
}

fn names(word: &str, conflict: &Conflict) -> bool {
    word.parse() == Ok(conflict.id)
        || word == conflict.name
        || conflict.uuid.is_some_and(|uuid| word.parse() == Ok(uuid))
}

/// The end of input ends the asking.
fn ask(conflict: &Conflict, asking: &mut bool) -> Option<Side> {
    loop {
        say(format_args!("{conflict}\nTake [o]urs, [t]heirs, or [s]kip?"));
        let Some(Ok(answer)) = std::io::stdin().lock().lines().next() else {
            *asking = false;
            return None;
        };
        match answer.trim().to_lowercase().as_str() {
            "o" | "ours" => return Some(Side::Ours),
            "t" | "theirs" => return Some(Side::Theirs),
            "s" | "skip" => return None,
            _ => {}
        }
    }
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let files = [&arguments.base, &arguments.our_file, &arguments.their_file];
    let output = arguments.output.as_ref().unwrap_or(&arguments.our_file);
    let expected = std::cell::Cell::new(Expected::Anything);
    let merge = Merge::parse([0, 1, 2].map(|version| {
        let (file, expected) = (files[version], &expected);
        move || {
            let bytes = read_file(file)?;
            if file == output {
                expected.set(Expected::Content(Fingerprint::of(&bytes)));
            }
            Ok((bytes, arguments.git_path.as_ref().map_or(file.clone(), |path| version_name(path, version))))
        }
    }))?;
    let mut understood = Vec::new();
    let Merged { result, conflicts } = arguments.sides.choose(&merge, &mut Choices::default(), &mut understood)?;
    if arguments.sides.is_misused(&understood) {
        return Ok(Status::Usage);
    }
    let (name, version) = (arguments.git_path.as_ref().unwrap_or(output), merge.ours.format_version());
    drop(merge);
    report_save(name, &write(&result, output, expected.get(), None)?);
    report_raised_version(name, version, result.format_version());

    let open = list(name, &conflicts);
    if open > 0 {
        let how = if arguments.git_path.is_some() { "run `jarvig resolve`" } else { "merge again" };
        say(format_args!("To choose, {how} with --prefer ours|theirs, --ours ID, --theirs ID or --ask."));
    }
    if json {
        print_json(&conflicts_json(conflicts.iter().map(|conflict| (name.as_path(), conflict))))?;
    }
    Ok(Status::success_if(open == 0))
}

/// Through the real save. Only a level keeps backups.
pub fn write(
    result: &Source,
    path: &Path,
    expected: Expected,
    backup: Option<&Path>,
) -> Result<crate::SaveOutcome, Problems> {
    let bytes = result.to_bytes();
    let request = match result {
        Source::Level(_) => SaveRequest { backup, ..SaveRequest::copy_of_level(path, &bytes) },
        Source::Catalog(_) => SaveRequest::file(path, &bytes),
    };
    Ok(SaveRequest { expected, ..request }.run()?)
}

/// Lists a file's conflicts, and counts those that are still open.
pub fn list(path: &Path, conflicts: &[Conflict]) -> usize {
    for conflict in conflicts {
        let state = if conflict.chosen { format!("took {}", conflict.side) } else { "conflict".to_owned() };
        say(format_args!("{state} {}  {conflict}", conflict.id));
    }
    let open = conflicts.iter().filter(|conflict| !conflict.chosen).count();
    if open > 0 {
        let count = counted(open, "open conflict", "open conflicts");
        say(format_args!("{}: {count}. The file is valid, and holds our side for now.", printable_path(path)));
    }
    open
}

pub fn conflicts_json<'a>(conflicts: impl Iterator<Item = (&'a Path, &'a Conflict)>) -> Value {
    let (mut open, mut resolved) = (Vec::new(), Vec::new());
    for (file, conflict) in conflicts {
        let list = if conflict.chosen { &mut resolved } else { &mut open };
        list.push(json!({
            "id": conflict.id.to_string(),
            "kind": conflict.kind.name(),
            "file": file.to_string_lossy(),
            "entity": conflict.uuid.map(|uuid| uuid.to_string()),
            "name": conflict.name,
            "field": conflict.field,
            "ours": conflict.ours,
            "theirs": conflict.theirs,
            "side": conflict.side.to_string(),
            "message": conflict.to_string(),
        }));
    }
    json!({ "conflicts": open, "resolved": resolved })
}
