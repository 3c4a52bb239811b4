//! A project's types file, `Config/Components.jarvigtypes`: reading it, writing it, and noticing that it is stale.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Project, ProjectData, project_folder_above, read_with};
use crate::format::problem::{Problem, Problems};
use crate::format::text::truncated;
use crate::level::game_data::ComponentTypes;
use crate::save::{Expected, Fingerprint, SaveRequest, read_file};

/// The extension of a types file.
pub const TYPES_EXTENSION: &str = "jarvigtypes";

#[derive(Clone, Debug)]
pub(super) struct ProjectTypes {
    /// What the file holds. It is `None` if the file cannot be used.
    in_file: Option<ComponentTypes>,
    /// The same, with this program's own types in place of the file's descriptions of them.
    current: ComponentTypes,
    pub problems: Problems,
}

impl ProjectTypes {
    /// A project with no file has no types of its own. A bad file does not keep a project from opening.
    pub fn read(folder: &Path) -> Self {
        let path = types_path(folder);
        let read = if path.exists() { read_with(&path, ComponentTypes::parse) } else { Ok(Default::default()) };
        let (in_file, problems) = read.map_or_else(|problems| (None, problems), |(it, warnings)| (Some(it), warnings));
        let current = in_file.clone().unwrap_or_default().updated_from(ComponentTypes::derived());
        Self { in_file, current, problems }
    }

    /// Whether there is a file that cannot be used.
    pub fn is_broken(&self) -> bool {
        self.in_file.is_none()
    }
}

fn types_path(folder: &Path) -> PathBuf {
    folder.join("Config").join("Components").with_extension(TYPES_EXTENSION)
}

/// The types that a level's components are checked against: its project's, or else only this program's.
pub fn component_types_of(project: Option<&Project>) -> &ComponentTypes {
    project.map_or(ComponentTypes::derived(), |project| &project.0.types.current)
}

/// The types for the level at this path, or the errors of its project's types file. No other file of the project is
/// read, so none can be in the way.
pub(crate) fn component_types_for(level: &Path) -> Result<ComponentTypes, Problems> {
    let Some(folder) = project_folder_above(level) else { return Ok(ComponentTypes::derived().clone()) };
    let types = ProjectTypes::read(&folder);
    if types.is_broken() { Err(types.problems) } else { Ok(types.current) }
}

impl Project {
    /// Writes this program's [`GameComponent`](crate::GameComponent)s into `Config/Components.jarvigtypes`, for the stock
    /// editor and commands. Returns the project with the new file.
    ///
    /// The designers' types stay, and so do those of packages that this program does not have. A file that is up to
    /// date is not touched, and a damaged one is an error.
    pub fn write_component_types(&self) -> Result<Self, Problems> {
        if ComponentTypes::derive_errors().has_errors() {
            return Err(ComponentTypes::derive_errors().clone());
        }
        self.change_component_types(|types| {
            *types = types.updated_from(ComponentTypes::derived());
            Ok(())
        })
    }

    /// Changes the types file as it is on disk now, so that nobody else's change is lost.
    #[doc(hidden)]
    pub fn change_component_types(
        &self,
        change: impl FnOnce(&mut ComponentTypes) -> Result<(), String>,
    ) -> Result<Self, Problems> {
        let path = self.component_types_path();
        let in_file = |problems: Problems| problems.in_file(&path);
        let old_bytes = path.exists().then(|| read_file(&path)).transpose()?;
        let parsed = old_bytes.as_deref().map(ComponentTypes::parse).transpose().map_err(in_file)?;
        let (old, _) = parsed.unwrap_or_default();
        let mut new = old.clone();
        change(&mut new).map_err(Problem::error)?;
        if new != old {
            let bytes = new.to_bytes().map_err(in_file)?;
            let expected = old_bytes.map_or(Expected::Nothing, |old| Expected::Content(Fingerprint::of(&old)));
            let request = SaveRequest { expected, anchor: Some(self.folder()), ..SaveRequest::file(&path, &bytes) };
            request.run().map_err(|error| Problem::error(error.to_string()))?;
        }
        Ok(self.with_types_read_again())
    }

    /// A copy of this project with what its types file holds now.
    #[doc(hidden)]
    pub fn with_types_read_again(&self) -> Self {
        Self(Arc::new(ProjectData { types: ProjectTypes::read(self.folder()), ..(*self.0).clone() }))
    }

    #[doc(hidden)]
    pub fn component_types_path(&self) -> PathBuf {
        types_path(self.folder())
    }

    /// The types file's warnings, or the errors that keep it from being used.
    #[doc(hidden)]
    pub fn component_types_problems(&self) -> &Problems {
        &self.0.types.problems
    }

    /// A warning if the types file does not describe this program's types as they are now.
    #[doc(hidden)]
    pub fn stale_component_types(&self) -> Option<Problem> {
        let ProjectTypes { in_file, current, .. } = &self.0.types;
        let names: Vec<&str> = current.differences(in_file.as_ref()?).collect();
        let message = format!("the types file is out of date for {}", truncated(&names.join(", "), 200));
        let help = "run the game's server with `--write-types`, or open the project in the game's own editor";
        (!names.is_empty()).then(|| Problem::warning(message).with_help(help).in_file(&self.component_types_path()))
    }
}
