#!/usr/bin/env bash
# Makes target/kernelscope-VERSION-SYSTEM.tar.gz. Its arguments go to `kernelscope build`, such as --arch sm_90.
# It needs NVRTC and cargo-bundle-licenses.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --locked
program=target/release/kernelscope
name=$($program --version | tr ' ' -)-$(rustc --print host-tuple)
staging=$(mktemp -d)
trap 'rm -r "$staging"' EXIT
root=$staging/$name
put() { install -D -m 644 /dev/stdin "$root/$1"; }

install -D --strip $program "$root/bin/kernelscope"
install scripts/slurm-render.sh "$root/bin/kernelscope-slurm"
$program build --out "$root/bin/cubins" "$@"

put share/applications/kernelscope.desktop <assets/kernelscope.desktop
put share/icons/hicolor/256x256/apps/kernelscope.png <assets/kernelscope.png
$program completions bash | put share/bash-completion/completions/kernelscope
$program completions zsh | put share/zsh/site-functions/_kernelscope
$program completions fish | put share/fish/vendor_completions.d/kernelscope.fish

cargo bundle-licenses --format yaml | put share/doc/kernelscope/THIRD-PARTY.yaml
cp -r --parents README.md CHANGELOG.md LICENSE-* assets/Inter-LICENSE.txt docs "$root/share/doc/kernelscope"

tar -C "$staging" -czf "target/$name.tar.gz" "$name"
echo "Wrote target/$name.tar.gz"
