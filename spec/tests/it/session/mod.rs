mod computer;
mod levels;
mod simulation;

use computer::Mishap;
use simulation::steps::{Act, Change, Step};

/// The session still loses work in these four ways. Each is found from a seed, with no script.
#[test]
fn the_simulation_finds_the_known_faults() {
    use Act::*;
    let everyday = |step: &Step| matches!(step, Step::Wait(_) | Step::In(_, Set(_) | Save | RunJob(_) | Poll | Kill));
    let troubles: [fn(&Step) -> bool; 4] = [
        |step| *step == Step::Outside(Change::DeleteSaved),
        |step| *step == Step::Outside(Change::RenameProject),
        |step| matches!(step, Step::Outside(Change::DamageJournal(_))),
        |step| matches!(step, Step::In(_, SaveAndClose | Plan(Mishap::Panic, _))),
    ];
    for trouble in troubles {
        let seeds = (0..2000)
            .filter(|&seed| simulation::steps::draw(seed, 100).1.iter().filter(|step| trouble(step)).count() > 1);
        let mut failures =
            seeds.filter_map(|seed| simulation::simulate(seed..seed + 1, |step| everyday(step) || trouble(step)).err());
        println!("{}", failures.find(|failure| !failure.cause.contains("lacked_a_base: true")).unwrap());
    }
}
