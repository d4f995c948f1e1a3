//! Drawing a graph.

use super::Graph;
use super::node::Work;

impl Graph {
    /// The graph in Graphviz's DOT language. A child graph is a box beside its node.
    pub fn to_dot(&self) -> String {
        let mut lines = vec!["digraph {".to_owned()];
        self.draw("n", &mut lines);
        lines.join("\n") + "\n}\n"
    }

    fn draw(&self, prefix: &str, lines: &mut Vec<String>) {
        for (index, (node, dependencies)) in self.nodes.iter().zip(&self.dependencies).enumerate() {
            let (name, label) = (format!("{prefix}{index}"), format!("{index}: {node}"));
            lines.push(format!("  {name} [label={label:?}];"));
            lines
                .extend(dependencies.iter().map(|before| format!("  {prefix}{before} -> {name};")));
            if let Work::Child(child) = &node.work {
                lines.push(format!("  subgraph cluster_{name} {{ label={label:?};"));
                child.0.draw(&format!("{name}_"), lines);
                lines.push("  }".to_owned());
            }
        }
    }
}
