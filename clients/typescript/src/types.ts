import type { components, paths } from "./schema.ts";

/** Every body and answer of the API, by its name in the OpenAPI document. */
export type Schemas = components["schemas"];
export type Job = Schemas["Job"];
export type Retrieval = Schemas["Retrieval"];
export type Check = Schemas["Check"];
export type Outcome = Schemas["Outcome"];

/** In any format that Remq reads, such as OpenAI's, Anthropic's or the AI SDK's. */
export type Messages = readonly (Schemas["Message"] | object)[];
export type WithAnyMessages<Body> = {
  [Key in keyof Body]: Key extends "messages" ? Messages : Body[Key];
};

export type Method = "GET" | "POST" | "PATCH" | "DELETE";
type Json<Value> = { content: { "application/json": Value } };
type Operation<M extends Method, P extends keyof paths> = paths[P][Lowercase<M>];

export type Answer<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { responses: infer Responses }
    ? Responses[keyof Responses & (200 | 201 | 202)] extends Json<infer Value>
      ? Value
      : never
    : never;

type Body<Op> = Op extends { requestBody: Json<infer Value> }
  ? { body: Value }
  : Op extends { requestBody: object }
    ? never
    : Op extends { requestBody?: Json<infer Value> }
      ? { body?: Value }
      : never;

export type Parts<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { parameters: infer Parameters }
    ? Omit<Parameters, "header" | "cookie"> & Body<Operation<M, P>>
    : never;

/** The routes that take and give JSON. */
export type Route<M extends Method> = {
  [P in keyof paths]: [Answer<M, P>] extends [never]
    ? never
    : [Parts<M, P>] extends [never]
      ? never
      : P;
}[keyof paths];
