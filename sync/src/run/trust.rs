//! Whether this run's credential sees what the last one saw. If not, absence proves nothing.

use pz_github_core::Access;

use super::Run;
use super::plan::Read;
use crate::state::{Feed, Proof, Removal, TableState};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Trust {
    Same,
    /// The next run trusts it.
    Changed,
    /// No run trusts it until someone allows that.
    Weaker,
    /// GitHub did not tell.
    #[default]
    Unknown,
}

impl Trust {
    /// With a credential that may see more, also has read again what was withheld.
    pub(super) fn judge(run: &Run<'_>, read: &Read, state: &mut TableState) -> Self {
        let feed = state.feed(read.entity.target());
        let found = match (&feed.access, access(run, read)) {
            (_, None) => Self::Unknown,
            (Some(known), Some(now)) if now.is_weaker_than(known) => Self::Weaker,
            (Some(known), Some(now)) if now != known => Self::Changed,
            // Version 0.1 did not note its credential.
            (None, _) if run.lacks_credential => Self::Weaker,
            _ => Self::Same,
        };
        let may_see_more = found == Self::Changed || (found == Self::Same && feed.was_weaker);
        feed.was_weaker = found == Self::Weaker || (feed.was_weaker && !may_see_more);
        if feed.access.is_none() && found == Self::Same {
            feed.access = access(run, read).cloned();
        }
        for source in state.sources_of(std::slice::from_ref(&read.entity)) {
            if may_see_more && state.source(&source).has_gap {
                state.source(&source).read_again(Removal::AsConfigured);
            }
        }
        if run.options.allow_mass_delete { Self::Same } else { found }
    }

    /// Only at the end of a run, so that one that is killed does not count as the first.
    pub(super) fn remember(self, run: &Run<'_>, read: &Read, feed: &mut Feed) {
        if let (Self::Same | Self::Changed, Some(now)) = (self, access(run, read)) {
            (feed.access, feed.was_weaker) = (Some(now.clone()), false);
        }
    }

    /// What a complete read by this run proves of a row that it lacks.
    pub(crate) fn proof(self, run: &Run<'_>) -> Proof {
        if self == Self::Same { Proof::Once(run.id) } else { Proof::None }
    }
}

fn access<'r>(run: &'r Run<'_>, read: &Read) -> Option<&'r Access> {
    run.listings.access.get(read.entity.target().owner())
}
