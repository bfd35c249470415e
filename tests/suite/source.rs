use kernelscope::settings::Schema;
use kernelscope::source::{KernelTree, expand};

use crate::support::*;

fn tree(files: &[(&str, &str)]) -> KernelTree {
    let sandbox = Sandbox::new();
    sandbox.write("entry/render.h", "");
    files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    KernelTree::read(&sandbox.path("")).unwrap()
}

#[test]
fn a_file_that_one_branch_includes_is_still_there_for_the_rest() {
    let main = "#if A\n#include \"x/once.h\"\n#endif\n#include \"x/../x/once.h\"\n#include \"x/once.h\"\n/*\n#include \"gone.h\"\n*/\n";
    let text = expand(&tree(&[("main.h", main), ("x/once.h", "#pragma once\nbody\n")]), "main.h", &[]);
    assert_eq!(text.matches("body").count(), 2);
    assert!(!text.contains("#error"));
}

#[test]
fn a_missing_or_endless_include_is_an_error_at_its_line() {
    let files = tree(&[("missing.h", "\n#include \"../../etc/passwd\"\n"), ("loop.h", "#include \"loop.h\"\n")]);
    assert_mentions(
        &expand(&files, "missing.h", &[]),
        &["#line 1 \"missing.h\"\n\n#error There is no file \"../../etc/passwd\""],
    );
    assert_mentions(&expand(&files, "loop.h", &[]), &["#error Includes nest too deeply"]);
}

#[test]
fn editors_leftovers_are_not_source() {
    let with_leftovers = tree(&[
        ("a.h", "x\r\n"),
        ("a.h~", "y"),
        (".a.h.swp", "y"),
        (".#a.h", "y"),
        (".git/config.toml", "y"),
        ("out.png", "y"),
    ]);
    assert_eq!(with_leftovers.hash(), tree(&[("a.h", "x\n")]).hash());
}

#[test]
fn a_mistake_in_the_options_names_its_line() {
    let shipped = KernelTree::shipped().file("options.toml").unwrap().to_owned();
    let first_new_line = shipped.lines().count() + 1;
    let cases = [
        ("[gain]\ntype = 'float'\ndefault = 1", 0, "range"),
        ("[gain]\ntype = 'float'\nrange = [0, 1]\ndefault = 2", 0, "from 0 to 1"),
        ("[gain]\ntype = 'flaot'", 1, "flaot"),
        ("[gain]\ntype = 'bool'\ndefault = true\nneeds = { adaptiv = true }", 0, "Did you mean \"adaptive\""),
        ("['x 1\\n#include']\ntype = 'bool'\ndefault = true", 0, "a to z"),
    ];
    for (addition, offset, mention) in cases {
        let error = Schema::read(&tree(&[("options.toml", &format!("{shipped}{addition}"))])).unwrap_err();
        assert_eq!((error.file.as_str(), error.line), ("options.toml", first_new_line + offset), "{error}");
        assert_mentions(&error.message, &[mention]);
    }
    assert_mentions(
        &Schema::read(&tree(&[("options.toml", &shipped.replace("[samples]", "[spp]"))])).unwrap_err().message,
        &["[samples]"],
    );
}
