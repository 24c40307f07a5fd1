//! Pairs of one-event runs in tables: one lookup for each key, however many runs there have been.

use indexmap::IndexMap;
use twinwatch_lang::TermId;

use super::clash::Clash;
use super::shelf::{Shelf, Watch};
use super::{Job, Search};
use crate::lower::Lowering;
use crate::table::{Access, DEFAULT_KEYS};
use crate::{Reason, StoreKind, counted};

impl Lowering {
    pub(super) fn keyed(&mut self, job: &Job, clashes: &[Clash], search: &mut Search) {
        let mut groups: IndexMap<&[TermId], Vec<Watch>> = IndexMap::new();
        for clash in clashes {
            groups.entry(&clash.key).or_default().push(self.watch(clash, job.cut.step));
        }
        let (capacity, mut shelf) = (job.capacity.unwrap_or(DEFAULT_KEYS), Shelf::default());
        for (index, (parts, watches)) in groups.iter().enumerate() {
            let name = if groups.len() == 1 { "seen".to_owned() } else { format!("seen{index}") };
            let insert = self.b.some(watches.iter().map(|watch| watch.store));
            let look = self.b.some(watches.iter().map(|watch| watch.check).chain([insert]));
            let key: Vec<_> = parts.iter().map(|&part| self.current(part).bits).collect();
            let bits: u32 = key.iter().map(|&part| self.b.width(part)).sum();
            let entry = self.table(
                &name,
                capacity,
                Access { look, insert, key, digest: None, clear: job.cut.reset, restarts: false },
            );
            self.shelve(&name, entry, insert, watches, &job.witness, &mut shelf);
            search.gaps.push((Reason::Capacity, entry.refused));
            search.gaps.extend(watches.iter().map(|watch| (Reason::UnknownValue, watch.unsure)));

            let kept: Vec<String> =
                clashes.iter().filter(|clash| clash.key == *parts).filter_map(|clash| clash.kept(self)).collect();
            let kept = if kept.is_empty() { "whether it has been seen".to_owned() } else { kept.join(" and ") };
            let key: Vec<String> = parts.iter().map(|&part| self.spec.show(part, &[])).collect();
            let key = format!("`{}` ({})", key.join(", "), counted(bits.into(), "bit"));
            search.explanation.store(
                entry.kind,
                match entry.kind {
                    StoreKind::Registers => kept,
                    StoreKind::DirectTable => format!("for every {key}, {kept}"),
                    _ => format!("for {} of {key}, {kept}", counted(capacity, "value")),
                },
            );
            if entry.kind == StoreKind::HashedTable {
                let when =
                    format!("a new key finds its buckets full, which is rare up to {}", counted(capacity, "key"));
                search.explanation.limit(Reason::Capacity, when);
            }
        }
        search.hits.extend(shelf.hits.into_iter().map(|(hit, witness)| (hit, vec![witness])));
    }
}
