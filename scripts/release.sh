#!/usr/bin/env bash
# Makes target/kernelscope-VERSION-SYSTEM.tar.gz. Its arguments go to `kernelscope build`, such as --arch sm_90.
# It needs NVRTC.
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

notices=share/doc/kernelscope/third-party
cargo tree --locked --edges normal --prefix none --no-dedupe --format '{p}: {l}, {r}' | tail -n +2 | sort -u | put $notices/CRATES.txt
cargo vendor --quiet --locked --respect-source-config "$staging/crates" >/dev/null
(cd "$staging/crates" && find . -type f -regextype egrep -iregex '.*/((un)?licen[sc]e|copying|notice|[ou]fl|fonts/.*txt)[^/]*' \
  -exec cp --parents -t "$root/$notices" {} +)
cp -r --parents README.md CHANGELOG.md LICENSE-* assets/Inter-LICENSE.txt docs "$root/share/doc/kernelscope"

tar -C "$staging" -czf "target/$name.tar.gz" "$name"
echo "Wrote target/$name.tar.gz"
