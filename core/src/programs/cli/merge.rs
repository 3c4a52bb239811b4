//! `jarvig merge`: a three-way merge of three files. Git also runs it as its merge driver.

use std::path::PathBuf;

use super::files::{report_raised_version, report_save};
use super::merging::{
    ChoiceFile, MergeInputs, SideArguments, conflicts_json, list_conflicts, print_how_to_resolve, version_name,
    write_result,
};
use super::{Outcome, Status};
use crate::authoring::git::Repository;
use crate::authoring::merge::{Choices, Merged, Versions};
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
    let files = Versions { base: &arguments.base, ours: &arguments.our_file, theirs: &arguments.their_file };
    let output = arguments.output.as_ref().unwrap_or(&arguments.our_file);
    let mut expected = Expected::Anything;
    let inputs = MergeInputs::read(|version| {
        let file = files[version];
        let bytes = read_file(file)?;
        if file == output {
            expected = Expected::Content(Fingerprint::of(&bytes));
        }
        let name = arguments.git_path.as_ref().map_or(file.clone(), |path| version_name(path, version));
        Ok((bytes, name))
    })?;
    if arguments.git_ancestors {
        // An empty file means that there is no base.
        let bytes = inputs.virtual_base()?.map(|base| base.to_bytes()).unwrap_or_default();
        write_atomically(output, &bytes)?;
        return Ok(Status::Success);
    }
    let mut matched_selectors = Vec::new();
    let Merged { result, conflicts } =
        arguments.sides.choose(&inputs, &mut Choices::default(), &mut matched_selectors)?;
    if arguments.sides.report_misuse(&matched_selectors) {
        return Ok(Status::Usage);
    }
    let name = arguments.git_path.as_ref().unwrap_or(output);
    let our_format_version = inputs.ours.format_version();
    drop(inputs);
    let outcome = write_result(&result, output, expected, None)?;
    report_save(name, &outcome);
    report_raised_version(name, our_format_version, result.format_version());

    let open = list_conflicts(&conflicts);
    if open > 0 {
        if let Some(path) = &arguments.git_path
            && let Ok(choice_file) = Repository::current().and_then(|repository| ChoiceFile::of(&repository, path))
        {
            // Any stored choices are from an earlier attempt at this merge, which was aborted.
            choice_file.remove();
        }
        let next_step = if arguments.git_path.is_some() { "run `jarvig resolve`" } else { "merge again" };
        print_how_to_resolve(name, open, next_step);
    }
    if json {
        print_json(&conflicts_json(conflicts.iter().map(|conflict| (name.as_path(), conflict))))?;
    }
    Ok(Status::success_if(open == 0))
}
