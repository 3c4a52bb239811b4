//! `jarvig merge`.

use std::path::PathBuf;

use super::merging::{
    ChoiceMemory, SideArguments, ThreeWay, conflicts_json, list_conflicts, say_how_to_choose, version_name, write,
};
use super::source::{report_raised_version, report_save};
use super::{Outcome, Status};
use crate::authoring::git::Repository;
use crate::authoring::merge::{Choices, Merged};
use crate::programs::output::print_json;
use crate::save::{Expected, Fingerprint, read_file, write_atomically};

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
    /// The two sides are common ancestors, which git is merging into a base
    #[arg(long, hide = true)]
    git_ancestors: bool,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let files = [&arguments.base, &arguments.our_file, &arguments.their_file];
    let output = arguments.output.as_ref().unwrap_or(&arguments.our_file);
    let mut expected = Expected::Anything;
    let merge = ThreeWay::read(|version| {
        let (file, bytes) = (files[version], read_file(files[version])?);
        if file == output {
            expected = Expected::Content(Fingerprint::of(&bytes));
        }
        Ok((bytes, arguments.git_path.as_ref().map_or(file.clone(), |path| version_name(path, version))))
    })?;
    if arguments.git_ancestors {
        write_atomically(output, &merge.taking_no_side()?.map(|base| base.to_bytes()).unwrap_or_default())?;
        return Ok(Status::Success);
    }
    let mut understood = Vec::new();
    let Merged { result, conflicts } = arguments.sides.choose(&merge, &mut Choices::default(), &mut understood)?;
    if arguments.sides.is_misused(&understood) {
        return Ok(Status::Usage);
    }
    let (name, version) = (arguments.git_path.as_ref().unwrap_or(output), merge.ours.format_version());
    drop(merge);
    report_save(name, &write(&result, output, expected, None)?);
    report_raised_version(name, version, result.format_version());

    let open = list_conflicts(&conflicts);
    if open > 0 {
        if let Some(path) = &arguments.git_path
            && let Ok(memory) = Repository::current().and_then(|repository| ChoiceMemory::of(&repository, path))
        {
            // They were made in an earlier try at this merge, which was given up.
            memory.forget();
        }
        say_how_to_choose(
            name,
            open,
            if arguments.git_path.is_some() { "run `jarvig resolve`" } else { "merge again" },
        );
    }
    if json {
        print_json(&conflicts_json(conflicts.iter().map(|conflict| (name.as_path(), conflict))))?;
    }
    Ok(Status::success_if(open == 0))
}
