//! A worse fault in the place of an accepted quirk that no reading predicts.

use sigdiff_power::faults;
use sigdiff_power::gate::{Gate, Knowledge};

#[test]
fn the_record_of_a_baseline_shows_a_worse_fault() {
    for worse in ["token-ends-at-whitespace", "underscore-decoded-as-plus", "fraction-dropped"] {
        let pair = faults::pairs().into_iter().find(|pair| pair.worse == worse).unwrap();
        let gate = Gate::accept(pair, Knowledge::None, 0, 5_000).unwrap();
        assert!(gate.stays_green().unwrap(), "{}", pair.quirk);
        assert!(gate.turns_red().unwrap(), "{worse}");
    }
}
