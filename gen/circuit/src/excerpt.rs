//! A part of a circuit as a circuit of its own.

use crate::*;

impl Circuit {
    /// The circuit with each of the nodes in `inputs` as an input, and with no other.
    pub fn fed(&self, inputs: &[(Node, Input)]) -> Circuit {
        let mut circuit = Circuit { inputs: inputs.iter().map(|(_, input)| input.clone()).collect(), ..self.clone() };
        for (index, (node, _)) in inputs.iter().enumerate() {
            circuit.nodes[node.0] =
                Operation { op: Op::Input(index), args: Vec::new(), name: None, ..self[*node].clone() };
        }
        circuit
    }

    /// Replaces the list of inputs by a longer one, in which each of the present ones is found by its name.
    pub fn declare_inputs(&mut self, inputs: Vec<Input>) {
        for node in &mut self.nodes {
            if let Op::Input(index) = &mut node.op {
                *index = inputs
                    .iter()
                    .position(|input| input.name == self.inputs[*index].name)
                    .expect("every input is declared");
            }
        }
        self.inputs = inputs;
    }

    /// What computes `exports` from `inputs`. Each export is a detail that holds the value of the last event.
    pub fn excerpt(&self, inputs: &[(Node, Input)], exports: &[(String, Node)]) -> Circuit {
        let (mut circuit, owners) = (self.fed(inputs), self.owners());
        circuit.outputs.clear();
        circuit.sections.iter_mut().for_each(|section| section.settled_by.clear());
        (circuit.on_loss, circuit.on_restart) = Default::default();
        let enable = Node(circuit.nodes.len());
        circuit.nodes.push(Operation {
            op: Op::Const(1u32.into()),
            args: Vec::new(),
            width: 1,
            axes: Vec::new(),
            name: None,
        });
        for (name, next) in exports.iter().cloned() {
            let (section, width) = (owners[next.0].unwrap_or(SectionId::SHARED), self[next].width);
            let role = Role::Detail { comment: format!("`{name}`"), signed: false };
            circuit.outputs.push(Output { register: RegisterId(circuit.registers.len()), role });
            circuit.registers.push(Register {
                name,
                section,
                width,
                axes: Vec::new(),
                start: 0u32.into(),
                enable,
                next,
                on_allocate: Vec::new(),
            });
        }
        circuit.pruned(|_| true)
    }
}
