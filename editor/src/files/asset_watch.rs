//! Reloading the models and textures that change on disk.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use jarvig_core::component::SkyKind;
use jarvig_core::internal::asset::{AssetChanges, AssetWatch, Watched};
use jarvig_core::internal::text::quoted;

use super::imports::Imports;
use crate::state::EditorState;
use crate::task::Task;

const RESULT_POLL: Duration = Duration::from_millis(100);
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// In a large project or on a slow disk, the pause is this many times as long as the look before it.
const PAUSE_PER_LOOK: u32 = 10;

struct Look {
    watch: AssetWatch,
    changes: AssetChanges,
    took: Duration,
}

/// Looks at the open project's files again and again, in the background.
#[derive(Default)]
pub struct AssetWatcher {
    project: Option<PathBuf>,
    /// The running look has it meanwhile.
    watch: AssetWatch,
    looking: Option<Task<Look>>,
    /// `None` until the watch knows all the project's files.
    due: Option<Instant>,
    has_failed: bool,
}

impl AssetWatcher {
    /// Whether a change to a file could still go unnoticed.
    pub fn is_starting(&self) -> bool {
        self.looking.is_some() && self.due.is_none()
    }

    /// The longest that the next poll should wait, if there is a project.
    pub fn next_poll(&self) -> Option<Duration> {
        self.project.as_ref().map(|_| if self.looking.is_some() { RESULT_POLL } else { SHORTEST_PAUSE })
    }

    /// Returns whether something has changed.
    pub fn poll(&mut self, now: Instant, state: &mut EditorState, imports: &mut Imports) -> bool {
        let open = state.project().map(|project| project.path());
        if self.project.as_deref() != open {
            *self = Self { project: open.map(Into::into), ..Self::default() };
        }
        let mut has_news = false;
        match Task::take_finished(&mut self.looking) {
            Some(Ok(Look { watch, changes, took })) => {
                self.watch = watch;
                self.due = Some(now + (took * PAUSE_PER_LOOK).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
                has_news = changes != AssetChanges::default();
                follow(changes, state, imports);
            }
            Some(Err(error)) => {
                self.has_failed = true;
                state.report_error(error.to_string());
                return true;
            }
            None => {}
        }
        // The files of a running import are changing, and it reloads them itself.
        if self.looking.is_none() && !self.has_failed && !imports.is_working() {
            for watched in imports.take_written() {
                self.watch.forget(&watched);
                self.due = None;
            }
            if self.due.is_none_or(|due| now >= due) {
                self.start_look(state);
            }
        }
        has_news
    }

    fn start_look(&mut self, state: &EditorState) {
        let Some(project) = state.project().cloned() else { return };
        let sky = &state.authored().settings().sky;
        let sky = (sky.kind == SkyKind::Image).then(|| project.resolve(&sky.image));
        let mut watch = std::mem::take(&mut self.watch);
        // It does not wake the window, which would then never rest.
        self.looking = Some(Task::spawn("looking for changed models and textures", move || {
            let started = Instant::now();
            let changes = watch.look(&project, sky);
            Look { watch, changes, took: started.elapsed() }
        }));
    }
}

fn follow(AssetChanges { changed, behind }: AssetChanges, state: &mut EditorState, imports: &mut Imports) {
    for name in behind {
        // It may as well be older than a copy that came from a colleague, so it is not imported unasked.
        let advice = "To use it, right-click the model in Content and choose Import Again";
        state.report_status(format!("The original of {} differs from the project's copy. {advice}", quoted(&name)));
    }
    for watched in changed {
        state.content_may_have_changed();
        match watched {
            Watched::Catalog => {}
            Watched::Model(path) | Watched::Original(path) => imports.add_changed(state, path),
            Watched::TextureSet(_) | Watched::Sky(_) => state.stale_assets.push(watched),
        }
    }
}
