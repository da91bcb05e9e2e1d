// Reads the OpenAPI document from standard input, and prints src/schema.ts.

import { json } from "node:stream/consumers";
import openapiTS, { astToString, type OpenAPI3 } from "openapi-typescript";

interface Operation {
  parameters?: unknown;
  requestBody?: unknown;
}

const document = (await json(process.stdin)) as OpenAPI3;
const all = document.components?.schemas ?? {};
// ReMe's routes are left out, and with them the schemas that only they use.
const paths = Object.entries(document.paths ?? {}).filter(([path]) => path.startsWith("/v1/"));
const operations: Operation[] = paths.flatMap(([, methods]) => Object.values(methods));

function usedBy(value: unknown, found: typeof all = {}): typeof all {
  for (const [, name = ""] of JSON.stringify(value).matchAll(/"#\/components\/schemas\/(.+?)"/g)) {
    const schema = all[name];
    if (schema && !(name in found)) usedBy(schema, Object.assign(found, { [name]: schema }));
  }
  return found;
}

const schemas = usedBy(operations);
const sent = usedBy(operations.map((each) => [each.parameters, each.requestBody]));
// The document calls a field with a default optional, but only a problem leaves any out.
for (const [name, schema] of Object.entries(schemas)) {
  if ("properties" in schema && !(name in sent) && name !== "Problem") {
    schema.required = Object.keys(schema.properties ?? {});
  }
}

const types = await openapiTS(
  { ...document, paths: Object.fromEntries(paths), components: { schemas } },
  { alphabetize: true, defaultNonNullable: false },
);
console.log("// Generated from the OpenAPI document by `make client-types`. Do not edit.\n");
process.stdout.write(astToString(types));
