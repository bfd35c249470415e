#!/usr/bin/env bash
# Renders one picture as a Slurm array, and merges it once every task has ended. Prints the two jobs' ids.
#
#   slurm-render.sh 16 shot.exr shot.toml --samples 4096 --device cuda
#
# sbatch's own variables choose the resources, such as SBATCH_PARTITION=gpu SBATCH_GRES=gpu:1.
# The nodes must share this folder, and have kernelscope on their PATH.
set -euo pipefail
[ $# -ge 3 ] || { echo "Usage: $0 PARTS PICTURE SCENE-OR-PRESET [options of render]" >&2; exit 2; }
export PARTS=$1 PICTURE=$2
shift 2
mkdir -p -- "$PICTURE.parts"

# A task that is requeued resumes from its checkpoint.
array=$(sbatch --parsable --job-name=render --array="1-$PARTS" --requeue --open-mode=append /dev/stdin "$@" <<'TASK'
#!/bin/sh
exec kernelscope render "$@" --part "$SLURM_ARRAY_TASK_ID/$PARTS" --out="$PICTURE.parts/$SLURM_ARRAY_TASK_ID-of-$PARTS.exr"
TASK
)
# If a task has failed, the merge fails too, and names the missing part.
merge=$(env -u SBATCH_GRES sbatch --parsable --job-name=merge --dependency="afterany:${array%;*}" <<'TASK'
#!/bin/sh
exec kernelscope merge --out="$PICTURE" -- "$PICTURE.parts"/*-of-"$PARTS".exr
TASK
)
echo "$array $merge"
