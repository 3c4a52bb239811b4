//! Reading and writing a project's bindings file.

use std::path::{Path, PathBuf};

use super::InputMap;
use crate::content::project::Project;
use crate::format::problem::{Problem, Problems};
use crate::save::{Expected, Fingerprint, SaveRequest, read_file};

/// The extension of a bindings file.
pub const INPUT_EXTENSION: &str = "jarviginput";

impl InputMap {
    /// The project's map, as its file is on disk now. With no file or no project, it is the default one.
    pub fn of(project: Option<&Project>) -> Result<Self, Problems> {
        let Some(project) = project else { return Ok(Self::default()) };
        Ok(read(&input_path(project.folder()))?.map)
    }

    /// Changes the project's file as it is on disk now, so that nobody else's change is lost, and returns the new map.
    /// A file that would not change is not touched, and a damaged one is an error.
    pub fn change(project: &Project, change: impl FnOnce(&mut Self) -> Result<(), String>) -> Result<Self, Problems> {
        let path = input_path(project.folder());
        let OnDisk { map: old, expected, .. } = read(&path)?;
        let mut new = old.clone();
        change(&mut new).map_err(Problem::error)?;
        if new != old {
            let bytes = new.to_bytes().map_err(|error| Problem::error(error.to_string()))?;
            let request = SaveRequest { expected, anchor: Some(project.folder()), ..SaveRequest::file(&path, &bytes) };
            request.run().map_err(|error| Problem::error(error.to_string()))?;
        }
        Ok(new)
    }
}

/// The warnings of the bindings file in a project's folder, or the errors that keep it from being used.
pub(crate) fn input_problems(folder: &Path) -> Problems {
    read(&input_path(folder)).map_or_else(|problems| problems, |file| file.warnings)
}

fn input_path(folder: &Path) -> PathBuf {
    folder.join("Config").join("Input").with_extension(INPUT_EXTENSION)
}

struct OnDisk {
    map: InputMap,
    warnings: Problems,
    /// What a save may replace.
    expected: Expected,
}

fn read(path: &Path) -> Result<OnDisk, Problems> {
    if !path.exists() {
        return Ok(OnDisk { map: InputMap::default(), warnings: Problems::default(), expected: Expected::Nothing });
    }
    let bytes = read_file(path)?;
    let (map, warnings) = InputMap::parse(&bytes).map_err(|problems| problems.in_file(path))?;
    Ok(OnDisk { map, warnings: warnings.in_file(path), expected: Expected::Content(Fingerprint::of(&bytes)) })
}
