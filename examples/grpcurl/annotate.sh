#!/usr/bin/env bash
# Prints a label for each cell, with grpcurl and jq. The server describes its own API.
#
#   annotate.sh 127.0.0.1:7467 MODEL cells.json
#
# cells.json is {"genes": GeneList, "batch": CellBatch}, as in ../README.md.
set -euo pipefail
address=$1 model=$2 cells=$3

call() {
  grpcurl -plaintext -d @ "$address" "celltaxa.v1.AnnotationService/$1"
}

scale=$(jq '{sample: .batch}' "$cells" | call DetectScale | jq --raw-output .scale)
jq --arg model "$model" --arg scale "$scale" '{header: {models: [$model], genes, $scale}, batch}' "$cells" |
  call AnnotateBatch | jq --raw-output '.results.calls[].label'
