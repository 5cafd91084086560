//! Imports point down the list of modules.

use std::path::Path;

use crate::support::files_in;

const LAYERS: [&str; 11] =
    ["cli", "notify", "report", "review", "llm", "score", "check", "store", "question", "world", "text"];

#[test]
fn no_module_imports_from_one_above_it() {
    let mut faults = Vec::new();
    for (path, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let Some((module, _)) = path.split_once('/') else { continue };
        let layer = LAYERS
            .iter()
            .position(|layer| *layer == module)
            .unwrap_or_else(|| panic!("{module} has no place in the list"));
        let source = String::from_utf8_lossy(&bytes);
        for above in &LAYERS[..layer] {
            let import = regex::Regex::new(&format!(r"crate::(\{{[^}}]*\b)?{above}\b")).unwrap();
            faults.extend(import.is_match(&source).then(|| format!("{path} imports {above}")));
        }
    }
    assert_eq!(faults, [""; 0]);
}
