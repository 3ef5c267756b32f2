// Prints a label for each cell, streaming them in batches.
//
//   npm ci && node annotate.mjs 127.0.0.1:7467 MODEL cells.json
//
// cells.json is {"genes": GeneList, "batch": CellBatch}, as in ../README.md.
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const BATCH_CELLS = 500;
const [address, model, path] = process.argv.slice(2);
const { genes, batch: cells } = JSON.parse(readFileSync(path, "utf8"));

const includeDirs = [fileURLToPath(new URL("../../proto", import.meta.url))];
const api = loadSync("celltaxa/v1/annotation_service.proto", { includeDirs, keepCase: true });
const { AnnotationService } = grpc.loadPackageDefinition(api).celltaxa.v1;
const client = new AnnotationService(address, grpc.credentials.createInsecure());

function batchFrom(first) {
  const offsets = cells.offsets.slice(first, first + BATCH_CELLS + 1);
  const entries = [offsets[0], offsets.at(-1)];
  return {
    offsets: offsets.map((offset) => offset - offsets[0]),
    gene_indices: cells.gene_indices.slice(...entries),
    values: cells.values.slice(...entries),
  };
}

const { scale } = await promisify(client.DetectScale).call(client, { sample: batchFrom(0) });

function* requests() {
  yield { header: { models: [model], genes, scale } };
  for (let first = 0; first < cells.offsets.length - 1; first += BATCH_CELLS) yield { batch: batchFrom(first) };
}

// Replies must be read while batches are still being sent.
for await (const { results } of Readable.from(requests()).pipe(client.Annotate())) {
  for (const call of results?.calls ?? []) console.log(call.label);
}
client.close();
