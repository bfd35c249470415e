use std::path::Path;

use kernelscope::abi;
use kernelscope::settings::{Schema, linked_options_header, reference_page};

#[test]
fn generated_files_are_current() {
    let schema = Schema::shipped();
    let files = [
        ("kernels/generated/abi.h", abi::header()),
        ("kernels/generated/options.h", linked_options_header()),
        ("docs/settings.md", reference_page(&schema)),
    ];
    for (name, expected) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&path, &expected).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == expected, "{name} is out of date: run `UPDATE_GENERATED=1 cargo test generated`");
    }
}
