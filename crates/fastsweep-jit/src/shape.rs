//! Programs that differ only in their constants. They share a profile, and those that are equal form a family.
//!
//! Compiled code allows for the widest values that any of them has had, so one wild candidate would slow all that come
//! after it. A study's shape therefore starts afresh now and then, with a new profile and new families.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use fastsweep_sol::ir::{Program, Word};

use crate::family::{Family, lock};
use crate::gas::Pricer;
use crate::{Options, Profile};

/// A shape starts afresh each time that its work has grown by half, but after no fewer and no more calls than these.
/// They are about 1,000 and 20,000 simulations, and a fresh start costs about as much as 100.
const RENEWAL_CALLS: [u64; 2] = [10_000_000, 200_000_000];

pub(crate) struct Shape {
    pub profile: Arc<Mutex<Profile>>,
    /// Those that its strategies have answered in groups.
    calls: AtomicU64,
    families: Mutex<Families>,
}

/// Those that take new members.
#[derive(Default)]
struct Families {
    open: Vec<Weak<Family>>,
    /// The shape's calls when it last started afresh.
    since: u64,
}

impl Shape {
    pub fn new(program: &Program) -> Self {
        let profile = Arc::new(Mutex::new(Profile::new(program)));
        Self { profile, calls: AtomicU64::default(), families: Mutex::default() }
    }

    pub fn count_calls(&self, calls: u64) {
        self.calls.fetch_add(calls, Relaxed);
    }

    /// Adds a strategy to its family, which is founded if there is none.
    pub fn family_of(
        &self,
        program: &Arc<Program>,
        immutables: &[Word],
        options: Options,
        pricer: Option<&Pricer>,
    ) -> Arc<Family> {
        let pricing = pricer.map(|pricer| (pricer.prices.clone(), pricer.spare_cells));
        let mut families = lock(&self.families);
        if !program.parameters.is_empty() {
            self.renew_if_due(&mut families);
        }
        families.open.retain(|family| family.strong_count() > 0);
        let own =
            families.open.iter().filter_map(Weak::upgrade).find(|family| family.is_for(program, options, &pricing));
        let family = own.unwrap_or_else(|| {
            let family = Arc::new(Family::new(program.clone(), self.profile.clone(), options, pricing));
            families.open.push(Arc::downgrade(&family));
            family
        });
        family.add_member(immutables);
        family
    }

    /// Earlier strategies keep their families, and their code.
    fn renew_if_due(&self, families: &mut Families) {
        let calls = self.calls.load(Relaxed);
        let [least, most] = RENEWAL_CALLS;
        if calls >= families.since + (families.since / 2).clamp(least, most) {
            lock(&self.profile).forget();
            *families = Families { open: Vec::new(), since: calls };
        }
    }
}

#[cfg(test)]
mod tests {
    use fastsweep_sol::{Source, Tunables, compile_template};

    use super::*;
    use crate::{BackEnd, Profiles, Slots, Strategy};

    const SCALED: &str = r#"
        import {AMMStrategyBase} from "./AMMStrategyBase.sol";
        import {TradeInfo} from "./IAMMStrategy.sol";
        contract Strategy is AMMStrategyBase {
            uint256 constant GAIN = 1;
            function afterInitialize(uint256, uint256) external returns (uint256 a, uint256 b) {}
            function afterSwap(TradeInfo calldata t) external returns (uint256 a, uint256 b) {
                slots[0] = t.amountY * GAIN;
            }
            function getName() external pure returns (string memory) { return "scaled"; }
        }"#;

    /// A candidate that has made one call, which is all the warm-up that it needs.
    fn candidate(gain: &str, profiles: &Profiles) -> Strategy {
        let tunables = Tunables::new(&Source::new("scaled.sol", SCALED)).unwrap();
        let source = tunables.apply(&tunables.resolve(&[(0, gain.to_owned())]).unwrap());
        let options = Options { warm_up: 1, ..Options::default() };
        let strategy = Strategy::deploy(compile_template(&source).unwrap().program, profiles, options);
        crate::memory::with_memory(|memory| strategy.fall_back(&[Word::from(9); 6], &mut Slots::default(), memory));
        strategy
    }

    fn parameter_bits(strategy: &Strategy) -> u64 {
        strategy.code(BackEnd::Scalar).unwrap().immutables.parameters[0].hi.bits()
    }

    #[test]
    fn a_wild_candidate_widens_the_code_only_until_the_next_fresh_start() {
        let profiles = Profiles::default();
        let wild = candidate("2 ** 90", &profiles);
        wild.count_calls(RENEWAL_CALLS[0] - 1);
        let beside = candidate("5", &profiles);
        assert!(beside.shares_code(&wild));
        assert_eq!((parameter_bits(&beside), beside.profile().slots[0].bits), (93, Some(94)));

        wild.count_calls(1);
        let later = ["5", "7"].map(|gain| candidate(gain, &profiles));
        assert!(later[0].shares_code(&later[1]) && !later[0].shares_code(&wild));
        assert_eq!((parameter_bits(&later[0]), later[0].profile().slots[0].bits), (14, Some(6)));
        assert_eq!(parameter_bits(&wild), 93);
    }

    #[test]
    fn a_parameter_that_outgrows_its_range_gets_a_new_one_and_no_other_does() {
        let profiles = Profiles::default();
        let first = ["1", "2"].map(|gain| candidate(gain, &profiles));
        for (gain, bits, compiles) in [("3", 14, 1), ("2 ** 14 - 1", 14, 1), ("2 ** 14", 17, 2), ("2 ** 16", 17, 2)] {
            assert_eq!(parameter_bits(&candidate(gain, &profiles)), bits);
            assert_eq!(first[0].compile_report().compiles, compiles);
        }
    }
}
