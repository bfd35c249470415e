//! Follows `docs/tutorial.md`: it makes each edit, runs each command, and looks for each output.

use crate::support::*;

#[test]
#[ignore = "slow tier"]
fn the_tutorial_works_as_written() {
    let (sandbox, page) = (Sandbox::new(), include_str!("../../docs/tutorial.md").replace("\r\n", "\n"));
    let (mut output, mut outputs_seen) = (String::new(), 0);
    for (kind, block) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match kind {
            "diff" => {
                let (file, lines) = block.strip_prefix("--- ").unwrap().split_once('\n').unwrap();
                let without = |sign: char| -> String {
                    lines.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]).collect()
                };
                match &*without('+') {
                    "" => _ = sandbox.write(file, without('-')),
                    old => sandbox.edit(file, old, &without('-')),
                }
            }
            "sh" => {
                for command in block.lines().map(|line| line.strip_prefix("kernelscope ").unwrap()) {
                    let device = if command.contains("--kernels") { " --device cpu" } else { "" };
                    let ran = sandbox.command(&format!("{command}{device}")).output().unwrap();
                    output = String::from_utf8_lossy(&ran.stderr).into_owned() + &String::from_utf8_lossy(&ran.stdout);
                    assert!(ran.status.success() || output.contains("FAILED"), "{command}: {output}");
                }
            }
            _ => {
                assert_mentions(&output, &block.lines().collect::<Vec<_>>());
                outputs_seen += 1;
            }
        }
    }
    assert_eq!(outputs_seen, 7);
    sandbox.fails("render --kernels kernels --set dust=true --out a.png", 2, &["dust=true", "experimental"]);
}
