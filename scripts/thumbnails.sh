#!/usr/bin/env bash
# Renders the preset browser's pictures of the shipped presets. It needs ImageMagick. Its arguments go to `render`.
set -euo pipefail
cd "$(dirname "$0")/../presets"
for preset in *.toml ../kernels/features/*/preset.toml; do
  picture=thumbnails/$(basename "${preset%/preset.toml}" .toml)
  "${KERNELSCOPE:-kernelscope}" render "$preset" --size 640x360 --out "$picture.png" "$@"
  convert "$picture.png" -background gray60 -flatten -resize 50% -strip -quality 85 "$picture.jpg"
  rm "$picture.png"
done
