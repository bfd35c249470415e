use std::path::Path;

use kernelscope::settings::{Schema, reference_page, stored_headers};
use kernelscope::source::KernelTree;

#[test]
fn generated_files_are_current() {
    let schema = Schema::shipped();
    let headers = stored_headers(&KernelTree::shipped(), &schema).map(|(name, text)| (format!("kernels/{name}"), text));
    let files = headers.into_iter().chain([("docs/settings.md".to_owned(), reference_page(&schema))]);
    for (name, expected) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&name);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&path, &expected).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == expected, "{name} is out of date: run `UPDATE_GENERATED=1 cargo test generated`");
    }
}
