//! Chooses a device and its queue family, from plain facts about them.

use crate::error::{RenderError, Result};

pub(super) struct Candidate {
    pub name: String,
    /// Higher is better.
    pub rank: u32,
    /// The version or features that it lacks, if any.
    pub lacks: Option<String>,
    pub families: Vec<QueueFamily>,
}

#[derive(Clone, Copy)]
pub(super) struct QueueFamily {
    /// Whether it takes both graphics and compute work.
    pub draws: bool,
    /// Whether it can present to the window. This is true when there is no window.
    pub presents: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Choice {
    pub device: usize,
    pub queue_family: u32,
}

impl Candidate {
    /// The queue family to use, or else what the device lacks.
    fn queue_family(&self) -> std::result::Result<u32, &str> {
        if let Some(lacks) = &self.lacks {
            return Err(lacks);
        }
        match self.families.iter().position(|family| family.draws && family.presents) {
            Some(index) => Ok(index as u32),
            None if self.families.iter().any(|family| family.draws) => Err("a way to present to this window"),
            None => Err("a graphics queue"),
        }
    }
}

/// The best usable device. `wanted` narrows the choice to a number in the list, or to a part of a name.
pub(super) fn choose(candidates: &[Candidate], wanted: Option<&str>) -> Result<Choice> {
    let number = wanted.and_then(|wanted| wanted.parse::<usize>().ok()).filter(|&number| number < candidates.len());
    let is_wanted = |&index: &usize| match (number, wanted) {
        (Some(number), _) => index == number,
        (None, Some(part)) => candidates[index].name.to_lowercase().contains(&part.to_lowercase()),
        (None, None) => true,
    };
    let choice = |device: usize| Some(Choice { device, queue_family: candidates[device].queue_family().ok()? });
    let usable = (0..candidates.len()).filter(is_wanted).filter_map(choice);
    // `max_by_key` gives the last of equal devices, and the first is wanted.
    usable.rev().max_by_key(|choice| candidates[choice.device].rank).ok_or_else(|| {
        let mut message = match wanted {
            Some(wanted) => format!("no usable Vulkan device matches {wanted:?}. The devices are:"),
            None => "no Vulkan device can run JARVIG; a newer driver may help. The devices are:".to_owned(),
        };
        for (index, candidate) in candidates.iter().enumerate() {
            let lacks = candidate.queue_family().err().map(|what| format!(" (lacks {what})")).unwrap_or_default();
            message += &format!("\n  {index}: {}{lacks}", candidate.name);
        }
        RenderError::NoDevice(message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: QueueFamily = QueueFamily { draws: true, presents: true };
    const ONLY_DRAWS: QueueFamily = QueueFamily { draws: true, presents: false };
    const ONLY_PRESENTS: QueueFamily = QueueFamily { draws: false, presents: true };

    fn candidate(name: &str, rank: u32, families: &[QueueFamily]) -> Candidate {
        Candidate { name: name.to_owned(), rank, lacks: None, families: families.to_vec() }
    }

    fn candidates() -> [Candidate; 4] {
        let old = Candidate { lacks: Some("Vulkan 1.3".to_owned()), ..candidate("Old Card", 3, &[BOTH]) };
        [candidate("llvmpipe", 0, &[BOTH]), old, candidate("Card 4070", 3, &[BOTH]), candidate("Card 4060", 3, &[BOTH])]
    }

    fn chosen(candidates: &[Candidate], wanted: Option<&str>) -> usize {
        choose(candidates, wanted).unwrap().device
    }

    #[test]
    fn the_first_of_the_best_usable_devices_is_chosen() {
        assert_eq!(chosen(&candidates(), None), 2);
    }

    #[test]
    fn a_device_is_named_by_number_or_by_part_of_its_name() {
        assert_eq!(chosen(&candidates(), Some("0")), 0);
        assert_eq!(chosen(&candidates(), Some("LLVM")), 0);
        assert_eq!(chosen(&candidates(), Some("4060")), 3);
    }

    #[test]
    fn an_unusable_choice_is_refused_with_the_list_and_the_reason() {
        let message = choose(&candidates(), Some("old")).unwrap_err().to_string();
        assert!(message.contains("1: Old Card (lacks Vulkan 1.3)"), "{message}");
    }

    #[test]
    fn a_better_device_that_cannot_present_is_passed_over() {
        let laptop = [candidate("Discrete", 3, &[ONLY_DRAWS]), candidate("Integrated", 2, &[BOTH])];
        assert_eq!(chosen(&laptop, None), 1);
        for (candidates, wanted) in [(&laptop[..], Some("discrete")), (&laptop[..1], None)] {
            let message = choose(candidates, wanted).unwrap_err().to_string();
            assert!(message.contains("0: Discrete (lacks a way to present to this window)"), "{message}");
        }
    }

    #[test]
    fn one_queue_family_must_both_draw_and_present() {
        let card = candidate("Card", 3, &[ONLY_DRAWS, ONLY_PRESENTS, BOTH]);
        assert_eq!(choose(&[card], None), Ok(Choice { device: 0, queue_family: 2 }));
        assert!(choose(&[candidate("Card", 3, &[ONLY_DRAWS, ONLY_PRESENTS])], None).is_err());
    }
}
