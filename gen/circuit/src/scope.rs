//! Where software evaluates each node: in which section, and in which loop over slots.

use std::collections::BTreeSet;

use crate::*;

impl Circuit {
    /// For each node, the one section whose state it drives; the shared section if there are several.
    /// A node that only an interruption needs has none.
    pub fn owners(&self) -> Vec<Option<SectionId>> {
        let mut owners: Vec<Option<SectionId>> = vec![None; self.nodes.len()];
        let claim = |owner: &mut Option<SectionId>, section: SectionId| {
            *owner = Some(if owner.is_none_or(|owner| owner == section) { section } else { SectionId::SHARED });
        };
        for state in self.all_state() {
            for driver in self.drivers(state) {
                claim(&mut owners[driver.0], self.label(state).1);
            }
        }
        for node in self.all_nodes().rev() {
            if let Some(section) = owners[node.0] {
                self[node].args.iter().for_each(|arg| claim(&mut owners[arg.0], section));
            }
        }
        owners
    }

    /// For each node, how many times a step reads it.
    pub fn readers(&self) -> Vec<usize> {
        let (owners, mut readers) = (self.owners(), vec![0; self.nodes.len()]);
        let operands =
            self.all_nodes().filter(|node| owners[node.0].is_some()).flat_map(|node| self[node].args.clone());
        operands.chain(self.all_state().flat_map(|state| self.drivers(state))).for_each(|node| readers[node.0] += 1);
        readers
    }

    /// The nodes that a loop over `axis` evaluates to get `roots`, inside loops over `outer`; operands first.
    pub fn loop_body(&self, roots: &[Node], outer: &[AxisId], axis: AxisId) -> Vec<Node> {
        let mut nodes = self.cone(roots, |node| !self[node].axes.iter().all(|own| outer.contains(own)));
        nodes.retain(|&node| self[node].axes.iter().all(|own| *own == axis || outer.contains(own)));
        nodes
    }

    /// `roots` and what they are computed from at this event, as far as `within` holds; operands first.
    pub fn cone(&self, roots: &[Node], within: impl Fn(Node) -> bool) -> Vec<Node> {
        let mut seen = BTreeSet::new();
        let mut open = roots.to_vec();
        while let Some(node) = open.pop() {
            if within(node) && seen.insert(node) {
                open.extend(&self[node].args);
            }
        }
        seen.into_iter().collect()
    }

    /// The registers of a section that change, in groups that share their axes and their enable.
    pub fn update_groups(&self, registers: impl IntoIterator<Item = RegisterId>) -> Vec<Vec<RegisterId>> {
        let mut groups: indexmap::IndexMap<(&[AxisId], Node), Vec<RegisterId>> = indexmap::IndexMap::new();
        for id in registers {
            if self.constant(self[id].enable).is_none_or(|enable| enable.bit(0)) {
                groups.entry((&self[id].axes, self[id].enable)).or_default().push(id);
            }
        }
        groups.into_values().collect()
    }
}
