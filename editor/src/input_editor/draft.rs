//! The map that is being edited, and saving it without losing anyone else's changes.

use jarvig_core::internal::input::{ActionKind, Control, ENGAGE, InputAction, InputMap};
use jarvig_core::internal::text::quoted;
use jarvig_core::{Problems, Project};

pub struct Draft {
    pub map: InputMap,
    /// The file's map, as the user last saw it or was told of it.
    base: InputMap,
}

impl Draft {
    pub fn of(map: InputMap) -> Self {
        Self { base: map.clone(), map }
    }

    pub fn is_changed(&self) -> bool {
        self.map != self.base
    }

    /// Adds a button action under a name that is free, and returns its index.
    pub fn add_action(&mut self) -> usize {
        let mut names = (1..).map(|number| format!("Action{number}"));
        let name = names.find(|name| self.map.get(name).is_none()).unwrap_or_default();
        self.map.actions.push(InputAction::new(name, ActionKind::Button));
        self.map.actions.len() - 1
    }

    /// The project's own actions stay, since its game asks for them.
    pub fn reset_default_actions(&mut self) {
        let defaults = InputMap::default().actions;
        self.map.actions.iter_mut().zip(defaults).for_each(|(action, default)| *action = default);
    }

    /// Why the action at this index cannot have its name, if it cannot.
    pub fn name_problem(&self, index: usize) -> Option<String> {
        let name = &self.map.actions[index].name;
        let others = self.map.actions.iter().enumerate().filter(|&(other, _)| other != index && !is_default(index));
        match others.map(|(_, other)| &other.name).find(|other| other.to_lowercase() == name.to_lowercase()) {
            Some(other) => Some(format!("There is an action called {} already.", quoted(other))),
            None => InputAction::check_name(name).err().map(|rule| format!("That name cannot be used: {rule}.")),
        }
    }

    /// The indices of the actions that have this control too. The binding's own action is among them if it has the
    /// control twice.
    pub fn others_bound_to(&self, control: Control, own_index: usize) -> Vec<usize> {
        let has_it = |&(index, action): &(usize, &InputAction)| {
            action.bindings.iter().filter(|it| it.control == control).count() > usize::from(index == own_index)
        };
        self.map.actions.iter().enumerate().filter(has_it).map(|(index, _)| index).collect()
    }

    /// Whether the control is bound again, and not just as the defaults have it. Space both jumps and flies up.
    /// Sharing one with `Engage` is no clash either: the click that captures the pointer reaches no other action.
    pub fn clashes(&self, control: Control, own_index: usize) -> bool {
        let by_default = |index: usize| self.map.actions[index].built_in().is_some_and(|it| it.is_bound_to(control));
        let others = self.others_bound_to(control, own_index);
        let is_engage = |index: usize| self.map.actions[index].name == ENGAGE;
        let is_harmless = |pair: [usize; 2]| pair.into_iter().all(by_default) || pair.into_iter().any(is_engage);
        others.into_iter().any(|other| other == own_index || !is_harmless([other, own_index]))
    }

    /// Writes the actions that were changed here. If the file's own version of one has changed too, it refuses once.
    pub fn save(&mut self, project: &Project) -> Result<(), String> {
        if let Some(problem) = (0..self.map.actions.len()).find_map(|index| self.name_problem(index)) {
            return Err(problem);
        }
        let names = self.map.actions.iter().chain(&self.base.actions).map(|action| action.name.clone());
        let changed: Vec<String> = names.filter(|name| self.map.get(name) != self.base.get(name)).collect();
        let saved = InputMap::change(project, |on_disk| {
            let mut contested = None;
            for name in &changed {
                let theirs = on_disk.get(name);
                if theirs != self.base.get(name) && theirs != self.map.get(name) {
                    set_action(&mut self.base, name, theirs);
                    contested = Some(quoted(name));
                }
            }
            if let Some(name) = contested {
                return Err(format!(
                    "Someone has changed {name} on disk meanwhile. Save again to replace their version."
                ));
            }
            changed.iter().for_each(|name| set_action(on_disk, name, self.map.get(name)));
            Ok(())
        });
        saved.map(drop).map_err(|problems| cause_of(&problems))
    }
}

/// Whether the action at this index is a default one. Its name cannot tell: the user may be typing another's.
pub fn is_default(index: usize) -> bool {
    index < InputAction::defaults().len()
}

/// Whether this is a default action with other bindings than its default ones.
pub fn is_rebound(action: &InputAction) -> bool {
    action.built_in().is_some_and(|built_in| built_in.bindings != action.bindings)
}

fn set_action(map: &mut InputMap, name: &str, action: Option<&InputAction>) {
    match action {
        Some(action) => map.insert(action.clone()),
        None => map.actions.retain(|action| action.name != name),
    }
}

/// The first error, as one sentence.
pub fn cause_of(problems: &Problems) -> String {
    match problems.iter().find(|problem| problem.is_error()) {
        Some(problem) if problem.file.is_some() => {
            let line = problem.place.as_ref().map(|place| format!("line {}: ", place.line())).unwrap_or_default();
            format!("Config/Input.jarviginput must be mended first: {line}{}", problem.message)
        }
        Some(problem) => problem.message.clone(),
        None => problems.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use jarvig_core::internal::input::Binding;

    use super::*;

    #[test]
    fn a_shared_control_clashes_unless_the_defaults_share_it_or_it_is_engages() {
        let control = |name| Control::from_name(name).unwrap();
        let mut draft = Draft::of(InputMap::default());
        let jump = draft.map.actions.iter().position(|action| action.name == "Jump").unwrap();
        assert!(draft.others_bound_to(control("Space"), jump).len() == 1 && !draft.clashes(control("Space"), jump));

        let fire = draft.add_action();
        draft.map.actions[fire].bindings.extend(["MouseLeft", "Space"].map(control).map(Binding::new));
        assert!(!draft.clashes(control("MouseLeft"), fire));
        assert!(draft.clashes(control("Space"), fire) && draft.clashes(control("Space"), jump));
    }
}
